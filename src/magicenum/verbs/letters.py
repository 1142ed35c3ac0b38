"""Cells such as x and 2y + 3: the equations that they make between cells, and what each letter is in an answer."""

import math
from collections.abc import Sequence
from fractions import Fraction

from magicenum.algebra.elimination import Echelon, Vector, sparse
from magicenum.formats.read import PrintedPuzzle
from magicenum.formats.read.cells import formula_of
from magicenum.model.cells import cell_name


class Letters:
    """Each formula is a row. Only letters are eliminated, so cell i has the key ~i; the constant follows the cells."""

    def __init__(self, puzzle: PrintedPuzzle) -> None:
        width, plainest = len(puzzle.cells[0]), sorted(puzzle.formulas.items(), key=lambda entry: len(entry[1]))
        formulas = {row * width + column: formula_of(text) or {} for (row, column), text in plainest}
        self.names = sorted({letter for formula in formulas.values() for letter in formula if letter})
        self.one, self.solved, self.equations = ~(len(puzzle.cells) * width), Echelon(), list[str]()
        keys = {letter: key for key, letter in enumerate(self.names)} | {"": self.one}
        for cell, formula in formulas.items():
            scale = math.lcm(*(factor.denominator for factor in formula.values()))
            row = sparse((keys[letter], int(factor * scale)) for letter, factor in formula.items())
            if tie := self.solved.add(row | {~cell: -scale}):
                self.equations.append(self._equation(cell, tie))

    def values_in(self, cells: Sequence[int | Fraction]) -> dict[str, Fraction]:
        """Of the letters that the cells fix."""
        known = [*cells, 1]
        return {
            self.names[letter]: Fraction(sum(size * known[~key] for key, size in row.items() if key < 0), -row[letter])
            for letter, row in sorted(self.solved.rows.items())
            if sum(key >= 0 for key in row) == 1
        }

    def _equation(self, cell: int, tie: Vector) -> str:
        others = {key: Fraction(tie[key], -tie[~cell]) for key in sorted(tie, reverse=True) if key != ~cell}
        terms = (f"{size}" if key == self.one else f"{size} × {cell_name(~key)}" for key, size in others.items())
        return f"{cell_name(cell)} = {' + '.join(term.removeprefix('1 × ') for term in terms) or 0}".replace(
            "+ -", "− "
        )
