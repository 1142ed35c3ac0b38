"""Frénicle's numbers and Dudeney's types, for the normal magic squares of order 4."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DUDENEY_DIAGRAMS = {  # Equal letters are complements, in some rotation or reflection.
    "I": "abcd efgh cdab ghef",
    "II": "abcd badc efgh fehg",
    "III": "abcd efgh hgfe dcba",
    "IV": "abcd abcd efgh efgh",
    "V": "abcd efgh abcd efgh",
    "VI": "abcd efgh efgh abcd",
    "VII": "abcd ebcf eghf aghd",
    "VIII": "abcd efgh afgd ebch",
    "IX": "abcd aefd gefh gbch",
    "X": "abcd efgh ebch afgd",
    "XI": "abcd adcb efgh ehgf",
    "XII": "abcd efgh abdc efhg",
}


class Catalogue:
    """Made from the eight images of each standard form in lexicographic order, which a search supplies."""

    def __init__(self, images: NDArray[Any]) -> None:
        every_image = images.reshape(-1, 8, 16)
        keys = _keys(every_image)
        places = keys.argsort()
        self._keys, self._numbers = keys[places], places // 8 + 1
        self.types = np.zeros(len(images) + 1, "U4")
        """Dudeney's type for each Frénicle number, and none for 0."""
        for name, diagram in DUDENEY_DIAGRAMS.items():
            pairs = np.argsort(list(diagram.replace(" ", ""))).reshape(8, 2)
            fits = (every_image[:, :, pairs].sum(axis=3) == 17).all(axis=2).any(axis=1)
            self.types[1:][fits] = name

    def numbers(self, squares: NDArray[Any]) -> NDArray[np.intp]:
        return self._numbers[self._keys.searchsorted(_keys(squares))]


def _keys(squares: NDArray[Any]) -> NDArray[np.uint64]:
    """A square in one word, at four bits a value."""
    halves = squares.astype(np.uint8, order="C").reshape(-1, 16).view(np.uint64)
    keys: NDArray[np.uint64] = halves[:, 0] + (halves[:, 1] << np.uint64(4))
    return keys
