"""Any problem as a MiniZinc model. Each rule is stated as its definition reads, with nothing that an engine derives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from magicenum.algebra.formula import format_sum
from magicenum.formats.export.model import Constraint, Model, comment
from magicenum.model.features import LINEAR
from magicenum.model.problem import Problem, allowed_values, other_rules, uses_every_value
from magicenum.model.rules.base import braced
from magicenum.model.values import format_values

_MOST_RUNS = 8
"""A longer chain of unions is slower to read than a list."""


def lines(problem: Problem, model: Model) -> Iterator[str]:
    values, uses_all = problem.values or (), uses_every_value(problem)
    powers = [rule.power for rule in other_rules(problem) if uses_all and rule.power > 1]
    model.require_exact(63, [sum(value**each for value in values) for power in powers for each in range(2, power + 1)])
    yield from (f"% {comment(problem)}", 'include "alldifferent.mzn";', "")
    yield from _unknowns(problem, model)
    yield ""
    yield from (f"constraint {_relation(row, problem.size)};  % {comment(row.label)}" for row in model.rows)
    for number, rule in enumerate(other_rules(problem), 1):
        if LINEAR.issuperset(rule.features) and values:
            continue  # It only narrows the cells' values, which have been given.
        yield from ("", f"array[int] of set of int: lines{number} = [")
        yield from (f"  {braced(cell + 1 for cell in line.cells)},  % {line.label}" for line in rule.lines)
        yield "];"
        yield from rule.in_minizinc(f"lines{number}", values, uses_all)
    yield from ("", "solve :: int_search(c, first_fail, indomain_min) satisfy;", 'output ["c = \\(c);\\n"];')


def _unknowns(problem: Problem, model: Model) -> Iterator[str]:
    values = problem.values or ()
    if values:
        yield f"set of int: values = {_set(sorted(set(values)))};"
    yield f"array[1..{problem.size}] of var {'values' if values else 'int'}: c;  % the cells, by rows"
    if model.has_sum:
        span = model.span(((problem.size, 1),))  # Without bounds, a solver would silently keep S within its own.
        yield f"var {'{}..{}'.format(*span) if span else 'int'}: S;"
    if problem.endless and (spaced := model.progression(None)):
        parity = f" /\\ abs(x) mod {spaced.step} = {(spaced.first or 0) % spaced.step}" * (spaced.step > 1)
        yield f"constraint forall(x in c)(x >= {spaced.first}{parity});"
    if model.limits_repeats and len(set(values)) == len(values):
        yield "constraint alldifferent(c);"
    else:
        relation = "=" if uses_every_value(problem) else "<="
        for copies in dict.fromkeys(model.scarce.values()):
            some = [value for value, times in model.scarce.items() if times == copies]
            yield f"constraint forall(v in {_set(some)})(sum(x in c)(x = v) {relation} {copies});"
    clued = defaultdict(list)
    for index, allowed in sorted(allowed_values(problem).items()):
        if (own := model.domains[index]) and len(allowed) > 1:  # One value is an equation.
            clued[own].append(index + 1)
    yield from (f"constraint forall(i in {_set(cells)})(c[i] in {_set(own)});" for own, cells in clued.items())


def _relation(row: Constraint, size: int) -> str:
    def name(unknown: int) -> str:
        return "S" if unknown == size else f"c[{unknown + 1}]"

    left = tuple(term for term in row.terms if term[1] > 0)
    right = tuple((unknown, -coefficient) for unknown, coefficient in row.terms if coefficient < 0)
    return f"{format_sum(0, left, name)} {row.relation} {format_sum(row.constant, right, name)}"


def _set(values: Sequence[int]) -> str:
    runs = [run if ".." in run else f"{{{run}}}" for run in format_values(values).split(",")]
    is_short = len(runs) <= min(_MOST_RUNS, len(values) // 2)
    return " union ".join(runs) if is_short else braced(values)
