"""Counts that have to look at the squares: by the value of a cell or of S, or `unique` with repeated values."""

from collections import Counter
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from magicenum.control import Stop
from magicenum.engines.images import Expander
from magicenum.model.errors import InputError
from magicenum.search.engine import Piece
from magicenum.search.job import Job

if TYPE_CHECKING:
    from magicenum.search.counting import Key, PieceCounter, Tally


def looking_counter(job: Job, unique: bool, by: int | None) -> "PieceCounter":
    by_sum = by == job.problem.size
    if by_sum and job.magic_sum is None:
        raise InputError("No equation of this problem has the sum S, so squares cannot be counted by it.")
    # The images of a square need not be made when it is known which values they would show.
    if not unique and by is not None and (not by_sum or job.problem.families):
        group, cells = job.group._replace(chain=()), [by] if by_sum else sorted(job.group.orbit(by))
        weight = job.group.order // len(cells)
    else:
        group, cells, weight = job.group, [by], 1  # type: ignore[list-item]
    expander = Expander(group, job.pool, unique)

    def count_piece(piece: Piece, stop: Stop) -> "Tally":
        seen: Counter[int | None] = Counter()

        def look(representatives: NDArray[Any]) -> None:
            for squares in expander.expand(representatives, piece.mirrored):
                if stop.is_set():
                    return
                seen.update({None: len(squares)} if by is None else _frequencies(_column(job, squares, cells)))

        job.engine.search(piece, stop, look)
        return {_key(job, by_sum, value): times * weight for value, times in seen.items()}

    return count_piece


def _column(job: Job, squares: NDArray[Any], cells: list[int]) -> NDArray[Any]:
    if cells != [job.problem.size]:
        return squares[:, cells].ravel()
    assert job.magic_sum
    terms = job.magic_sum.terms
    fits = job.pool.highest * sum(abs(coefficient) for _, coefficient in terms) < 2**63
    coefficients = np.array([coefficient for _, coefficient in terms], np.int64 if fits else object)
    return np.asarray(squares[:, [cell for cell, _ in terms]] @ coefficients)


def _frequencies(values: NDArray[Any]) -> dict[int | None, int]:
    if values.dtype == np.int8:
        return {value: times for value, times in enumerate(np.bincount(values).tolist()) if times}
    distinct, times = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), times.tolist(), strict=True))


def _key(job: Job, by_sum: bool, value: int | None) -> "Key":
    if value is None:
        return None
    if not by_sum:
        return job.pool.to_user(value)
    assert job.magic_sum
    magic_sum = Fraction(job.magic_sum.constant + value, job.magic_sum.divisor)
    return int(magic_sum) if magic_sum.denominator == 1 else magic_sum
