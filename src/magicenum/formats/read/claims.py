"""Holding what remarks and margins state to the grids beside them: an order, a sum, the number of squares."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from magicenum.formats.numerals import written
from magicenum.formats.read.arrays import line_sums
from magicenum.formats.read.rows import Batch, Found, LineError, Remark, counted
from magicenum.model.errors import InputError

_GRIDS_BESIDE = 16


def checked(found: Iterable[Found], orders: bool, sums: bool) -> Iterator[Found]:
    """The same, unless a claim is false. It is about the next grids; or the last, if the first had none above it."""
    waiting: list[Remark] = []
    promise = each = last = None
    count, claims_lead = 0, False
    for each in found:
        if isinstance(each, Batch):
            claims_lead |= bool(waiting) and last is None
            last, count = each.grids, count + len(each.grids)
            _require(waiting, last[:_GRIDS_BESIDE], count)
            for grid, margin in zip(last[:, None], each.sums if sums else (), strict=False):
                _require([margin] if margin else [], grid, None)
            waiting = []
        elif each.squares is not None:
            promise = each
        else:
            claim = Remark(each.line, each.sums if sums else (), each.order if orders else None)
            is_claim = bool(claim.sums or claim.order)
            if is_claim and (last is None or claims_lead or _fault(claim, last[-_GRIDS_BESIDE:], count)):
                waiting.append(claim)
        yield each
    if last is not None:
        _require(waiting, last[-_GRIDS_BESIDE:], count)
    elif each:
        raise InputError("none of its lines is a row of numbers.")
    if promise and promise.squares != count:
        raise LineError(promise.line, f"it promises {counted(promise.squares or 0, 'square')}, but there are {count:,}")


def _require(claims: list[Remark], grids: NDArray[Any], count: int | None) -> None:
    for claim in claims:
        if fault := _fault(claim, grids, count):
            raise LineError(claim.line, fault)


def _fault(claim: Remark, grids: NDArray[Any], count: int | None) -> str | None:
    """A grid whose lines disagree is left for `check` to report. A "total" may be of all the cells, or of squares."""
    if grids.ndim != 3 or grids.shape[1] != grids.shape[2]:
        return None
    if claim.order not in (None, grids.shape[1]):
        return f"the order is given as {claim.order:,}, but the grid has order {grids.shape[1]:,}"
    if not claim.sums or np.ma.is_masked(grids):
        return None
    each_grid = [line_sums(np.asarray(grid)) for grid in grids]
    if any(len(set(sums[:-2])) > 1 for sums in each_grid):
        return None
    true = {total for sums in each_grid for total in sums} | {count, count and each_grid[0][0] * grids.shape[1]}
    wrong = next((total for total in claim.sums if total not in true), None)
    found = written(each_grid[0][0])
    return None if wrong is None else f"the sum is given as {written(wrong)}, but the rows add up to {found}"
