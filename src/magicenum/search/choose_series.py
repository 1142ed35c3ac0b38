"""When the series engine is used."""

from magicenum.model.problem import Problem, highest_power
from magicenum.search.engine import Engine

FASTER_ORDER = 5
"""Below it the loops take milliseconds. Above it no search ends, and only the loops can sort a stream."""


def series_engine(problem: Problem, required: bool) -> Engine | None:
    """The series engine if the user asked for it, if it is the only one that will do, or if it is the faster."""
    required = required or highest_power(problem) > 1
    if not required and problem.order != FASTER_ORDER:
        return None
    from magicenum.engines.series.engine import SeriesEngine, refusal

    return SeriesEngine(problem) if required or refusal(problem) is None else None
