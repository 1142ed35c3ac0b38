"""When the series engine is used."""

from magicenum.model.errors import InputError
from magicenum.model.problem import Problem, highest_power
from magicenum.search.engine import Engine


def series_engine(problem: Problem, required: bool) -> Engine | None:
    """The series engine if the user asked for it, if it is the only one that will do, or if it is the faster."""
    if required or highest_power(problem) > 1:
        raise InputError("The series engine is not part of this build.")
    return None
