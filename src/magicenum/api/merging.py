"""merge."""

import os
from collections.abc import Iterable
from fractions import Fraction

from magicenum.api.counting import in_order
from magicenum.formats.files import PathLike
from magicenum.model.errors import InputError, quoted
from magicenum.store.merge import merge_files as merge_files


def merge(paths: PathLike | Iterable[PathLike]) -> int | dict[int | Fraction, int]:
    """The total of shards' records or of their finished checkpoints; {value: count} if they counted by a cell.

    It raises InputError, naming them, if any is missing, doubled, from another problem or cut differently.
    """
    listed = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    for path in listed:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"merge takes the paths of files, not {quoted(path)}.")
    merged = merge_files(listed)
    return sum(merged.counts.values()) if merged.by is None else in_order(merged.counts)
