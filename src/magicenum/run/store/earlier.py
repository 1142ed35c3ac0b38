"""All that is known of earlier releases' records: how their fields differ, and which of their results may be wrong."""

import ast
import math
from collections import Counter
from itertools import chain
from typing import Any

from magicenum.model.equations import Equation
from magicenum.model.errors import Impossible, InputError
from magicenum.model.problem import Problem, has_sum, has_whole_sum, is_plain

UNNAMED = "0.2.0 or earlier"
"""Versions 1 and 2 name no release. Nor does the version tell, as 0.2.0 wrote both, and resumed the work of 0.1.0."""


def upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """A well-formed record of any version, with the fields of the latest."""
    if "release" in record:
        return record
    record = record | {"release": UNNAMED}
    if record["task"].get("format") == "npy":
        largest = max((max(~min(run), max(run)) for run in record["problem"]["values"] if run), default=0)
        record["dtype"] = f"<i{next((size for size in (1, 2, 4) if largest.bit_length() < 8 * size), 8)}"  # The least.
    # Version 1 had one mark, which in a sort at the end was that of the unsorted squares.
    sorts_at_the_end = record["task"].get("sort") and record["cut"].get("goal", "any") == "any"
    if record["version"] == 1 and sorts_at_the_end and record["finished"] and not record["complete"]:
        record |= {"unsorted": record["written"], "written": None}
    return record


def first_release(record: dict[str, Any]) -> str:
    """The earliest release whose results the record includes."""
    return str(record.get("begun_by", record["release"]))


def known_fault(record: dict[str, Any]) -> str | None:
    """What could have made the record's results wrong, if anything, as a clause about the release that began it."""
    if first_release(record) != UNNAMED:
        return None
    problem, task, algorithm = problem_of(record), record["task"], record["cut"]["algorithm"]
    values = problem.values or ()
    if "bordered" in problem.families and len(set(values)) < len(values):
        return "took too many squares for bordered where a value was listed twice"
    if algorithm == "none" and has_sum(problem) and not has_whole_sum(problem):
        return "could overlook solutions whose S is a fraction"
    if algorithm == "loops" and _may_overflow(problem):
        return "could overflow on equations with large numbers"
    if algorithm == "loops" and _may_look_ahead_through_a_divisor(problem):
        return "could miss squares where an equation has coefficients of different sizes"
    if algorithm == "coefficient" and task["unique"] and task.get("by") == "S" and not has_whole_sum(problem):
        return "could miscount by an S that rotations change"
    if algorithm == "coefficient" and _found_only_zeros(record):
        return "counted 0 by coefficients if it was built with -ffast-math"
    return None


def problem_of(record: dict[str, Any]) -> Problem:
    """The Problem that a record describes."""

    def values_of(runs: list[list[int]]) -> "chain[int]":
        return chain.from_iterable(range(first, last + 1) for first, last in runs)

    fields = record["problem"]
    try:
        grid = {name: ast.literal_eval(fields[name]) for name in ("figure", "lines") if name in fields}
        return Problem(
            **({"figure": grid["figure"]} if "figure" in grid else grid | {"shape": fields["shape"]}),
            family=fields["families"],
            values=values_of(fields["values"]),
            clues={cell: values_of(runs) for cell, runs in fields["clues"].items()},
            **{name: fields[name] for name in ("repeats", "sum", "equations")},
        )
    except (KeyError, TypeError, ValueError, SyntaxError):
        raise InputError("A record is damaged: what it describes is not a problem.") from None


def _may_overflow(problem: Problem) -> bool:
    """Whether solving the user's equations could bring numbers near the 32 bits that compiled loops added in."""
    rules = [Equation(*rule[:4]) for rule in problem._comparisons] + list(problem._equations)
    scale = math.prod(sum(abs(size) for _, size in rule.terms) + abs(rule.sum_coefficient) or 1 for rule in rules)
    largest = scale * max(map(abs, problem.values or [0]))
    return any(largest + abs(rule.constant) >= 2**22 for rule in rules)


def _may_look_ahead_through_a_divisor(problem: Problem) -> bool:
    """In 0.1.0 that took an equation with two coefficients of one size, and a third that is no multiple of it."""
    if is_plain(problem) or problem.figure or problem.lines or problem._comparisons:
        return False  # The first has no such equation, and 0.1.0 did not take the others.
    from magicenum.algebra.system import linear_system

    if isinstance(system := linear_system(problem), Impossible):
        return False
    sizes = (Counter(abs(size) for _, size in equation.terms) for equation in system.equations)
    return any(size > math.gcd(*counted) and times > 1 for counted in sizes for size, times in counted.items())


def _found_only_zeros(record: dict[str, Any]) -> bool:
    """Only shard 0 is sure to have pieces."""
    has_worked = record["shard"][0] == 0 and (record.get("complete", True) or record["finished"])
    return bool(has_worked) and not record.get("count") and not any(record.get("residues", {}).values())
