"""What an engine is asked for a whole sequence of counts, and what it hands back."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from magicenum.algebra.generating import GeneratingFunction
from magicenum.control import Control
from magicenum.model.cells import Permutation
from magicenum.model.problem import Problem

Over = Literal["sum", "largest"]


class Question(NamedTuple):
    """For each n, how many squares have the sum n, or have no value above n?"""

    problem: Problem
    over: Over
    run: Callable[[Any], int]
    """It counts the squares of a Search."""
    control: Control
    memory: int
    threads: int = 1
    isometries: Sequence[Permutation] = ()
    """With `unique`, those that merge squares."""
    has_every_motion: bool = False
    """Whether they are all of the figure's. If not, more may preserve the problem at some n, and those do not count."""
    rival_seconds: float | None = math.inf
    """What the terms would take without a formula. With None, the search for one has no limit."""


class Derivation(NamedTuple):
    """A way to a formula, which has been planned. It can be pickled."""

    seconds: float
    derive: Callable[[Question], GeneratingFunction]
    """It gives the counts times the number of isometries, so that a term is right even if they preserve no other."""
    terms_used: range = range(0)
    """The n whose counts go into it. They are no check on it."""
