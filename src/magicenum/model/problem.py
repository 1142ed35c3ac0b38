"""The record that says what to search for."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from magicenum.model.arguments import FamilyLike as FamilyLike
from magicenum.model.arguments import (
    parse_families,
    parse_figure_families,
    parse_grid_of_lines,
    parse_own_equations,
    parse_pool,
    parse_shape,
    require_searchable_figure,
    side_of,
)
from magicenum.model.cells import MAX_CELLS as MAX_CELLS
from magicenum.model.cells import MAX_ORDER as MAX_ORDER
from magicenum.model.cells import NumberedLines, Shape, cell_name
from magicenum.model.clues import Clues, CluesLike, parse_clues
from magicenum.model.endless import endless_spec, first_values, largest_value, values_up_to
from magicenum.model.equations import Comparison, Equation
from magicenum.model.errors import MAX_PRINTED_DIGITS, UNPRINTABLE, InputError, quoted
from magicenum.model.families import FAMILIES, Family, lines_of, rules_of
from magicenum.model.lines import LineKind, inner_squares
from magicenum.model.numbers import whole_number
from magicenum.model.rules.base import LineRule
from magicenum.model.values import ValuesLike, format_values

if TYPE_CHECKING:
    from magicenum.model.figures import Figure


@dataclass(frozen=True, init=False, repr=False)
class Problem:
    """A grid, the values to put in it, and the rules that they must obey.

    order:     the side of the square; for any other grid give `shape`, such as (3, 5).
    figure:    in place of the order: "rectangle:3x5", "cube:3", "cube:3,4", "star:6", "hexagon:3" or "polygon:3,4".
    lines:     in place of the order: any other figure, as lists of cells (from 1) that have the sum S.
    family:    a family, or several that must all hold. The default is "magic"; [] means none.
    values:    integers, or text such as "1..9,12,primes:20..50"; the default is 1 to the number of
               cells. A value listed twice may be used twice. "any" allows every integer. The last range may have
               no end, as in "primes:2..", if a sum, a sequence or an objective bounds the values.
    repeats:   let every value be used any number of times.
    sum:       the magic sum S, or "unknown". By default it follows from the values when there are
               exactly as many as cells, and otherwise every sum counts.
    clues:     {"c1": 22, "r2c3": "odd:1..25"}, or a grid whose blanks are None or masked.
    equations: linear equations and inequalities over cells and S, such as "c1 + c4 = 109" or "c1 < c2".
    """

    shape: Shape
    families: tuple[str, ...]
    values: tuple[int, ...] | None
    repeats: bool
    sum: int | Literal["unknown"] | None
    _clues: Clues
    _equations: tuple[Equation, ...]
    _comparisons: tuple[Comparison, ...]
    figure: str | None
    lines: NumberedLines
    endless: str | None
    """The SPEC of values that have no end; `values` is then None."""

    def __init__(
        self,
        order: int | None = None,
        family: FamilyLike | None = None,
        *,
        values: ValuesLike | None = None,
        repeats: bool = False,
        sum: int | Literal["unknown"] | None = None,
        clues: CluesLike | None = None,
        equations: str | Iterable[str] = (),
        shape: Sequence[int] | None = None,
        figure: str | None = None,
        lines: Iterable[Iterable[int]] | None = None,
    ) -> None:
        own_lines: NumberedLines = ()
        if figure is None and lines is None:
            grid = parse_shape(order, shape)
            families = parse_families("magic" if family is None else family, grid)
        else:
            grid, figure, own_lines = parse_grid_of_lines(order, shape, figure, lines)
            families = parse_figure_families(family, figure)
            if figure:
                require_searchable_figure(figure, grid, values)
        unknown = sum is None or (isinstance(sum, str) and sum == "unknown")
        if any(rule.allows_repeats for name in families for rule in FAMILIES[name].rules):
            values, repeats = range(1, grid[0] + 1) if values is None else values, True
        own = parse_own_equations(equations, grid)
        endless = endless_spec(values)
        vars(self).update(
            shape=grid,
            families=families,
            values=None if endless else parse_pool(values, math.prod(grid), repeats),
            repeats=bool(repeats),
            sum=sum if unknown else whole_number(sum, "The sum, unless it is 'unknown',"),
            _clues=() if clues is None else parse_clues(clues, grid),
            _equations=tuple(rule for rule in own if isinstance(rule, Equation)),
            _comparisons=tuple(rule for rule in own if isinstance(rule, Comparison)),
            figure=figure,
            lines=own_lines,
            endless=endless,
        )
        if isinstance(self.sum, int) and abs(self.sum) >= UNPRINTABLE:
            raise InputError(f"The sum may have up to {MAX_PRINTED_DIGITS:,} digits.")
        if endless and (within_reach := _values_within_reach(self)):
            vars(self).update(values=within_reach, endless=None)
        least = (first_values(endless, 1) if endless else self.values or (1,))[0]
        for name in families:
            if FAMILIES[name].nested_values and not uses_every_value(self):
                raise InputError(f"A {name} square needs exactly {self.size} values, without repeats allowed.")
            if least < 1 and any(rule.needs_positive_values for rule in FAMILIES[name].rules):
                raise InputError(f"A {name} square needs positive values, not {least}.")
        if self._comparisons or not has_magic_rows(self):
            _require_a_meaning_for_sum(self)

    @property
    def order(self) -> int | None:
        """The side, if the grid is a square."""
        return side_of(self.shape)

    @property
    def size(self) -> int:
        """The number of cells."""
        return math.prod(self.shape)

    @property
    def clues(self) -> dict[str, tuple[int, ...]]:
        """The values that each clued cell may take."""
        return {cell_name(cell): values for cell, values in self._clues}

    @property
    def equations(self) -> tuple[str, ...]:
        """The extra equations and inequalities, as they were written."""
        return tuple(
            dict.fromkeys([*(rule.label for rule in self._equations), *(rule.label for rule in self._comparisons)])
        )

    def __repr__(self) -> str:
        family = self.families[0] if len(self.families) == 1 else list(self.families)
        parts = [f"{self.order}, {family!r}" if self.order else f"shape={self.shape}, family=[]"]
        if self.figure:
            parts = [f"figure={self.figure!r}"] + [f"family={family!r}"] * bool(family)
        elif self.lines:
            parts = [f"shape={self.shape}, lines={list(map(list, self.lines))}"]
        options = {
            "values": None if has_normal_values(self) else format_values(self.values or ()) or self.endless or "any",
            "repeats": self.repeats or None,
            "sum": self.sum,
            "clues": {name: format_values(values) for name, values in self.clues.items()} or None,
            "equations": list(self.equations) or None,
        }
        parts += [f"{name}={value!r}" for name, value in options.items() if value is not None]
        return f"Problem({', '.join(parts)})"


def as_problem(problem: int | Problem, family: FamilyLike | None = None) -> Problem:
    """The Problem that a search's first two arguments describe."""
    return require_searchable(as_problem_of_any_order(problem, family))


