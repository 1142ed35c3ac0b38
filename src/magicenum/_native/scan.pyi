import numpy as np
from numpy.typing import NDArray

def copies(text: str, position: int, template: bytes, out: NDArray[np.signedinteger]) -> tuple[int, int]: ...
