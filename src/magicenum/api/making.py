"""Making one square by a classical method."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from magicenum.api.given import given_grids
from magicenum.construct import auxiliary
from magicenum.construct.auxiliary import Split
from magicenum.construct.catalogue import find_method
from magicenum.construct.choice import choose_method, listed
from magicenum.construct.grids import Random, Square
from magicenum.construct.steps import Walk
from magicenum.model.errors import InputError, warn
from magicenum.model.families import find_families
from magicenum.model.numbers import time_limit, whole_number
from magicenum.progress_bar import Report, reporting


def make(
    order: int,
    method: str | None = None,
    *,
    family: str | Iterable[str] | None = None,
    start: Sequence[int] | None = None,
    step: Sequence[int] | None = None,
    jump: Sequence[int] | None = None,
    abc: Sequence[int] | None = None,
    multiples: ArrayLike | None = None,
    units: ArrayLike | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    progress: bool | Report | None = None,
) -> Square:
    """One magic square, as an (order, order) int64 array.

    Without a `method`, the first is taken that suits the options and gives the `family` (or families);
    with neither, the square is MATLAB's. `magicenum methods` lists them all.

    `start` (row and column, from 1), `step` and `jump` (down and right) set the walk of "step" and "knight";
    a walk that is only semi-magic gives a warning. `abc` is for "lucas". `multiples` and `units` are auxiliary
    rows or squares for "la-hire" and "euler". `seed` varies the choices that a method leaves open.
    `timeout` and `progress` matter only to "genetic".
    """
    request = Request(
        order, method, family, seed, start=start, step=step, jump=jump, abc=abc, multiples=multiples, units=units
    )
    for caution in request.cautions():
        warn(caution)
    return request.make(timeout, progress)


def check_steps(
    order: int,
    method: str = "step",
    *,
    start: Sequence[int] | None = None,
    step: Sequence[int] | None = None,
    jump: Sequence[int] | None = None,
) -> Walk:
    """What a walk of the "step" or "knight" method would give, at any odd order, without making the square.

    The result has `families` (empty if `make` would refuse the walk), `conditions` and a `verdict`.
    """
    order, walker = whole_number(order, "The order", 1), find_method(method)
    if walker.plan is None:
        raise InputError(f"The {walker.name} method has no steps to check; choose step or knight.")
    if not walker.orders.include(order):
        raise InputError(f"No steps give even a semi-magic square of order {order}: the order must be odd.")
    return walker.plan(order, start=start, step=step, jump=jump)


def split(square: ArrayLike) -> Split:
    """The `quotient` and `remainder` squares, such that square = order * quotient + remainder + 1.

    A (k, n, n) array is split square by square.
    """
    grid = _whole_numbers(square, "square")
    if grid.ndim not in (2, 3) or not 0 < grid.shape[-1] == grid.shape[-2]:
        raise InputError(f"Only a square can be split, not an array of shape {grid.shape}.")
    return auxiliary.split(grid)


class Request:
    """The arguments of `make`, checked and matched to a method, so that a caller can comment before it builds."""

    def __init__(
        self, order: int, method: str | None, family: str | Iterable[str] | None, seed: int | None, **options: Any
    ) -> None:
        self.order = whole_number(order, "The order", 1)
        self.random: Random = None if seed is None else np.random.default_rng(whole_number(seed, "The seed", 0))
        self.options = {name: value for name, value in options.items() if value is not None}
        families = find_families(() if family is None else family)
        for each in families:
            each.require_order(self.order)
        wanted = {each.name for each in families}
        self.method = choose_method(self.order, method, wanted, self.options, seeded=seed is not None)
        for name in self.options.keys() & {"multiples", "units"}:
            self.options[name] = _whole_numbers(self.options[name], name)

        self.walk = self.method.plan(self.order, self.random, **self.options) if self.method.plan else None
        if self.walk and not self.walk.families:
            raise InputError(self.walk.verdict)
        if self.walk and self.order > 1 and (missing := wanted - set(self.walk.families)):
            raise InputError(f"This walk's square would be {listed(self.walk.families)}, but not {listed(missing)}.")

    def cautions(self) -> Iterable[str]:
        if self.random and not self.method.seeded:
            yield f"The seed changes nothing, as the {self.method.name} method makes no random choice."
        if self.walk and "magic" not in self.walk.families:
            yield self.walk.verdict

    def make(self, timeout: float | None, progress: bool | Report | None) -> Square:
        timeout = time_limit(timeout)
        with reporting(progress, "Evolving") as report:
            if self.walk:
                return self.method.build(self.walk)
            settings: dict[str, Any] = {"random": self.random} if self.method.seeded else {}
            if self.method.searches:
                settings |= {"timeout": timeout, "report": report}
            return self.method.build(self.order, **settings, **self.options)


def _whole_numbers(given: ArrayLike, name: str) -> Square:
    array = given_grids(given)
    if np.ma.is_masked(array):
        raise InputError(f"The {name} must have no blanks.")
    if array.dtype == object:
        raise InputError(f"The {name} must be whole numbers that fit in 64 bits.")
    return array.astype(np.int64)
