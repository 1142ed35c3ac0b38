from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

def list_sets(
    levels: Sequence[Any], value_of: list[int], bit_of: NDArray[Any], least: int, most_classes: int, out: NDArray[Any]
) -> int: ...
