"""Where one square breaks a rule that is not a linear equation. The arithmetic is Python's, so nothing overflows."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, assert_never

from magicenum.analysis.lines import POWERS, Failure
from magicenum.formats.numerals import written
from magicenum.model.rules import DifferentCells, DifferentSums, EqualPowers, EqualProducts, LineRule

Number = int | Fraction


class Breach(NamedTuple):
    """A broken rule, other than a line with the wrong sum."""

    line: str
    fault: str

    def __str__(self) -> str:
        return f"{self.line} {self.fault}"


def breaches(rule: LineRule, cells: Sequence[Number]) -> Iterator[Failure | Breach]:
    lines = {line.label: [cells[cell] for cell in line.cells] for line in rule.lines}
    if isinstance(rule, EqualPowers):
        sums = {label: sum(value**rule.power for value in values) for label, values in lines.items()}
        usual = _commonest(sums)
        yield from (Failure(label + POWERS[rule.power], each, usual) for label, each in sums.items() if each != usual)
    elif isinstance(rule, EqualProducts):
        products = {label: math.prod(values) for label, values in lines.items()}
        usual = _commonest(products)
        for label, product in products.items():
            if product != usual:
                yield Breach(label, f"multiplies to {written(product)}, not {written(usual)}")
    elif isinstance(rule, DifferentCells):
        for label, values in lines.items():
            if len(set(values)) < len(values):
                yield Breach(label, f"has {written(Counter(values).most_common(1)[0][0])} more than once")
    elif isinstance(rule, DifferentSums):
        ranked = sorted(((label, sum(values)) for label, values in lines.items()), key=lambda entry: entry[1])
        for (before, smaller), (label, total) in pairwise(ranked):
            if total == smaller:
                yield Breach(label, f"sums to {written(total)}, as {before} does")
            elif rule.consecutive and total != smaller + 1:
                yield Breach(label, f"sums to {written(total)}, but the next sum below is {written(smaller)}")
    else:
        assert_never(rule)


def _commonest(numbers: dict[str, Number]) -> Number:
    return Counter(numbers.values()).most_common(1)[0][0]
