"""A linear problem with repeats as input for Normaliz: its solutions are the lattice points of a polyhedron."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from magicenum.formats.export.model import Constraint, Model, comment
from magicenum.model.problem import Problem, require_searchable

_PRINTABLE_BITS = 14_000


def lines(problem: Problem, model: Model) -> Iterator[str]:
    require_searchable(problem)  # The rows are written in full, zeros included.
    model.require_exact(_PRINTABLE_BITS)
    if model.limits_repeats:
        raise model.cannot_say("that cells differ", "allow --repeats, or use minizinc or lp")
    if unequal := [row for row in model.rows if row.relation == "!="]:
        raise model.cannot_say(unequal[0].label, "use minizinc or lp")
    width, (bounds, congruences) = len(model.names), _values(model)
    equations = [row for row in model.rows if row.relation == "="]
    # With no inequality at all, Normaliz would take every unknown to be at least 0.
    inequalities = [*(row for row in model.rows if row.relation == "<="), *bounds] or [
        Constraint((), "<=", 0, "any integers")
    ]
    # Only of a cone does Normaliz give the Hilbert basis, and the series at its quickest.
    is_cone = problem.endless == "0.." and not congruences and not any(row.constant for row in equations + inequalities)

    def matrix(kind: str, rows: Sequence[Constraint], sign: int, moduli: Sequence[int] = ()) -> Iterator[str]:
        """Normaliz compares the terms and the constant, on one side, with 0. It takes no comment among the rows."""
        if rows:
            yield fill(f"/* {'; '.join(row.label for row in rows)} */", 120)
            yield f"{'inhom_' * (not is_cone)}{kind} {len(rows)}"
        for place, row in enumerate(rows):
            terms = dict(row.terms)
            numbers = [*(terms.get(unknown, 0) for unknown in range(width)), *([] if is_cone else [-row.constant])]
            entries = [*(sign * number for number in numbers), *moduli[place : place + 1]]
            yield " ".join(map(str, entries))

    yield f"/* {comment(problem)} */"
    yield from (f"/* The columns are the cells, by rows{', and S' * model.has_sum}. */", f"amb_space {width}")
    yield from matrix("equations", equations, 1)
    yield from matrix("inequalities", inequalities, -1)
    yield from matrix("congruences", list(congruences), 1, list(congruences.values()))
    if all(model.domains) or (problem.endless and isinstance(problem.sum, int)):
        yield "NumberLatticePoints"
    elif problem.endless and model.has_sum:
        yield from ("grading", f"unit_vector {width}", "NoGradingDenom", "HilbertSeries")


def _values(model: Model) -> tuple[list[Constraint], dict[Constraint, int]]:
    """The cells' bounds, and equations that hold modulo the step between their values."""
    bounds, congruences = [], {}
    for cell, spaced in enumerate(model.progressions()):
        name = model.names[cell]
        if spaced is None:
            raise model.cannot_say(f"the values of {name}, which are not evenly spaced", "use minizinc or lp")
        if spaced.first is not None:
            bounds.append(Constraint(((cell, -1),), "<=", -spaced.first, f"{name} >= {spaced.first}"))
        if spaced.last is not None:
            bounds.append(Constraint(((cell, 1),), "<=", spaced.last, f"{name} <= {spaced.last}"))
        if spaced.step > 1:
            congruences[Constraint(((cell, 1),), "=", spaced.first or 0, f"the values of {name}")] = spaced.step
    return bounds, congruences