def require_searchable(problem: Problem) -> Problem:
    if problem.shape[0] > MAX_ORDER and problem.order:
        raise InputError(
            f"This goes up to order {MAX_ORDER}, not {problem.order}; "
            "`estimate`, `sample --approximate`, one completion and `make` take larger squares."
        )
    if problem.size > MAX_CELLS:
        raise InputError(
            f"This goes up to {MAX_CELLS} cells, but {problem.figure} has {problem.size:,}; "
            "`estimate`, `sample --approximate`, one completion and `make` take larger cubes."
        )
    return problem


def as_problem_of_any_order(problem: int | Problem, family: FamilyLike | None = None) -> Problem:
    if not isinstance(problem, Problem):
        if type(problem) is int and (family is None or isinstance(family, str)):
            return _simple_problem(problem, family)
        return Problem(problem, family)
    if family is not None:
        raise InputError("A Problem carries its own families; pass the family to Problem instead.")
    return problem


_simple_problem = lru_cache(maxsize=64)(Problem)
"""To check its arguments takes a fifth as long as to count order 4."""


def restated(problem: Problem, **changes: Any) -> Problem:
    """The same problem, with some of Problem's arguments changed."""
    kept = {name: getattr(problem, name) for name in ("repeats", "sum", "clues", "equations")}
    kept |= {"figure": problem.figure} if problem.figure else {"shape": problem.shape, "lines": problem.lines or None}
    values = problem.values or problem.endless or "any"
    return Problem(**{**kept, "family": problem.families, "values": values, **changes})


def figure_of(problem: Problem) -> "Figure | None":
    """None for a square of a family, and for a shape that has only equations."""
    if not (problem.figure or problem.lines):
        return None
    from magicenum.model.figures import figure_of_lines, named_figure

    if problem.figure:
        return named_figure(problem.figure, problem.families)
    return figure_of_lines(problem.lines, problem.shape)


def _square_families(problem: Problem) -> list[Family]:
    """Those of a cube only say which lines its figure has."""
    return [] if problem.figure else [FAMILIES[name] for name in problem.families]


def line_kinds(problem: Problem) -> frozenset[LineKind]:
    """Those of its families whose lines have their share of S."""
    return frozenset(kind for family in _square_families(problem) for kind in family.line_kinds)


def has_magic_rows(problem: Problem) -> bool:
    """Whether it is a square whose rows and columns have the sum S."""
    return any(family.line_kinds for family in _square_families(problem))


