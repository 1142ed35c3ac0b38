"""Chooses the cheapest method for a Part that fits the memory."""

import math
from dataclasses import replace

from magicenum.algebra.elimination import independent
from magicenum.engines.coefficient.listing import listed
from magicenum.engines.coefficient.method import CYCLE, CountingMethod
from magicenum.engines.coefficient.parts import Part
from magicenum.engines.coefficient.sign_plans import sign_methods
from magicenum.engines.coefficient.sweep import MOST_EDGES, SweepMethod
from magicenum.engines.coefficient.sweep_plans import BUILD_BYTES, exact_sweep, line_sweeps, sweeps, with_diagram
from magicenum.model.durations import rough_duration
from magicenum.model.errors import TooLargeError

BASE_BYTES = 150_000_000
"""What the process needs apart from the tables."""
_QUICK_SECONDS = 0.01
_MOST_SETUP_SECONDS = 600
_DETOUR = 20
"""To confirm a count, another kind of method is taken if it is at most so many times slower."""
_LARGEST_TERM = 2**50
_FEW_SLOTS, _FEW_EDGES, _LAST_EDGES = 16, 20_000, 3_000_000
_RIVAL_MARGIN = 3
"""A sweep can prove so many times quicker than its forecast."""


def plan(
    part: Part, memory: int, route: int = 0, rival_seconds: float = math.inf, short_cuts: bool = True
) -> CountingMethod:
    """It raises TooLargeError if nothing fits. A method that is far slower than the rival is only a forecast.

    Some checkpoints were planned without the `short_cuts` of sweeps, and can be continued only so.
    """
    largest = max(abs(value) for slot in part.slots for value in slot.values)
    if any(largest * sum(map(abs, row)) >= _LARGEST_TERM for row in part.rows):
        raise TooLargeError("The coefficient engine takes equations whose sums are below 2^50, and these are not.")
    memory -= BASE_BYTES
    methods: list[CountingMethod] = [*listed(part, route)]
    if not route and methods and methods[0].cost.seconds < _QUICK_SECONDS:
        return methods[0]
    is_small = max(len(part.slots), len(part.stock)) <= _FEW_SLOTS
    if not route and is_small and (small := exact_sweep(part, _FEW_EDGES, short_cuts)):
        return small
    methods += candidates(part, memory, route, short_cuts)
    worthwhile, most_edges = _RIVAL_MARGIN * rival_seconds, min(MOST_EDGES, memory // BUILD_BYTES)
    if short_cuts:
        methods += line_sweeps(part, route, min([worthwhile, *map(_price, methods)]), most_edges)
    methods.sort(key=_price)
    if route:
        usual = plan(part, memory + BASE_BYTES)
        affordable = _DETOUR * max(1.0, usual.cost.total_seconds)
        methods.sort(key=lambda method: _outline(method) == _outline(usual) or _price(method) > affordable)
    for method in methods:
        if ready := _if_it_fits(method, memory, method.cost.total_seconds < worthwhile, short_cuts):
            return ready
    # Where most equations follow from the others, a diagram is far smaller than its forecast.
    if rival_seconds > _LAST_EDGES * 1e-6 and (last := exact_sweep(part, min(most_edges, _LAST_EDGES))):
        return replace(last, route=route) if route else last
    if not methods:
        duration = rough_duration(_plain_seconds(part))
        raise TooLargeError(
            f"The coefficient engine finds no structure here, and would need about {duration} of CPU time."
        )
    cost = methods[0].cost
    raise out_of_reach(cost.total_seconds, cost.least_bytes + BASE_BYTES, memory + BASE_BYTES)


def out_of_reach(seconds: float, size: int, memory: int) -> TooLargeError:
    forecast = f"about {rough_duration(seconds)} of CPU time and {size / 1e9:.2g} GB"
    reason = f"where --memory allows {memory / 1e9:g} GB" if size > memory else "in steps too large for it to take"
    return TooLargeError(f"The coefficient engine would need {forecast}, {reason}.")


def candidates(part: Part, memory: int, route: int, short_cuts: bool = True) -> list[CountingMethod]:
    return [*sweeps(part, route, short_cuts), *sign_methods(part, route, memory)]


def _plain_seconds(part: Part) -> float:
    """With a sign for each value and a frequency for each equation."""
    moduli = (max(part.misses(equation)) + 1 for equation in independent(part.rows))
    return CYCLE * min(math.prod(moduli) << len(part.stock) // (1 + part.has_pairs), 10**300)


def _outline(method: CountingMethod) -> object:
    return type(method), method.frequencies.equations


def _price(method: CountingMethod) -> float:
    """Rounded, so that machines agree."""
    return float(f"{method.cost.total_seconds:.6g}")


def _if_it_fits(method: CountingMethod, memory: int, may_win: bool, short_cuts: bool) -> CountingMethod | None:
    if not method.frequencies.is_within_limits:
        return None
    if isinstance(method, SweepMethod) and may_win and method.order != "lines":
        # A sweep's forecast is rough, so its diagram is tried unless it is far too large.
        is_near = method.cost.least_bytes < 3 * memory
        if not is_near or not (built := with_diagram(method, min(MOST_EDGES, memory // BUILD_BYTES), short_cuts)):
            return None
        method = built
    return method if method.cost.least_bytes <= memory and method.cost.setup_seconds <= _MOST_SETUP_SECONDS else None
