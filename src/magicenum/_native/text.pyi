import numpy as np
from numpy.typing import NDArray

def render(
    squares: NDArray[np.signedinteger],
    styles: NDArray[np.uint8],
    affixes: list[tuple[bytes, bytes]],
    width: int,
) -> bytearray: ...
