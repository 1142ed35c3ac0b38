"""Estimates a count by random descents through the loops, unless a trial shows that a rival's error will be less."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from magicenum.control import Control
from magicenum.engines.loops.descents import Estimator, unordered_kernel
from magicenum.engines.loops.kernel import LoopKernel
from magicenum.engines.players import News, Player, Team
from magicenum.engines.weights import Estimated, Precedence, Survey, exactly, summarised
from magicenum.model.errors import TimeLimitError
from magicenum.model.problem import MAX_CELLS

_MOST_CELLS_RACED = 49
"""In larger grids descents seldom beat a rival that has a forecast, so a trial would waste time."""
_TRIAL = 0.06
"""A share of the time."""


def teams(survey: Survey) -> list[Team]:
    def form() -> list[Player] | str:
        if survey.problem.size > MAX_CELLS:
            return f"more than {MAX_CELLS} cells"
        return [Player(lambda *_: _play(survey), alone=True)]

    return [Team("loops", form, Precedence.CHALLENGES)]


def _play(survey: Survey) -> Iterator[News]:
    control, has_rival = survey.control, survey.error_in_a_second < math.inf
    if has_rival and survey.problem.size > _MOST_CELLS_RACED:
        return
    descend = partial(_descend, survey, control.during("planning", unordered_kernel, survey.system))
    trial_seconds = _TRIAL * survey.seconds
    survey.seconds -= trial_seconds
    if has_rival:
        error = math.inf
        with suppress(TimeLimitError):
            trial = descend(-1 - survey.seed, control.without_progress(), trial_seconds)
            error = trial.relative_error * math.sqrt(trial_seconds) if trial.reliable else math.inf
        control.check()
        if error >= survey.error_in_a_second:
            return
    survey.estimate = result = descend(survey.seed, control, survey.seconds)
    yield News(last=not survey.samples or result.is_informative)


def _descend(survey: Survey, kernel: LoopKernel, seed: int, control: Control, seconds: float) -> Estimated:
    estimator = Estimator(kernel, seed, survey.threads, control)
    descents, width = estimator.with_samples(survey.samples) if survey.samples else estimator.for_seconds(seconds)
    if descents and all(descent.exact for descent in descents):
        return exactly(descents[0].squares, width * len(descents))
    with np.errstate(divide="ignore"):
        return summarised(np.log([descent.squares for descent in descents]), width * len(descents))
