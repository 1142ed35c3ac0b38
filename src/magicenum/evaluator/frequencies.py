"""A table that stays in arrays until it is read. A dict for each piece would take longer than the search."""

from collections import Counter, UserDict, defaultdict
from collections.abc import ItemsView, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from magicenum.evaluator.given import quotients
from magicenum.model.expressions.limits import require_few_rows
from magicenum.model.expressions.steps import Range


class PackedCounts(NamedTuple):
    digits: tuple[Range, ...]
    """A key is packed into one number, whose digits are the numerator and the denominator of each expression."""
    packed: NDArray[Any]
    times: NDArray[Any]

    def keys(self) -> list[Any]:
        """None where there are no expressions, a number for one, and a tuple for several."""
        if not self.digits:
            return [None] * len(self.packed)
        digits = [self.packed.astype(object)]
        for least, most in reversed(self.digits[1:]):
            digits[:1] = digits[0] // (most - least + 1), digits[0] % (most - least + 1) + least
        columns = [quotients(*pair).tolist() for pair in zip(digits[::2], digits[1::2], strict=True)]
        return list(zip(*columns, strict=True)) if columns[1:] else columns[0]


class LazyCounts(UserDict[Any, int]):
    """The sum of some parts and of some plain counts."""

    def __init__(self, parts: Iterable[PackedCounts], plain: Iterable[Mapping[Any, int]] = ()) -> None:
        alike, self._plain = defaultdict[object, list[PackedCounts]](list), Counter[Any]()
        for part in parts:
            alike[part.digits].append(part)
        self.parts = [_joined(listed) if listed[1:] else listed[0] for listed in alike.values()]
        require_few_rows(max((len(part.packed) for part in self.parts), default=0))
        for counts in plain:
            self._plain.update(counts)

    @staticmethod
    def added(tables: Sequence[Mapping[Any, int]]) -> "LazyCounts":
        parts = (part for table in tables if isinstance(table, LazyCounts) for part in table.parts)
        return LazyCounts(parts, [table._plain if isinstance(table, LazyCounts) else table for table in tables])

    @cached_property
    def data(self) -> dict[Any, int]:  # type: ignore[override]
        counts = dict(self._plain)
        for part in self.parts:
            for key, count in zip(part.keys(), part.times.tolist(), strict=True):
                counts[key] = counts.get(key, 0) + count
        require_few_rows(len(counts))
        return counts

    def __bool__(self) -> bool:
        return bool(self._plain) or any(len(part.packed) for part in self.parts)

    def items(self) -> ItemsView[Any, int]:
        return self.data.items()


def _joined(parts: list[PackedCounts]) -> PackedCounts:
    packed, times = (np.concatenate(column) for column in list(zip(*parts, strict=True))[1:])
    times = times if times.dtype == object or times.sum(dtype=float) < 2**62 else times.astype(object)
    packed, times = packed[order := np.argsort(packed, kind="stable")], times[order]
    firsts = np.flatnonzero(np.concatenate([[True], packed[1:] != packed[:-1]])[: len(packed)])
    return PackedCounts(parts[0].digits, packed[firsts], np.add.reduceat(times, firsts))
