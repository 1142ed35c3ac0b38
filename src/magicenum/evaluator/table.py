"""How many grids there are for each value of some expressions."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.evaluator.frequencies import LazyCounts, PackedCounts
from magicenum.evaluator.program import TABLE_COPIES, store
from magicenum.evaluator.runner import FAULT_TOTALS, Routine, Runner, fault_counts
from magicenum.model.expressions.lowering import Ratio
from magicenum.model.expressions.steps import Operation, Steps, Value

_MOST_SPREAD_ROWS, _MOST_DENSE_ROWS = 1 << 11, 1 << 18
"""With more possible keys they are sorted, as clearing and reading a row for each would take longer."""
_KEYS_AT_ONCE = 1 << 21
_MOST_IN_A_BYTE = 127


class Entry(NamedTuple):
    """What one image of a grid adds to a table."""

    condition: Ratio
    keys: tuple[Ratio, ...]


class ValueTable:
    """Each entry counts for its weight.

    If it `is_dense`, the routine's totals have a row for each of `weights` and each packed key from `least` to `most`.
    Otherwise it stores two columns for each of `weights`: a packed key, and how many times that counts.
    """

    def __init__(self, steps: Steps, entries: Mapping[Entry, int]) -> None:
        digits = [[part for key in entry.keys for part in key[:2]] for entry in entries]
        self.digits = tuple(map(steps.range_of, zip(*digits, strict=True)))
        faults, conditions = [], defaultdict[tuple[int, Value], list[Value]](list)
        for (entry, weight), own in zip(entries.items(), digits, strict=True):
            holds, packed = steps.truth(entry.condition.numerator), own[0] if own else steps.zero
            for digit, (least, most) in zip(own[1:], self.digits[1:], strict=True):
                packed = steps.add(steps.linear({packed: most - least + 1}), steps.linear({digit: 1}, -least))
            faults += [*fault_counts(steps, [entry.condition], steps.one), *fault_counts(steps, entry.keys, holds)]
            conditions[weight, packed].append(holds)
        sums = [
            (weight, key, steps.total(listed[start : start + _MOST_IN_A_BYTE]))
            for (weight, key), listed in conditions.items()
            for start in range(0, len(listed), _MOST_IN_A_BYTE)
        ]
        self.least, self.most = steps.range_of(key for _, key in conditions)
        self.rows = self.most - self.least + 1
        self.copies = TABLE_COPIES if self.rows <= _MOST_SPREAD_ROWS else 1
        self.is_dense = self.rows <= _MOST_DENSE_ROWS and abs(self.least) < 2**40
        if self.is_dense:
            self.weights = sorted({weight for weight, _ in conditions})
            tallies = [self._tally(steps, *each) for each in sums]
            self.routine = Routine(steps, [*tallies, *faults], len(self.weights) * self.rows * self.copies)
            self.is_dense = self.routine.program is not None  # Only the machine tallies.
        if not self.is_dense:
            self.weights, stored = [each[0] for each in sums], [value for each in sums for value in each[1:]]
            self.routine = Routine(steps, [*map(store, stored, range(len(stored))), *faults])

    def _tally(self, steps: Steps, weight: int, key: Value, times: Value) -> Operation:
        origin = FAULT_TOTALS + (self.weights.index(weight) * self.rows - self.least) * self.copies
        if (only := steps.constant(key)) is not None:
            return Operation("count", (times,), origin + only * self.copies)
        operands = (key,) if times == steps.one else (key, times)
        return Operation("spread tally" if self.copies > 1 else "tally", operands, origin)


class Adder:
    """One thread's use of a ValueTable."""

    def __init__(self, table: ValueTable) -> None:
        self._table, self._run, self._parts = table, Runner(table.routine), list[PackedCounts]()
        self._unsorted, self._unsorted_keys = defaultdict[int, list[NDArray[Any]]](list), 0

    def add(self, rows: NDArray[Any]) -> None:
        columns = self._run(rows)
        for weight, keys, times in zip(self._table.weights, columns[::2], columns[1::2], strict=False):
            least, most = int(times.min()), int(times.max())
            for each in range(max(least, 1), most + 1):
                self._unsorted[weight * each].append(keys if least == most else keys[times == each])
            self._unsorted_keys += len(keys)
        if self._unsorted_keys > _KEYS_AT_ONCE:
            self._sort()
            self._parts = LazyCounts(self._parts).parts

    def counts(self, is_reflected: bool) -> LazyCounts:
        """If it is reflected, the table read backwards counts too."""
        table = self._table
        if table.is_dense:
            totals = self._run.totals[FAULT_TOTALS:].reshape(-1, table.rows, table.copies)
            by_weight = totals.sum(axis=2) if table.copies > 1 else totals[..., 0]
            for weight, times in zip(table.weights, by_weight, strict=True):
                self._include((met := np.flatnonzero(times)) + table.least, times[met], weight)
        self._sort()
        reflected = [
            part._replace(packed=table.least - part.packed + table.most) for part in self._parts if is_reflected
        ]
        return LazyCounts([*self._parts, *reflected])

    def _sort(self) -> None:
        while self._unsorted:
            weight, parts = self._unsorted.popitem()
            self._include(*np.unique(np.concatenate(parts), return_counts=True), weight)
        self._unsorted_keys = 0

    def _include(self, packed: NDArray[Any], times: NDArray[Any], weight: int) -> None:
        exact = times.astype(object) * weight if weight * int(times.sum()) >= 2**62 else times * weight
        self._parts.append(PackedCounts(self._table.digits, packed, exact))
