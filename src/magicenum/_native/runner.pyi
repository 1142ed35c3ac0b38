from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

class Table:
    def __init__(self, levels: Sequence[Any], adds_up: bool = False, lanes: Any = None) -> None: ...

class Values:
    size: int
    masks: bool
    cell_bytes: int
    def __init__(
        self, size: int, pool: Any, allowed: dict[int, frozenset[int]], fixed: Iterable[tuple[int, int]], masks: bool
    ) -> None: ...

class Run:
    found: int
    def __init__(
        self,
        values: Values,
        bounds: Iterable[tuple[int, int, int]],
        stop: array[int],
        deliver: Callable[[bytearray], object] | None = None,
        seed: int = 0,
    ) -> None: ...
    def counters(self, depth: int) -> tuple[list[int], list[int]]: ...
    def compiled(self, kernel: int) -> None: ...
    def interpreted(self, table: Table) -> None: ...
    def extend(
        self, table: Table, known: bytes, parents: bytes, stride: int, keep: int = 1, among: int = 1
    ) -> None: ...
    def descend(
        self, table: Table, guide: Any, thresholds: Sequence[float], credits: Sequence[float], stride: int
    ) -> list[tuple[float, float, float, int, int]]: ...
    def thinned(self, table: Table, halvings: bytes, rounds: int) -> list[int]: ...
