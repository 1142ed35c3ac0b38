"""What a printed puzzle adds to a problem, and whether a number in its remarks leaves the sum in doubt."""

import math
from fractions import Fraction

from magicenum.algebra.lattice import lattice_of
from magicenum.control import Control
from magicenum.formats.numerals import written
from magicenum.formats.read import PrintedPuzzle
from magicenum.model.cells import MAX_CELLS, cell_name
from magicenum.model.errors import InputError
from magicenum.model.problem import Problem, has_sum, has_whole_sum, restated, rule_equations, uses_every_value
from magicenum.run.settings import Settings
from magicenum.verbs.letters import Letters


def with_puzzle(rules: Problem, puzzle: PrintedPuzzle, listed: bool, settings: Settings | None) -> Problem:
    """For a puzzle of whole numbers. A sum of the `rules` stays, and so do their values if the user `listed` them."""
    cells = (cell for row in puzzle.whole_cells() for cell in row)
    clues = [(cell_name(cell), value) for cell, value in enumerate(cells) if value is not None]
    problem = restated(
        rules,
        clues=[*rules.clues.items(), *clues],
        sum=puzzle.whole_sum() if rules.sum is None and (has_sum(rules) or rules.families) else rules.sum,
        equations=[*rules.equations, *Letters(puzzle).equations],
        values=(None if listed else puzzle.values) or rules.values or rules.endless or "any",
    )
    if problem.sum is None:
        normal = Fraction(problem.size * (problem.size + 1), 2 * (problem.order or 1))
        is_listed = listed or bool(puzzle.values) or problem.size > MAX_CELLS
        require_no_other_sum(
            puzzle, problem, None if is_listed else normal, is_listed, settings.control if settings else Control()
        )
    return problem


def require_no_other_sum(
    puzzle: PrintedPuzzle, rules: Problem, taken: Fraction | None, listed: bool, control: Control
) -> None:
    """A number is harmless if, as the sum, it would give no answer but those with the sum that was `taken`."""
    if not puzzle.unexplained or not has_whole_sum(rules) or (listed and rules.order and uses_every_value(rules)):
        return
    cells = (cell for row in puzzle.cells for cell in row)
    known = {cell: value for cell, value in enumerate(cells) if value is not None}
    free = lattice_of(rule_equations(rules), rules.size, known, control)
    if free is None or free.fixed(rules.size) is not None:
        return
    low, high = (rules.values[0], rules.values[-1]) if listed and rules.values and rules.order else (None, None)
    for number, line in puzzle.unexplained.items():
        if number == taken or (low is not None and not low <= Fraction(number, rules.order) <= (high or 0)):
            continue
        lattice = lattice_of(rule_equations(rules), rules.size, known | {rules.size: Fraction(number)}, control)
        unit = math.lcm(number.denominator, *(value.denominator for value in known.values()))
        if lattice and unit % lattice.denominator == 0:
            raise in_doubt(number, line, "sum")


def in_doubt(number: int | Fraction, line: int, what: str) -> InputError:
    advice = f"add --{what} with the {what}, or --{what} unknown"
    return InputError(f"The {written(number)} on line {line:,} may be meant as the {what}; {advice}.")
