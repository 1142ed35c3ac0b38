"""Arrays that print as grids, with _ for a blank. In all else they are NumPy's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.text import TextLayout

_GRIDS_SHOWN = 10
_LARGEST_SHOWN = 1_000  # Cells; NumPy abridges from here too.


class Grid(np.ndarray[Any, Any]):
    def __repr__(self) -> str:
        return _grid_text(self) or repr(np.asarray(self))

    def __str__(self) -> str:
        return _grid_text(self) or str(np.asarray(self))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        return np.asarray(array)[()]  # A sum is a number, and not a Grid of no dimensions.


class GridWithBlanks(np.ma.MaskedArray[Any, Any]):
    def __repr__(self) -> str:
        return _grid_text(self) or repr(self.view(np.ma.MaskedArray))

    def __str__(self) -> str:
        return _grid_text(self) or str(self.view(np.ma.MaskedArray))


def _grid_text(array: NDArray[Any]) -> str:
    if array.ndim not in (2, 3) or array.dtype.kind not in "iO" or not array.size:
        return ""
    grids = array.reshape(-1, *array.shape[-2:])
    if grids[0].size > _LARGEST_SHOWN:
        return ""
    text = b"".join(TextLayout("grid", grids.shape[1:], None).render(grids[:_GRIDS_SHOWN], first=True)).decode()
    return f"{text}\n... and {len(grids) - _GRIDS_SHOWN:,} more" if len(grids) > _GRIDS_SHOWN else text[:-1]
