"""The engine that counts without listing, at a cost that does not depend on how many squares there are."""

from magicenum.engines.base import Engine, Request, lazily
from magicenum.engines.guesses import LAST_RESORT, SOON, worth_any_plan
from magicenum.model.errors import TooLargeError
from magicenum.model.features import LINEAR, features
from magicenum.model.problem import Problem, rule_equations

MOST_VALUES = 4096


def _refusal(request: Request) -> TooLargeError | None:
    if (values := len(set(request.problem.values or ()))) > MOST_VALUES:
        return TooLargeError(f"The coefficient engine takes up to {MOST_VALUES:,} different values, not {values:,}.")
    return None


def _guess(request: Request) -> float:
    if not (names := {name for name, _ in features(request.problem)}):
        return LAST_RESORT  # A plain square has no pairs, rings or repeats for it to use.
    has_only_repeats = request.problem.repeats and names <= {"values", "repeats", "sum"}
    return SOON if has_only_repeats or _falls_apart(request.problem) else worth_any_plan(request)


def _falls_apart(problem: Problem) -> bool:
    """Whether the equations are in separate groups, once those of two cells have been used to pair the cells.

    Listing then takes the product of the groups' counts, and this engine about their sum.
    """
    equations = [terms for terms, *_ in rule_equations(problem)]
    partners = {terms[1][0]: terms[0][0] for terms in equations if len(terms) == 2 and terms[0][1] == terms[1][1]}
    groups: list[set[int]] = []
    for terms in equations:
        sizes = dict.fromkeys((partners.get(cell, cell) for cell, _ in terms), 0)
        for cell, size in terms:
            sizes[partners.get(cell, cell)] += -size if cell in partners else size
        if len(cells := {cell for cell, size in sizes.items() if size}) > 2:
            apart = [group for group in groups if cells.isdisjoint(group)]
            groups = [*apart, cells.union(*(group for group in groups if group not in apart))]
    return len(groups) > 1


ENGINE = Engine(
    "coefficient",
    frozenset({"count", "unique", "by"}),
    LINEAR,
    "counts the solutions of linear equations, and lists none",
    lazily("coefficient.search", "prepare"),
    _refusal,
    _guess,
)
