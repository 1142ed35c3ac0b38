"""The families of squares, as data. One definition serves searching, checking and printing formulas."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from magicenum.model.errors import InputError, unknown_name


class Line(NamedTuple):
    """Cells that add up to their share of the magic sum: len(cells) * S / order.

    Every rule of every family has this form, so the rules hold for any values.
    """

    label: str
    cells: Sequence[int]

    def share(self, order: int) -> Fraction:
        return Fraction(len(self.cells), order)


Rule = Callable[[int], Iterator[Line]]


def rows(n: int) -> Iterator[Line]:
    for row in range(n):
        yield Line(f"row {row + 1}", range(row * n, (row + 1) * n))


def columns(n: int) -> Iterator[Line]:
    for column in range(n):
        yield Line(f"column {column + 1}", range(column, n * n, n))


def diagonals(n: int) -> Iterator[Line]:
    yield Line("the main diagonal", [row * n + row for row in range(n)])
    yield Line("the antidiagonal", [row * n + n - 1 - row for row in range(n)])


def broken_diagonals(n: int) -> Iterator[Line]:
    for start in range(1, n):
        cells = [row * n + (start + row) % n for row in range(n)]
        yield Line(f"the diagonal down and right from r1c{start + 1}", cells)
    for start in range(n - 1):
        cells = [row * n + (start - row) % n for row in range(n)]
        yield Line(f"the diagonal down and left from r1c{start + 1}", cells)


def opposite_pairs(n: int) -> Iterator[Line]:
    for cell in range(n * n // 2):
        yield _pair(cell, n * n - 1 - cell)
    if n % 2:
        yield Line("the centre", [n * n // 2])


def diagonal_pairs(n: int) -> Iterator[Line]:
    for cell in range(n * n // 2):
        row, column = divmod(cell, n)
        yield _pair(cell, (row + n // 2) * n + (column + n // 2) % n)


def blocks(n: int) -> Iterator[Line]:
    for row in range(n):
        for column in range(n):
            cells = [(row + down) % n * n + (column + right) % n for down in (0, 1) for right in (0, 1)]
            yield Line(f"the 2×2 block at r{row + 1}c{column + 1}", cells)


def half_lines(n: int) -> Iterator[Line]:
    for line in (*rows(n), *columns(n)):
        yield Line(f"the first half of {line.label}", line.cells[: n // 2])
        yield Line(f"the second half of {line.label}", line.cells[n // 2 :])


def bent_diagonals(n: int) -> Iterator[Line]:
    for start in range(n):
        for sign, across, along in ((1, "right", "down"), (-1, "left", "up")):
            bend = [(start + sign * min(step, n - 1 - step)) % n for step in range(n)]
            cells = [row * n + column for row, column in enumerate(bend)]
            yield Line(f"the diagonal from r1c{start + 1} bent {across}", cells)
            cells = [row * n + column for column, row in enumerate(bend)]
            yield Line(f"the diagonal from r{start + 1}c1 bent {along}", cells)


def inner_squares(n: int) -> Iterator[list[int]]:
    """The cells that are left as each border is peeled off, down to order 3 or 4."""
    for peeled in range(1, (n - 1) // 2):
        span = range(peeled, n - peeled)
        yield [row * n + column for row in span for column in span]


def inner_lines(n: int) -> Iterator[Line]:
    for inner, cells in zip(range(n - 2, 2, -2), inner_squares(n), strict=True):
        for line in (*rows(inner), *columns(inner), *diagonals(inner)):
            yield Line(f"{line.label} of the inner {inner}×{inner}", [cells[cell] for cell in line.cells])


def _pair(first: int, second: int) -> Line:
    return Line(f"the pair c{first + 1}, c{second + 1}", [first, second])


class Family(NamedTuple):
    name: str
    definition: str
    rules: tuple[Rule, ...]
    least_order: int = 1
    even_orders_only: bool = False
    power: int = 1
    """The lines also have equal sums when every value is raised to each power up to this one."""
    nested_values: bool = False
    """Each of `inner_squares` holds the middle run of the sorted values."""

    @property
    def orders(self) -> str:
        return f"{'even orders' if self.even_orders_only else 'orders'} from {self.least_order}"

    def is_defined(self, order: int) -> bool:
        return order >= self.least_order and not (self.even_orders_only and order % 2)

    def require_order(self, order: int) -> None:
        if not self.is_defined(order):
            raise InputError(f"The {self.name} family is defined for {self.orders}, not for order {order}.")


_SEMIMAGIC = (rows, columns)
_MAGIC = (*_SEMIMAGIC, diagonals)
_PANDIAGONAL = (*_MAGIC, broken_diagonals)
_CONCENTRIC = (*_MAGIC, inner_lines)

FAMILIES = {
    family.name: family
    for family in (
        Family("semimagic", "rows and columns have one sum, S", _SEMIMAGIC),
        Family("magic", "rows, columns and both diagonals sum to S", _MAGIC),
        Family("pandiagonal", "magic, and every wrapped diagonal sums to S", _PANDIAGONAL),
        Family(
            "associative",
            "magic, and cells opposite through the centre are complements",
            (*_MAGIC, opposite_pairs),
        ),
        Family("ultramagic", "pandiagonal and associative", (*_PANDIAGONAL, opposite_pairs)),
        Family("compact", "magic, and all wrapped 2×2 blocks have one sum", (*_MAGIC, blocks), least_order=2),
        Family(
            "most-perfect",
            "pandiagonal and compact, and cells n/2 apart on a diagonal are complements",
            (*_PANDIAGONAL, blocks, diagonal_pairs),
            least_order=2,
            even_orders_only=True,
        ),
        Family(
            "franklin",
            "half rows and half columns sum to S/2, 2×2 blocks have one sum, bent diagonals sum to S",
            (*_SEMIMAGIC, half_lines, blocks, bent_diagonals),
            least_order=2,
            even_orders_only=True,
        ),
        Family(
            "concentric",
            "magic, and still magic as each border is peeled off, down to order 3 or 4",
            _CONCENTRIC,
            least_order=5,
        ),
        Family(
            "bordered",
            "concentric, and each inner square holds consecutive values",
            _CONCENTRIC,
            least_order=5,
            nested_values=True,
        ),
        Family("bimagic", "magic, and still magic with every value squared", _MAGIC, power=2),
        Family("trimagic", "bimagic, and still magic with every value cubed", _MAGIC, power=3),
    )
}


def find_families(names: str | Iterable[str]) -> tuple[Family, ...]:
    """The named families, each once, in the order of `FAMILIES`. Case and hyphens do not matter."""
    spellings = {name.replace("-", ""): name for name in FAMILIES}
    wanted = set()
    for name in names if isinstance(names, Iterable) and not isinstance(names, str) else [names]:
        spelling = str(name).strip().lower().replace("-", "").replace("_", "")
        if spelling not in spellings:
            raise unknown_name("family", name, FAMILIES)
        wanted.add(spellings[spelling])
    return tuple(family for name, family in FAMILIES.items() if name in wanted)


def lines_of(families: Iterable[Family], order: int) -> Iterator[Line]:
    """The lines of all the families, with the rules that they share given once."""
    for rule in dict.fromkeys(rule for family in families for rule in family.rules):
        yield from rule(order)
