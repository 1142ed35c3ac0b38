"""Lays steps out for the machine: their order, the width of each, and their registers."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum import _native
from magicenum.model.expressions.steps import Operation, Range, Steps, Value

TABLE_COPIES = 8
"""As in machine.pyx."""
_ELEMENTWISE = ("add", "subtract", "multiply", "modulo", "min", "max", "=", "!=", "<", "<=", "select", "convert")
_OTHERS = ("water", "rank", "det", "store", "count", "tally", "spread tally")
_CODES = {name: code for code, name in enumerate((*_ELEMENTWISE, *_OTHERS))}
_BLOCK_BYTES, _MOST_LANES = 1 << 18, 1024
_FLOODED = 64


def width_of(values: Range) -> int:
    """The bytes of the narrowest integer that holds them, and their negatives; 16 stands for any past 8."""
    bits = max(-values[0], values[1]).bit_length()
    return 1 if bits < 8 else 2 if bits < 16 else 4 if bits < 32 else 8 if bits < 64 else 16


def store(value: Value, column: int) -> Operation:
    return Operation("store", (value,), column)


def in_order(steps: Steps, outputs: Iterable[Operation]) -> list[tuple[Value | None, Operation]]:
    """The outputs and the steps that they need, each as late as it can be, so that few registers are in use."""
    order: list[tuple[Value | None, Operation]] = []
    seen: set[Value] = set()
    for output in outputs:
        stack: list[tuple[Value | None, Operation, Any]] = [(None, output, iter(output.operands))]
        while stack:
            for operand in stack[-1][2]:
                if operand not in seen and (step := steps.steps.get(operand)):
                    seen.add(operand)
                    stack.append((operand, step, iter(step.operands)))
                    break
            else:
                order.append(stack.pop()[:2])
    return order


_Held = tuple[Value, int]
"""A value in so many bytes."""


class _Instruction(NamedTuple):
    operation: str
    number: int
    result: _Held | None
    operands: list[_Held]


def fits_the_machine(steps: Steps, order: Sequence[tuple[Value | None, Operation]]) -> bool:
    return width_of(steps.ranges[0]) <= 8 and all(
        value is None or (width_of(steps.ranges[value]) <= 8 and (step.operation in _CODES or not step.operands))
        for value, step in order
    )


class Program:
    """`order` is from `in_order`, and fits the machine. Its outputs are steps without a result:

    store:         write its operand to the column of this number;
    count:         add its operand to the total of this number;
    tally:         add its second operand, or else 1, to the total whose number is its own plus its first operand;
    spread tally:  the same, with TABLE_COPIES totals in place of each.
    """

    def __init__(self, steps: Steps, order: Sequence[tuple[Value | None, Operation]]) -> None:
        self.steps, self.width = steps, width_of(steps.ranges[0])
        self.column_widths: dict[int, int] = {}
        self._widths: dict[Value, int] = {}
        self._converted: set[_Held] = set()
        self._instructions: list[_Instruction] = []
        self._numbers: dict[_Held, int] = {}
        for value, step in order:
            if step.operation != "number":
                self._add(value, step)
        self._lay_out()

    def best_lanes(self, grids: int) -> int:
        """As many as stay in the cache, and no more than so many grids need."""
        fitting = _BLOCK_BYTES // self._bytes_a_lane
        lanes = min(_MOST_LANES, max(fitting, min(_FLOODED, 512 * fitting + 1)), 2 * max(grids, 1) - 1)
        return 1 << lanes.bit_length() - 1

    def machine(self, lanes: int, totals: int = 0) -> Any:
        """`lanes` is a power of two. In `registers`, cell c of lane i is item c * lanes + i, in `width` bytes."""
        registers = _aligned(self._bytes_a_lane * lanes)
        for (held, value), offset in zip(self._numbers.items(), self._number_offsets, strict=True):
            registers[offset * lanes : (offset + held[1]) * lanes].view(f"i{held[1]}")[:] = value
        operands, steps = registers.ctypes.data + self._operands * lanes, self._table.copy()
        steps[:, 5] = registers.ctypes.data + steps[:, 5] * lanes
        steps[:, 6] = operands.ctypes.data + steps[:, 6] * 8
        scratch = _aligned(self.steps.cells * max(self.width * lanes, 8 * min(lanes, _FLOODED)))
        arrays = steps, operands, registers, scratch, np.zeros(totals, np.int64)
        return _native.load("machine").Machine(*arrays, self.steps.cells, self.width, lanes)

    def register(self, machine: Any, lanes: int, column: int) -> NDArray[Any]:
        """Where a stored value stands once the steps have run, for a kernel that runs them itself."""
        offset, width = self._stored_offsets[column], self.column_widths[column]
        return machine.registers[offset * lanes : (offset + width) * lanes].view(f"i{width}")  # type: ignore[no-any-return]

    def _add(self, value: Value | None, step: Operation) -> None:
        name, operands, number = step
        needed = [width_of(self.steps.ranges[operand]) for operand in operands]
        own = 1 if value is None else width_of(self.steps.ranges[value])
        if name in ("rank", "det"):
            widths, own = [max(needed[:-1])] * (len(needed) - 1) + [4], 4
        elif name == "water":
            widths, own = [max(needed)] * len(needed), 2 if max(needed) == 1 and own <= 2 else 8
        elif name.endswith("tally"):
            widths = needed
        elif name == "select":
            widths, own = [max(needed), max(needed), 1], max(needed)
        elif name in ("=", "!=", "<", "<="):
            widths = [max(needed)] * 2
        else:
            widths = [own := max(own, *needed)] * len(needed)
        held = [self._held(operand, width) for operand, width in zip(operands, widths, strict=True)]
        self._instructions.append(_Instruction(name, number, None if value is None else (value, own), held))
        if value is not None:
            self._widths[value] = own
        elif name == "store":
            self.column_widths[number] = own

    def _held(self, value: Value, width: int) -> _Held:
        held, made = (value, width), self._widths.get(value, self.width)
        if value not in self._widths and value >= self.steps.cells:
            self._numbers[held] = self.steps.ranges[value][0]
        elif made != width and held not in self._converted:
            self._converted.add(held)
            self._instructions.append(_Instruction("convert", width, held, [(value, made)]))
        return held

    def _lay_out(self) -> None:
        """Offsets are in bytes for one lane."""
        end = -(-self.steps.cells * self.width // 8) * 8
        offsets: dict[_Held, int] = {}
        free: dict[int, list[int]] = {1: [], 2: [], 4: [], 8: []}

        def allot(held: _Held) -> int:
            nonlocal end
            if not free[held[1]]:
                free[held[1]], end = list(range(end, end + 8, held[1]))[::-1], end + 8
            return offsets.setdefault(held, free[held[1]].pop())

        self._number_offsets = [allot(held) for held in self._numbers]
        last_use = {held: place for place, each in enumerate(self._instructions) for held in each.operands}
        last_use |= {each.operands[0]: -1 for each in self._instructions if each.operation == "store"}
        table, operands, self._stored_offsets = [], list[int](), dict[int, int]()
        for place, (name, number, result, held) in enumerate(self._instructions):
            out = allot(result) if result else 0
            table.append((_CODES[name], held[0][1], result[1] if result else 0, number, len(held), out, len(operands)))
            operands += (offsets.get(each, each[0] * self.width) for each in held)
            if name == "store":
                self._stored_offsets[number] = operands[-1]
            for each in set(held):
                if last_use[each] == place and each in offsets and each not in self._numbers:
                    free[each[1]].append(offsets[each])
        self._table = np.array(table, np.int64).reshape(-1, 7)
        self._operands, self._bytes_a_lane = np.array([*operands, 0], np.int64), end


def _aligned(size: int) -> NDArray[np.uint8]:
    room = np.empty(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size]
