"""The rotations and reflections that preserve a problem, found from its rules alone, with no list of values."""

import math
from collections.abc import Sequence

from magicenum.algebra.elimination import ONE, Echelon, Vector, sparse
from magicenum.algebra.solve import equations_of
from magicenum.model.cells import Permutation
from magicenum.model.equations import Comparison, Equation
from magicenum.model.motions import rigid_motions
from magicenum.model.problem import Problem, allowed_values
from magicenum.model.rules.lowered import without_sum


def linear_rules(problem: Problem, keeps_sum: bool) -> list[tuple[str, Vector]]:
    """Each equation and inequality, as a relation and the form that has that relation to 0.

    S has the key after the last cell's, unless the rules are used to take it out.
    """
    equations = equations_of(problem)
    with_sum = (equation for equation in equations if equation.sum_coefficient and not keeps_sum)
    definition = min(with_sum, key=lambda equation: len(equation.terms), default=None)
    rules: list[Equation | Comparison] = [*equations, *problem._comparisons]
    forms: list[tuple[str, Vector]] = []
    for rule in rules:
        terms, constant = without_sum(rule, definition)
        form = sparse([*terms, (problem.size, -rule.sum_coefficient * keeps_sum), (ONE, -constant)])
        forms.append((rule.relation if isinstance(rule, Comparison) else "=", form))
    return forms


def preserving_motions(problem: Problem, keeps_sum: bool) -> Sequence[Permutation]:
    """The identity is first. With `keeps_sum`, each must also leave every square's S as it is."""
    motions: Sequence[Permutation] = rigid_motions(problem)
    if problem.lines:
        from magicenum.algebra.group import Elements
        from magicenum.algebra.symmetry import symmetries_of_lines

        motions = Elements(symmetries_of_lines(problem).chain, problem.size)
    if not (problem._clues or problem.equations):
        return motions
    rules = linear_rules(problem, keeps_sum)
    echelon = Echelon(form for relation, form in rules if relation == "=")
    # A clue of one value is among the equations.
    allowed = {cell: values for cell, values in allowed_values(problem).items() if len(values) > 1}

    def meaning(motion: Permutation) -> object:
        images = [*motion, problem.size, ONE]
        moved = ((relation, {images[key]: entry for key, entry in form.items()}) for relation, form in rules)
        forms = {_tidied(relation, form, echelon) for relation, form in moved}
        return forms, {motion[cell]: values for cell, values in allowed.items()}

    own = meaning(motions[0])
    return tuple(motion for motion in motions if meaning(motion) == own)


def pairs_moved(permutation: Permutation) -> tuple[tuple[int, int], ...]:
    """The cells that must be equal in a square that the permutation leaves as it is."""
    return tuple(sorted({(min(pair), max(pair)) for pair in enumerate(permutation) if pair[0] != pair[1]}))


def _tidied(relation: str, form: Vector, echelon: Echelon) -> object:
    """The same for rules that mean the same where the equations hold."""
    sign_key = -2  # Elimination may change a form's sign, and this entry shows whether it has.
    form = echelon.reduced(form | {sign_key: 1})
    sign = form.pop(sign_key)
    if not form:
        return relation
    if relation == "!=":
        sign = form[max(form)]
    common = math.gcd(*form.values()) * (1 if sign > 0 else -1)
    return relation, frozenset((key, entry // common) for key, entry in form.items())
