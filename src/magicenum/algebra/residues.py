"""From residues to counts. Pieces of a search may each give a residue, where no piece has a count of its own."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from magicenum.model.errors import EnvironmentFailure


class Congruence(NamedTuple):
    """An unknown is known to be at most `bound` and a multiple of `divisor`. Few residues are, which is the check."""

    modulus: int
    bound: int
    divisor: int


class Term(NamedTuple):
    """A weight times a product of unknowns, which counts towards one value of `--by`."""

    key: str | None
    weight: int
    unknowns: list[int]


class Recipe(NamedTuple):
    congruences: list[Congruence]
    terms: list[Term]
    denominator: int

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Recipe":
        congruences = [Congruence(*each) for each in fields["congruences"]]
        return cls(congruences, [Term(*each) for each in fields["terms"]], fields["denominator"])

    @property
    def fields(self) -> dict[str, Any]:
        """As they would come back from JSON."""
        congruences, terms = ([list(each) for each in listed] for listed in (self.congruences, self.terms))
        return {"congruences": congruences, "terms": terms, "denominator": self.denominator}

    def counts(self, residues: Mapping[Any, int]) -> dict[Any, int]:
        """`residues` has, for the number of each unknown, the sum of what all the pieces gave."""
        from fractions import Fraction

        unknowns = [residues.get(number, 0) % each.modulus for number, each in enumerate(self.congruences)]
        totals: dict[int | Fraction | None, int] = {}
        for key, weight, factors in self.terms:
            value = None if key is None else Fraction(key) if "/" in key else int(key)
            totals[value] = totals.get(value, 0) + weight * math.prod(unknowns[number] for number in factors)
        pairs = zip(unknowns, self.congruences, strict=True)
        if any(unknown > each.bound or unknown % each.divisor for unknown, each in pairs) or any(
            total % self.denominator for total in totals.values()
        ):
            raise EnvironmentFailure("The residues fail their check, so a piece was miscounted; count it all again.")
        return {value: total // self.denominator for value, total in totals.items()}
