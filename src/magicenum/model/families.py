"""The families of squares, as data. One definition serves searching, checking and printing formulas."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from magicenum.model.errors import InputError, text_of, unknown_name


class Line(NamedTuple):
    """Cells that a rule is about. Most add up to their share of the magic sum: len(cells) * S / order.

    No rule names a value, so the rules hold for any values.
    """

    label: str
    cells: Sequence[int]


class Pattern(NamedTuple):
    """Lines of one form: one for each anchor (r, c), whose cells are at `place(r, c, i)` for i below `length`.

    `place` is plain arithmetic, so it gives one cell for ints and all of them at once for NumPy arrays.
    """

    rows: range
    columns: range
    length: int
    place: Callable[[Any, Any, Any], tuple[Any, Any]]
    name: str
    """With {r} and {c} for the anchor; or empty, for a pair that is named by its cells."""

    def cell(self, order: int, r: Any, c: Any, i: Any) -> Any:
        row, column = self.place(r, c, i)
        return row % order * order + column % order

    def label(self, order: int, r: int, c: int) -> str:
        if self.name:
            return self.name.format(r=r + 1, c=c + 1)
        return f"the pair c{self.cell(order, r, c, 0) + 1}, c{self.cell(order, r, c, 1) + 1}"


LineKind = Callable[[int], Iterator[Pattern]]
_FIRST = range(1)


def rows(n: int) -> Iterator[Pattern]:
    yield Pattern(range(n), _FIRST, n, lambda r, c, i: (r, i), "row {r}")


def columns(n: int) -> Iterator[Pattern]:
    yield Pattern(_FIRST, range(n), n, lambda r, c, i: (i, c), "column {c}")


def diagonals(n: int) -> Iterator[Pattern]:
    yield Pattern(_FIRST, _FIRST, n, lambda r, c, i: (i, i), "the main diagonal")
    yield Pattern(_FIRST, _FIRST, n, lambda r, c, i: (i, n - 1 - i), "the antidiagonal")


def broken_diagonals(n: int) -> Iterator[Pattern]:
    yield Pattern(_FIRST, range(1, n), n, lambda r, c, i: (i, c + i), "the diagonal down and right from r1c{c}")
    yield Pattern(_FIRST, range(n - 1), n, lambda r, c, i: (i, c - i), "the diagonal down and left from r1c{c}")


def opposite_pairs(n: int) -> Iterator[Pattern]:
    yield _mirrored(n, range(n // 2), range(n))
    if n % 2:
        middle = range(n // 2, n // 2 + 1)
        yield _mirrored(n, middle, range(n // 2))
        yield Pattern(middle, middle, 1, lambda r, c, i: (r, c), "the centre")


def diagonal_pairs(n: int) -> Iterator[Pattern]:
    yield Pattern(range(n // 2), range(n), 2, lambda r, c, i: (r + n // 2 * i, c + n // 2 * i), "")


def blocks(n: int) -> Iterator[Pattern]:
    yield Pattern(range(n), range(n), 4, lambda r, c, i: (r + i // 2, c + i % 2), "the 2×2 block at r{r}c{c}")


def half_lines(n: int) -> Iterator[Pattern]:
    half = n // 2
    yield Pattern(range(n), _FIRST, half, lambda r, c, i: (r, i), "the first half of row {r}")
    yield Pattern(range(n), _FIRST, half, lambda r, c, i: (r, half + i), "the second half of row {r}")
    yield Pattern(_FIRST, range(n), half, lambda r, c, i: (i, c), "the first half of column {c}")
    yield Pattern(_FIRST, range(n), half, lambda r, c, i: (half + i, c), "the second half of column {c}")


def bent_diagonals(n: int) -> Iterator[Pattern]:
    def bend(i: Any) -> Any:  # min(i, n - 1 - i)
        return (n - 1 - abs(n - 1 - 2 * i)) // 2

    yield Pattern(_FIRST, range(n), n, lambda r, c, i: (i, c + bend(i)), "the diagonal from r1c{c} bent right")
    yield Pattern(_FIRST, range(n), n, lambda r, c, i: (i, c - bend(i)), "the diagonal from r1c{c} bent left")
    yield Pattern(range(n), _FIRST, n, lambda r, c, i: (r + bend(i), i), "the diagonal from r{r}c1 bent down")
    yield Pattern(range(n), _FIRST, n, lambda r, c, i: (r - bend(i), i), "the diagonal from r{r}c1 bent up")


def inner_margins(n: int) -> range:
    """How many borders lie outside each inner square, down to order 3 or 4."""
    return range(1, (n - 1) // 2)


def inner_squares(n: int) -> Iterator[list[int]]:
    """The cells that are left as each border is peeled off."""
    for peeled in inner_margins(n):
        span = range(peeled, n - peeled)
        yield [row * n + column for row in span for column in span]


def border_pairs(n: int) -> Iterator[Pattern]:
    """A magic square stays magic without its border exactly when cells that face across it are complements."""
    for peeled in inner_margins(n):
        border, inside = range(peeled - 1, peeled), range(peeled, n - peeled)
        yield _mirrored(n, inside, border, down=False)
        yield _mirrored(n, border, inside, across=False)
        yield _mirrored(n, border, range(peeled - 1, n - peeled + 1, len(inside) + 1))


def _mirrored(n: int, rows: range, columns: range, down: bool = True, across: bool = True) -> Pattern:
    """Each of these cells, paired with its mirror image."""

    def place(r: Any, c: Any, i: Any) -> tuple[Any, Any]:
        return r + i * down * (n - 1 - 2 * r), c + i * across * (n - 1 - 2 * c)

    return Pattern(rows, columns, 2, place, "")


class Family(NamedTuple):
    name: str
    definition: str
    line_kinds: tuple[LineKind, ...]
    """Those that add up to their share of S."""
    least_order: int = 1
    even_orders_only: bool = False
    power: int = 1
    """The lines also have equal sums when every value is raised to each power up to this one."""
    nested_values: bool = False
    """Each of `inner_squares` holds the middle run of the sorted values."""
    different_sums: tuple[LineKind, ...] = ()
    consecutive_sums: bool = False
    """The `different_sums` make a run."""
    different_cells: tuple[LineKind, ...] = ()
    """No such line has a value twice. Values may then be repeated otherwise, and are 1 to n by default."""
    equal_products: tuple[LineKind, ...] = ()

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
_CONCENTRIC = (*_MAGIC, border_pairs)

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
        Family(
            "heterosquare", "rows, columns and both diagonals all have different sums", (), 2, different_sums=_MAGIC
        ),
        Family(
            "antimagic",
            "a heterosquare whose sums are consecutive",
            (),
            2,
            different_sums=_MAGIC,
            consecutive_sums=True,
        ),
        Family("multiplicative", "rows, columns and both diagonals have one product", (), equal_products=_MAGIC),
        Family("latin", "no row or column has a value twice", (), different_cells=_SEMIMAGIC),
        Family("diagonal-latin", "latin, and neither diagonal has a value twice", (), different_cells=_MAGIC),
    )
}
_SPELLINGS = {name.replace("-", ""): name for name in FAMILIES}


def find_families(names: str | Iterable[str]) -> tuple[Family, ...]:
    """The named families, each once, in the order of `FAMILIES`. Case and hyphens do not matter."""
    wanted = set()
    for name in names if isinstance(names, Iterable) and not isinstance(names, str) else [names]:
        spelling = text_of(name).strip().lower().replace("-", "").replace("_", "")
        if spelling not in _SPELLINGS:
            raise unknown_name("family", name, FAMILIES)
        wanted.add(_SPELLINGS[spelling])
    return tuple(family for name, family in FAMILIES.items() if name in wanted)


def line_kinds_of(families: Iterable[Family]) -> list[LineKind]:
    """The kinds of line of all the families, with those that they share given once."""
    return list(dict.fromkeys(kind for family in families for kind in family.line_kinds))


def lines_of(families: Iterable[Family], order: int) -> Iterator[Line]:
    return lines_of_kinds(line_kinds_of(families), order)


def lines_of_kinds(kinds: Iterable[LineKind], order: int) -> Iterator[Line]:
    for kind in kinds:
        for pattern in kind(order):
            for r, c in product(pattern.rows, pattern.columns):
                cells = [pattern.cell(order, r, c, i) for i in range(pattern.length)]
                yield Line(pattern.label(order, r, c), cells)
