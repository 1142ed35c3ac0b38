"""Fills a puzzle under the first reading of its numbers that has an answer."""

from collections.abc import Mapping
from fractions import Fraction
from random import Random

from magicenum.algebra.lattice import lattice_of
from magicenum.model.cells import cell_name
from magicenum.model.errors import Impossible, InputError
from magicenum.model.features import EQUATIONAL, first_unhonoured
from magicenum.model.problem import Problem, restated, rule_equations
from magicenum.run.settings import Settings
from magicenum.verbs.filler.search import Completion, find_completion, verify
from magicenum.verbs.filler.tidy import tidy_answer

Filling = Completion
Known = Mapping[int, Fraction]
"""The given cells, and the magic sum if it is stated, under the key after the last cell's."""

CONTRADICTION = Impossible("no numbers at all give every line the same sum")
RIVAL_SECONDS = 20.0
"""The work that is spent on learning whether a puzzle's answer is its only one."""


def fill(rules: Problem, known: Known, listed: bool, settings: Settings) -> Completion | Impossible:
    """The values of the `rules` are tried first, and are the only ones if they were `listed`."""
    if (needs_values := first_unhonoured(rules, EQUATIONAL)) and not rules.values:
        raise InputError(f"A puzzle of {needs_values} needs a list of values, not 'any'.")
    # The algebra comes first, as it ends at once what a search could take for ever to rule out.
    if (lattice := lattice_of(rule_equations(rules), rules.size, known, settings.control)) is None:
        return CONTRADICTION
    size = rules.size
    may_be_distinct = lattice.denominator == 1 and not lattice.forces_repeats
    is_out_of_range = not lattice.directions and any(lattice.point.get(cell, 0) > size for cell in range(size))
    must_search = bool(listed or needs_values)
    if rules.values and (must_search or (may_be_distinct and not is_out_of_range)):
        found = among_values(rules, known, settings)
        if isinstance(found, Completion) or must_search:
            return found
    cells = [Fraction(top, lattice.denominator) for top in tidy_answer(rules, lattice, Random(0), settings.control)]
    verify(restated(rules, values="any", repeats=not may_be_distinct), cells)
    return Completion(tuple(cells), not lattice.directions, "distinct" if may_be_distinct else "any")


def among_values(rules: Problem, known: Known, settings: Settings) -> Completion | Impossible:
    size, values = rules.size, set(rules.values or ())
    if strays := [value for cell, value in known.items() if value % 1 or (cell < size and value not in values)]:
        return Impossible(f"{strays[0]!s} does not go with those numbers")
    clues = {cell_name(cell): int(value) for cell, value in known.items() if cell < size}
    problem = restated(rules, clues=clues, sum=int(known[size]) if size in known else None)
    return find_completion(problem, Random(0), settings, RIVAL_SECONDS)
