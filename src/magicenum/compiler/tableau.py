"""The solved system part of the way through a search: which cells are known, and what the rest depend on."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from magicenum.algebra.formula import Formula, Terms
from magicenum.algebra.system import LinearSystem
from magicenum.compiler.plan import Level, Lookahead

MAX_LOOKAHEAD_PARTNERS = 8


class Tableau:
    """Each unknown cell in terms of the loop cells so far and of `pending`, the free cells that remain."""

    def __init__(self, unknown: dict[int, Formula], pending: frozenset[int], conditions: Sequence[Formula]) -> None:
        self.unknown = unknown
        self.pending = pending
        self.conditions = conditions

    @classmethod
    def of(cls, system: LinearSystem) -> "Tableau":
        formulas = system.formulas
        rows = [*map(_itself, formulas.free), *(formula for formula in formulas.forced if formula.terms)]
        return cls({formula.cell: formula for formula in sorted(rows)}, frozenset(formulas.free), system.conditions)

    def loop_over(self, cell: int) -> tuple[Level, "Tableau"]:
        """Make `cell` the next loop. It forces the cells that then depend on nothing pending."""
        row = self.unknown[cell]
        leaving = cell if cell in self.pending else min(self._pending_part(row), key=lambda term: abs(term[1]))[0]
        pivot = _itself(cell) if leaving == cell else row.solved_for(leaving)
        pending = self.pending - {leaving}
        forced, unknown = [], {}
        for other, formula in self.unknown.items():
            if other != cell:
                formula = formula.substitute(pivot)
                if any(term[0] in pending for term in formula.terms):
                    unknown[other] = formula
                else:
                    forced.append(formula)
        conditions = [condition.substitute(pivot)._replace(divisor=1) for condition in self.conditions]
        waiting = [each for each in conditions if any(term[0] in pending for term in each.terms)]
        settled = tuple(each for each in conditions if not any(term[0] in pending for term in each.terms))
        return Level(cell, tuple(forced), conditions=settled), Tableau(unknown, pending, waiting)

    @cached_property
    def classes(self) -> list[list[int]]:
        """The unknown cells, grouped so that a loop over any one of a class forces the rest of it."""
        classes = defaultdict(list)
        for cell, formula in self.unknown.items():
            part = self._pending_part(formula)
            scale = math.gcd(*(coefficient for _, coefficient in part)) * (1 if part[0][1] > 0 else -1)
            classes[tuple((other, coefficient // scale) for other, coefficient in part)].append(cell)
        return list(classes.values())

    def lookaheads(self) -> tuple[Lookahead, ...]:
        """A test for each class of two or more cells, the largest classes first."""
        found = []
        room = MAX_LOOKAHEAD_PARTNERS
        for lead, *others in sorted(self.classes, key=len, reverse=True):
            if not others or not room:
                break
            row = self.unknown[lead]
            pivot = _itself(lead) if lead in self.pending else row.solved_for(self._pending_part(row)[0][0])
            related = (self.unknown[other].substitute(pivot) for other in others)
            partners = tuple(formula for formula in related if formula.is_shift_of(lead))[:room]
            # Complementary pairs are used up together, so a test of one with no other term cannot fail.
            if any(len(formula.terms) > 1 for formula in partners):
                found.append(Lookahead(lead, partners))
                room -= len(partners)
        return tuple(found)

    def _pending_part(self, formula: Formula) -> Terms:
        return tuple(term for term in formula.terms if term[0] in self.pending)


def _itself(cell: int) -> Formula:
    return Formula(cell, 0, ((cell, 1),))
