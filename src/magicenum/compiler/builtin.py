"""The problems that are solved, planned and compiled when the package is built."""

from _pickle import loads  # The rest of `pickle` would add a thirtieth to a short command.
from functools import cache
from typing import NamedTuple

from magicenum import _native
from magicenum.compiler.holding import Compiled
from magicenum.compiler.plan import Goal, Plan
from magicenum.model.errors import Impossible
from magicenum.model.families import family_with
from magicenum.model.features import first_unhonoured
from magicenum.model.problem import Problem, line_kinds

BUILT_IN_FAMILIES = ("semimagic", "magic", "pandiagonal", "associative", "ultramagic")
BUILT_IN_ORDERS = (1, 2, 3, 4, 5)


class BuiltIn(NamedTuple):
    plan: Plan | Impossible
    kernel: Compiled | None


def builtin_name(family: str, order: int, goal: Goal = "any") -> str:
    return f"{family}_{order}" if goal == "any" else f"{family}_{order}_{goal}"


def find_builtin(problem: Problem, goal: Goal = "any") -> BuiltIn | None:
    family = family_with(line_kinds(problem))
    if family not in BUILT_IN_FAMILIES or problem.order is None or first_unhonoured(problem, ["other lines"]):
        return None
    return load_builtin(builtin_name(family, problem.order, goal), _native.instruction_set())


@cache
def load_builtin(name: str, target: str) -> BuiltIn | None:
    module = _native.load("loops", target)
    if name not in module.PLANS:
        return None
    return BuiltIn(loads(module.PLANS[name]), module.KERNELS.get(name))