def has_whole_sum(problem: Problem) -> bool:
    """Whether S is the sum of a line. Otherwise it is whatever the equations make it, and may be a fraction."""
    return has_magic_rows(problem) or bool(problem.figure or problem.lines)


def has_normal_values(problem: Problem) -> bool:
    return problem.values == tuple(range(1, problem.size + 1))


def uses_every_value(problem: Problem) -> bool:
    return problem.values is not None and len(problem.values) == problem.size and not problem.repeats


def is_plain(problem: Problem) -> bool:
    """Whether the problem asks for the normal squares of its families, and nothing else."""
    order = problem.order
    return (
        order is not None
        and has_normal_values(problem)
        and problem.sum in (None, "unknown", order * (order**2 + 1) // 2)
        and not (problem.repeats or problem._clues or problem.equations or problem.figure or problem.lines)
    )


def highest_power(problem: Problem) -> int:
    """1 for a linear problem, 2 for a bimagic one, and so on."""
    return max((FAMILIES[name].power for name in problem.families), default=1)


def rule_equations(problem: Problem) -> Iterator[Equation]:
    """The equations of the families or the figure, and the user's own; not the clues, nor the value of S."""
    order = problem.order or 0
    for line in lines_of(_square_families(problem), order):
        common = math.gcd(len(line.cells), order)
        terms = tuple((cell, order // common * times) for cell, times in sorted(Counter(line.cells).items()))
        yield Equation(terms, len(line.cells) // common, 0, line.label)
    if figure := figure_of(problem):
        yield from (line._replace(terms=tuple(sorted(line.terms))) for line in figure.lines)
    yield from problem._equations


def other_rules(problem: Problem) -> list[LineRule]:
    """The families' rules that are not linear equations."""
    return _other_rules(problem.families, problem.order or 0)


@lru_cache(maxsize=32)
def _other_rules(families: tuple[str, ...], order: int) -> list[LineRule]:
    return rules_of((FAMILIES[name] for name in families), order)


def has_sum(problem: Problem) -> bool:
    """Whether anything says what S is."""
    return has_whole_sum(problem) or any(equation.sum_coefficient for equation in problem._equations)


def allowed_values(problem: Problem) -> dict[int, frozenset[int]]:
    """For each cell that a clue or a family restricts, the values left to it. Clues may lie outside the pool."""
    # Equal clues are one tuple, and get one set.
    different = {id(values): values for _, values in problem._clues}
    sets = {key: frozenset(values) for key, values in different.items()}
    allowed = {cell: sets[id(values)] for cell, values in problem._clues}
    if any(FAMILIES[name].nested_values for name in problem.families):
        values = problem.values
        assert problem.order and values
        for cells in inner_squares(problem.order):
            margin = (problem.size - len(cells)) // 2
            middle, rest = frozenset(values[margin:-margin]), frozenset(values[:margin] + values[-margin:])
            # A value listed twice may lie on both sides of an end of the run. The borders must then be kept from the
            # run's other values; as their cells are complementary pairs, that leaves just the run for the inner square.
            outside = () if middle.isdisjoint(rest) else set(range(problem.size)).difference(cells)
            for some, own in ((cells, middle), (outside, rest)):
                narrow = lru_cache(own.intersection)  # The cells of a border share one set.
                allowed |= {cell: narrow(allowed.get(cell, own)) for cell in some}
    for rule in other_rules(problem) if problem.values else ():
        for cell, own in rule.allowed(problem.values or ()).items():
            allowed[cell] = allowed[cell] & own if cell in allowed else own
    return allowed


def _require_a_meaning_for_sum(problem: Problem) -> None:
    if has_sum(problem):
        return
    if problem.families and isinstance(problem.sum, int):
        raise InputError(f"The {problem.families[0]} family has no magic sum, so it cannot be given one.")
    for rule in problem._comparisons:
        if rule.sum_coefficient:
            raise InputError(f"The inequality {quoted(rule.label)} has S in it, but this problem has no magic sum.")


def _values_within_reach(problem: Problem) -> tuple[int, ...] | None:
    """Those endless values that the stated sum leaves room for, unless they are too many to list."""
    spec, size = problem.endless, problem.size
    if not (spec and isinstance(problem.sum, int)):
        return None
    if (largest := largest_value(spec, size, problem.repeats, rule_equations(problem), problem.sum)) is None:
        return None
    try:
        # With just as many values as cells, it would pass for a problem that must use them all.
        values = values_up_to(spec, max(largest, first_values(spec, 1 if problem.repeats else size + 1)[-1]))
    except InputError:
        return None
    return tuple(dict.fromkeys(values)) if problem.repeats else values
