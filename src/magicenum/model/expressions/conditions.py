"""Rules as conditions: that a grid is of a family, or that it solves a problem."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby

from magicenum.model.cells import Permutation
from magicenum.model.families import FAMILIES, lines_of, rules_of
from magicenum.model.lines import inner_squares
from magicenum.model.problem import Problem, allowed_values, has_magic_rows, other_rules, rule_equations
from magicenum.model.trees import SUM, TRUE, Node, Tree, all_of, as_tree, cell, cells_total, number, scaled


def line_has_its_share(cells: Sequence[int], problem: Problem) -> Tree:
    """Of the mean of the rows, which is S wherever that is a row's sum."""
    order = problem.shape[0]
    mean = SUM if has_magic_rows(problem) else scaled(cells_total(range(problem.size)), 1, order)
    return Node("=", (cells_total(cells), scaled(mean, len(cells), order)))


@lru_cache(maxsize=32)
def family_holds(name: str, problem: Problem) -> Tree:
    """That a square of the problem's order is of this family, whatever its values."""
    family, order = FAMILIES[name], problem.shape[0]
    conditions = [line_has_its_share(line.cells, problem) for line in lines_of([family], order)]
    conditions += (part for rule in rules_of([family], order) for part in rule.conditions())
    for inner in inner_squares(order) if family.nested_values else ():
        least, most = (Node(end, tuple(map(cell, inner))) for end in ("min", "max"))
        outer = map(cell, sorted(set(range(problem.size)).difference(inner)))
        conditions += (Node("or", (Node("<=", (each, least)), Node("<=", (most, each)))) for each in outer)
    return all_of(conditions)


def solves(problem: Problem) -> list[Tree]:
    """What a grid of the problem's values must obey to solve it."""
    others = (part for rule in other_rules(problem) for part in rule.conditions())
    return [*map(as_tree, rule_equations(problem)), *own_conditions(problem), *others]


def own_conditions(problem: Problem) -> Iterator[Tree]:
    """Its inequalities, and the values that it allows in each cell."""
    yield from map(as_tree, problem._comparisons)
    yield from (is_one_of(cell(index), own, problem.values or ()) for index, own in allowed_values(problem).items())


def is_least(motions: Iterable[Permutation]) -> Tree:
    """That none of these images of a grid comes before it."""
    return all_of(is_not_after([(cell(own), cell(to)) for own, to in enumerate(each) if own != to]) for each in motions)


def is_not_after(pairs: Sequence[tuple[Tree, Tree]]) -> Tree:
    """That the left sides are no later than the right sides, in lexicographic order."""
    if len(pairs) < 2:
        return Node("<=", pairs[0]) if pairs else TRUE
    # The first pair stands by itself too, as a search can prune by it.
    return Node("and", (Node("<=", pairs[0]), Node("not after", tuple(chain(*pairs)))))


def is_one_of(value: Tree, some: Collection[int], among: Iterable[int]) -> Tree:
    """`among` are all that the value could be, ascending."""
    runs = [list(run) for is_in, run in groupby(among, some.__contains__) if is_in]
    return Node("or", (number(0), *(_is_between(value, run[0], run[-1]) for run in runs)))


def _is_between(value: Tree, least: int, most: int) -> Tree:
    if least == most:
        return Node("=", (value, number(least)))
    return all_of([Node("<=", (number(least), value)), Node("<=", (value, number(most)))])
