"""A linear problem in the LP format of CPLEX, which HiGHS, Gurobi, SCIP and GLPK read too.

What is not a row needs more variables. The cells settle every one of them, so no solution appears twice.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from magicenum.formats.export.model import Model, comment
from magicenum.model.errors import InputError, warn
from magicenum.model.problem import Problem, uses_every_value

MAX_BINARIES = 1_000_000
_SAFE_COEFFICIENT = 10**5
"""Solvers take a number within 10^-5 or 10^-6 of a whole one for whole."""
_WORDS_ON_A_LINE = 8

_Constraint = tuple[dict[str, int], str, int, str]
"""A Row whose terms have names."""


def lines(problem: Problem, model: Model) -> Iterator[str]:
    binaries: list[str] = []
    bounds: dict[str, tuple[int | None, int | None]] = {}
    constraints = [*_rows(model, binaries), *_values(model, bounds, binaries)]
    largest = max((abs(size) for terms, *_ in constraints for size in terms.values()), default=0)
    model.require_exact(53, [largest, *(constant for _, _, constant, _ in constraints)])
    if largest >= _SAFE_COEFFICIENT:
        warn(f"This model has the coefficient {largest:,}, so a solver's rounding may let false solutions through.")

    yield from (f"\\ {comment(problem)}", "Minimize", " nothing: 0 c1", "Subject To")
    for terms, relation, constant, label in constraints:
        words = [f"{'-' if k < 0 else '+'} {f'{abs(k)} ' * (abs(k) != 1)}{name}" for name, k in terms.items()]
        words[-1] += f" {relation} {constant}"
        yield from (f" \\ {comment(label)}", *_wrapped([words[0].removeprefix("+ "), *words[1:]]))
    yield "Bounds"
    for name, (low, high) in (bounds := bounds | ({"S": (None, None)} if model.has_sum else {})).items():
        yield f" {name} free" if low is None else f" {name} >= {low}" if high is None else f" {low} <= {name} <= {high}"
    yield from ("General", *_wrapped(list(bounds)), *["Binary"] * bool(binaries), *_wrapped(binaries), "End")


def _rows(model: Model, binaries: list[str]) -> Iterator[_Constraint]:
    """Each != gets a binary, which says which side is the greater."""
    for number, (terms, relation, constant, label) in enumerate(model.rows, 1):
        named = {model.names[unknown]: size for unknown, size in terms} or {"c1": 0}
        if relation != "!=":
            yield named, relation, constant, label
        elif span := model.span(terms):
            binaries.append(above := f"above_{number}")
            headroom, legroom = max(span[1] - constant + 1, 1), max(constant + 1 - span[0], 1)
            yield named | {above: -headroom}, "<=", constant - 1, label
            yield named | {above: -legroom}, ">=", constant + 1 - legroom, label
        else:
            raise model.cannot_say(f"{label}, if the values have no end", "list them")


def _values(
    model: Model, bounds: dict[str, tuple[int | None, int | None]], binaries: list[str]
) -> Iterator[_Constraint]:
    """Evenly spaced values that may repeat are counted in steps. Any other cell gets a binary for each value."""
    if model.limits_repeats and not model.problem.values:
        raise model.cannot_say("that cells differ, if their values have no end", "list them, or allow --repeats")
    choices, users = {}, defaultdict[int, dict[str, int]](dict)
    for name, values, spaced in zip(model.names, model.domains, model.progressions(), strict=False):
        if values and (spaced is None or model.limits_repeats):
            bounds[name], choices[name] = (values[0], values[-1]), values
        elif spaced:
            bounds[name] = spaced.first, spaced.last
            if spaced.step > 1:
                bounds[f"{name}_steps"] = 0, None
                yield {name: 1, f"{name}_steps": -spaced.step}, "=", spaced.first or 0, f"the values of {name}"
    if (needed := sum(map(len, choices.values()))) > MAX_BINARIES:
        raise InputError(f"An lp file may have up to {MAX_BINARIES:,} binaries, but this needs {needed:,}.")
    for name, values in choices.items():
        flags = {value: f"{name}_is_{value}".replace("-", "minus_") for value in values}
        binaries += flags.values()
        yield dict.fromkeys(flags.values(), 1), "=", 1, f"{name} has one value"
        excesses = {flags[value]: values[0] - value for value in values[1:]}
        yield {name: 1} | excesses, "=", values[0], f"the value of {name}"
        for value, flag in flags.items():
            users[value][flag] = 1
    relation = "=" if uses_every_value(model.problem) else "<="
    yield from ((users[v], relation, copies, f"the uses of {v}") for v, copies in model.scarce.items() if v in users)


def _wrapped(words: Sequence[str]) -> Iterator[str]:
    return (" " + " ".join(words[at : at + _WORDS_ON_A_LINE]) for at in range(0, len(words), _WORDS_ON_A_LINE))
