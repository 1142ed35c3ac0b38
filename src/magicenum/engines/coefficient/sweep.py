"""Counts by a sweep through the slots or through the values, keeping only running totals.

Some equations are totals of the sweep, and so exact. The others are imposed by frequencies, and cost no memory.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.coefficient.diagram import Diagram, Steps, build
from magicenum.engines.coefficient.frequencies import Frequencies
from magicenum.engines.coefficient.method import Method, Workspace
from magicenum.engines.coefficient.modular import roots_of_unity
from magicenum.engines.coefficient.parts import PAIR, Part, Row, Slot, closing_order
from magicenum.model.errors import TooLargeError

MOST_EDGES = 20_000_000
_MOST_KINDS, _MOST_STOCK = 20, 36
_TUPLES_AT_ONCE = 1 << 15


def orders_for(part: Part) -> Iterator[str]:
    """The sweeps that can count the part."""
    if part.is_distinct and len({slot.cells for slot in part.slots}) == 1 and len(_kinds(part)) <= _MOST_KINDS:
        yield "values"
    if len(part.stock) <= _MOST_STOCK:
        yield from ("slots", "equations")


def steps_of(part: Part, order: str) -> tuple[Steps, int]:
    """The steps, whose first totals are the part's equations, and how many fillings a path stands for."""
    if order == "values":
        return _by_values(part)
    return _by_slots(part, closing_order(part) if order == "equations" else range(len(part.slots))), 1


def _by_slots(part: Part, order: Sequence[int]) -> Steps:
    """The other totals say how many copies of each value are used."""
    place = {value: len(part.rows) + index for index, (value, _) in enumerate(part.stock)}
    steps = []
    for slot in order:
        values, cells = part.slots[slot]
        options = np.zeros((len(values), len(part.rows) + len(place)), np.int64)
        options[:, : len(part.rows)] = np.outer(values, part.column(slot))
        for sign, offset in cells:
            options[range(len(values)), [place[sign * value + offset] for value in values]] += 1
        steps.append(options)
    return _steps(part, steps, [0] * len(place), [copies for _, copies in part.stock])


def _by_values(part: Part) -> tuple[Steps, int]:
    """The other totals say how many slots of each kind are filled."""
    kinds = _kinds(part)
    uses: dict[int, list[list[int]]] = {}
    for index, (slot, column) in enumerate(kinds):
        filled = [int(other == index) for other in range(len(kinds))]
        for value in slot.values:
            uses.setdefault(abs(value) if slot.cells == PAIR else value, []).append(
                [*(value * k for k in column), *filled]
            )
    unused = [[0] * (len(part.rows) + len(kinds))] * (len(uses) > len(part.slots))
    steps = [np.array(uses[value] + unused, np.int64) for value in sorted(uses, key=abs, reverse=True)]
    sizes = list(kinds.values())
    return _steps(part, steps, sizes, sizes), math.prod(map(math.factorial, sizes))


def _kinds(part: Part) -> Counter[tuple[Slot, Row]]:
    """A pair is of the same kind whichever of its cells stands for it."""
    kinds = ((slot, part.column(index)) for index, slot in enumerate(part.slots))
    return Counter(
        max((slot, column), (slot.negated(), tuple(-size for size in column))) if slot.cells == PAIR else (slot, column)
        for slot, column in kinds
    )


def _steps(part: Part, steps: Sequence[np.typing.NDArray[np.int64]], least: list[int], most: list[int]) -> Steps:
    starts = np.cumsum([0, *map(len, steps[:-1])])
    ends = (np.array([*part.targets, *others], np.int64) for others in (least, most))
    return Steps(np.concatenate(steps), starts, *ends)


def exact_totals(steps: Steps, frequencies: Frequencies) -> Steps:
    kept = [total for total in range(len(steps.least)) if total not in frequencies.equations]
    return steps.with_sum(frequencies.equations).only([*kept, -1]) if frequencies.one_sided else steps.only(kept)


@dataclass
class Sweep(Method):
    """A unit is a tuple of frequencies."""

    order: str

    @property
    def units(self) -> int:
        return self.frequencies.tuples

    @cached_property
    def steps(self) -> tuple[Steps, int]:
        return steps_of(self.part, self.order)

    @cached_property
    def diagram(self) -> Diagram:
        diagram = build(exact_totals(self.steps[0], self.frequencies), MOST_EDGES)
        if diagram is None:  # A sweep that could never end is planned without it.
            raise TooLargeError("The coefficient engine's tables for this count are too large for it to make.")
        return diagram

    def load(self) -> None:
        _ = self.diagram

    def evaluate(self, units: range, stop: Stop, workspace: Workspace) -> int:
        kernel, diagram, frequencies = _native.load("coefficient"), self.diagram, self.frequencies
        if not diagram.paths:
            return 0
        (steps, fillings), equations = self.steps, list(frequencies.equations)
        additions = steps.options[:, equations]
        additions[: np.append(steps.starts, len(additions))[1]] -= steps.least[equations]  # So they add up to the miss.
        additions = np.ascontiguousarray(additions % frequencies.modulus)
        scratch, result = workspace.vectors(("scratch", 0), diagram.bundles + 2 * diagram.widest), 0
        for start in units[::_TUPLES_AT_ONCE]:
            rows, sizes = frequencies.representatives(range(start, min(start + _TUPLES_AT_ONCE, units.stop)))
            rows = np.concatenate([rows, np.zeros((-len(rows) % kernel.LANES, len(equations)), np.int64)])
            sums = np.zeros(len(rows))
            for prime in self.primes:
                roots = roots_of_unity(frequencies.modulus, prime)
                kernel.paths(diagram, additions, rows, roots, prime, scratch, sums, stop)
                if stop.poll():
                    return 0
                total = sum((sums[: len(sizes)].astype(np.int64) * sizes).tolist())
                result += self.share(total * fillings, prime, frequencies.tuples)
        return result
