"""Counts by a sweep through the slots, the values or the lines, keeping only running totals.

Some equations are totals of the sweep, and so exact. The others are imposed by frequencies, and cost no memory.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from magicenum import _native
from magicenum.control import Stop
from magicenum.engines.coefficient.diagram import Diagram, Options, build
from magicenum.engines.coefficient.frequencies import Frequencies
from magicenum.engines.coefficient.method import CountingMethod, Workspace
from magicenum.engines.coefficient.modular import roots_of_unity
from magicenum.engines.coefficient.steps import by_lines, steps_of
from magicenum.model.errors import TooLargeError

MOST_EDGES = 20_000_000
_TUPLES_AT_ONCE = 1 << 15


def exact_totals(steps: Options, frequencies: Frequencies) -> Options:
    kept = [total for total in range(len(steps.least)) if total not in frequencies.equations]
    return steps.with_sum(frequencies.equations).only([*kept, -1]) if frequencies.one_sided else steps.only(kept)


@dataclass
class SweepMethod(CountingMethod):
    """A unit is a tuple of frequencies."""

    stored_name = "Sweep"
    order: str

    @property
    def units(self) -> int:
        return self.frequencies.tuples

    @cached_property
    def steps(self) -> tuple[Options, int]:
        if self.order != "lines":
            return steps_of(self.part, self.order)
        steps = by_lines(self.part, [at for at in range(len(self.part.rows)) if at not in self.frequencies.equations])
        assert steps
        return steps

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
        scratch, result = workspace.vectors(("scratch", 0), diagram.bundles + diagram.products + 2 * diagram.widest), 0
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
                result += self.share(total * (fillings // self.weight), prime, frequencies.tuples)
        return result
