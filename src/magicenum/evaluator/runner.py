"""Runs steps over arrays of grids: on the machine where 64 bits are proved enough, or else in Python's integers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.evaluator.program import Program, fits_the_machine, in_order, store, width_of
from magicenum.model.errors import InputError
from magicenum.model.expressions.lowering import Ratio
from magicenum.model.expressions.measures.matrix import primes
from magicenum.model.expressions.steps import Operation, Range, Steps, Value

Array = NDArray[Any]

_FAULTS = ("divides by zero", "has an exponent that is not a whole number")
FAULT_TOTALS = len(_FAULTS)
"""A routine's first totals count the grids with each kind of fault."""
_EXACT_VALUES_AT_ONCE = 1 << 20
_UFUNCS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "modulo": np.remainder,
    "min": np.minimum,
    "max": np.maximum,
    "=": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    "select": lambda a, b, condition: np.where(condition, a, b),
}


def fault_counts(steps: Steps, values: Iterable[Ratio], looked_at: Value) -> Iterator[Operation]:
    """The outputs that count these values' faults, on the grids where a condition holds."""
    for value in values:
        for kind, fault in enumerate(value[2:]):
            if (counted := steps.least([fault, looked_at])) != steps.zero:
                yield Operation("count", (counted,), kind)


class Routine:
    """Steps with their outputs, which are as for a Program, and so many totals of its own. Threads may share it."""

    def __init__(self, steps: Steps, outputs: Sequence[Operation], totals: int = 0) -> None:
        self.steps, self.totals, self.order = steps, FAULT_TOTALS + totals, in_order(steps, outputs)
        self.program = Program(steps, self.order) if fits_the_machine(steps, self.order) else None


class Runner:
    """One thread's use of a Routine. Call it with a (k, cells) array for the stored columns; `totals` adds up."""

    def __init__(self, routine: Routine, grids: int = 1 << 20) -> None:
        self.routine, program = routine, routine.program
        self._machine: Any = program and program.machine(program.best_lanes(grids), routine.totals)
        self.totals: Array = self._machine.totals if self._machine else np.zeros(routine.totals, np.int64)

    def __call__(self, rows: Array) -> list[Array]:
        if program := self.routine.program:
            columns = [np.empty(len(rows), f"i{width}") for _, width in sorted(program.column_widths.items())]
            addresses = np.array([column.ctypes.data for column in columns] or [0], np.intp)
            self._machine.run(np.ascontiguousarray(rows, f"i{program.width}"), addresses)
        else:
            step = max(1, _EXACT_VALUES_AT_ONCE // (len(self.routine.order) + rows.shape[1]))
            parts = [self._exactly(rows[start : start + step]) for start in range(0, len(rows) or 1, step)]
            columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        for fault, times in zip(_FAULTS, self.totals[:FAULT_TOTALS].tolist(), strict=True):
            if times:
                raise InputError(f"The expression {fault} for one of the squares.")
        return columns

    def _exactly(self, rows: Array) -> list[Array]:
        ranges, values, columns = self.routine.steps.ranges, dict[Value, Array](), dict[int, Array]()

        def dtype(*some: Value) -> Any:
            return np.int64 if all(width_of(ranges[value]) <= 8 for value in some) else object

        for value, (name, operands, number) in self.routine.order:
            kind = dtype(*operands, *([] if value is None else [value]))
            arrays = [(values[each] if each in values else rows[:, each]).astype(kind, copy=False) for each in operands]
            if name == "store":
                columns[number] = arrays[0]
            elif value is None:
                self.totals[number] += arrays[0].sum()
            elif name == "number":
                values[value] = np.full(len(rows), number, kind)
            elif name in _UFUNCS:
                values[value] = _UFUNCS[name](*arrays).astype(np.int64 if name in ("=", "!=", "<", "<=") else kind)
            elif name == "exact rank":
                values[value] = exact_ranks(np.stack(arrays, axis=1), number)
            elif name == "water":
                values[value] = _alone(name, np.stack(arrays, axis=1), number, ranges[value])
            else:
                found = _modulo_a_prime(name, np.stack(arrays[:-1], axis=1), number >> 32, number & 0xFFFFFFFF)
                values[value] = np.maximum(found, arrays[-1]) if name == "rank" else found
        return [columns[each] for each in range(len(columns))]


def exact_ranks(matrices: Array, width: int) -> Array:
    """Of the rows of a (k, cells) array, with just as many primes as each needs."""
    found, undecided, bits = np.zeros(len(matrices), np.int64), np.arange(len(matrices)), 0
    value_bits = max(-int(matrices.min(initial=0)), int(matrices.max(initial=0))).bit_length()
    for prime in primes():
        found[undecided] = np.maximum(found[undecided], _modulo_a_prime("rank", matrices[undecided], prime, width))
        bits, minor = bits + 25, found + 1
        is_full = found == min(width, matrices.shape[1] // width)
        if not len(undecided := np.flatnonzero(~is_full & (bits <= minor * (value_bits + np.log2(minor) / 2)))):
            break
    return found


def _modulo_a_prime(name: str, matrices: Array, prime: int, width: int) -> Array:
    return _alone(name, matrices % np.array(prime), prime << 32 | width, (-prime, prime))


def _alone(name: str, rows: Array, number: int, results: Range) -> Array:
    """One of the machine's own steps, on values that fit it."""
    return Runner(_one_step(name, rows.shape[1], number, results), len(rows))(rows)[0].astype(np.int64)


@lru_cache(maxsize=256)
def _one_step(name: str, cells: int, number: int, results: Range) -> Routine:
    steps = Steps(cells, (1 - 2**63, 2**63 - 1))
    operands = (*range(cells), *([] if name == "water" else [steps.zero]))
    return Routine(steps, [store(steps.step(Operation(name, operands, number), *results), 0)])
