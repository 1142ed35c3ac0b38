"""A whole problem as a model for another solver, which then has just the problem's solutions, each once.

Each format is a module with a function `lines`. What it cannot say, it refuses.
"""

from importlib import import_module

from magicenum.model.errors import InputError
from magicenum.model.features import LINE_RULES, LINEAR, first_unhonoured
from magicenum.model.problem import Problem

_LINEAR_RULES = LINEAR | {"inequalities", "endless"}
MODEL_FORMATS = {"minizinc": _LINEAR_RULES | LINE_RULES, "lp": _LINEAR_RULES, "normaliz": _LINEAR_RULES}
"""With the features that each can say."""


def format_model(problem: Problem, format: str) -> str:
    from magicenum.formats.export.model import Model

    if phrase := first_unhonoured(problem, MODEL_FORMATS[format]):
        raise InputError(f"The {format} format cannot say {phrase}{'; minizinc can' * (format != 'minizinc')}.")
    return "\n".join(import_module(f"{__name__}.{format}").lines(problem, Model(problem, format)))
