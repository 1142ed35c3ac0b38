"""Prints a Plan as Cython. The templates are in cython/loops; only integers of ours reach them."""

import re
from collections.abc import Mapping
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from magicenum._native.toolchain import cython_folder
from magicenum.algebra.formula import Formula, format_sum
from magicenum.compiler import lane_code
from magicenum.compiler.holding import Style, lane_bits, require_sums_fit
from magicenum.compiler.lane_steps import STATEMENTS
from magicenum.compiler.lanes import PLACE, Lanes, lower_to_lanes
from magicenum.compiler.plan import Plan
from magicenum.model.cells import cell_name


def emit(plans: Mapping[str, Plan], style: Style, own_styles: Mapping[str, Style] | None = None) -> str:
    """A module whose KERNELS maps each name to its plan's Compiled searches."""
    bits = max(lane_bits(plan.pool) for plan in plans.values())
    sources, entries, has_lanes = {}, {}, False
    for name, plan in plans.items():
        require_sums_fit(plan.levels, plan.pool)
        own, prefix = (own_styles or {}).get(name, style), f"{name}_" if len(plans) > 1 else ""
        in_lanes = own.lanes and own.has_masks_for(plan.pool)
        lanes = lower_to_lanes(plan, bits, own.streams, own.counters) if in_lanes else None
        sources[prefix], has_lanes = _kernel(plan, prefix, own, lanes), has_lanes or bool(lanes)
        entries[name] = [prefix, None if lanes and not lanes.streams else prefix]
        if lanes and lanes.exact and own.streams and own.counts:  # Lanes count faster without trails.
            entries[name][0] = counting = f"{prefix}count_"
            sources[counting] = _kernel(plan, counting, own, lower_to_lanes(plan, bits, False, own.counters))
    holes = {"sources": sources.values(), "entries": entries, "wide_masks": style.wide, "lane_bits": bits * has_lanes}
    return _templates().get_template("module.pyx.j2").render(holes) + "\n"


def table_steps() -> str:
    """The source of the table kernel's operations, each of which takes a block of children through one step."""
    holes = {"byte": "read", "before": "before", "allowed": " & allowed", "window": " & window"}
    steps = {name: text.format(number="<int>operation.number", **holes) for name, text in STATEMENTS.items()}
    rows = {name: re.sub(r"\b(unused|candidates|mirror|x|alive)\b", r"\1[v]", text) for name, text in steps.items()}
    return _templates().get_template("steps.pxi.j2").render(steps=rows)


def _kernel(plan: Plan, prefix: str, style: Style, lanes: Lanes | None) -> str:
    use_masks = style.has_masks_for(plan.pool)

    def next_call(depth: int, grid: str, unused: str = "", queues: str = "") -> str:
        if depth == len(plan.levels):
            return f"{prefix}record(search, {grid})"
        arguments = ["search", grid, *([unused] if use_masks else []), *([queues] if lanes else [])]
        return f"{prefix}loop_{cell_name(plan.loops[depth])}({', '.join(arguments)})"

    template = _templates().get_template("kernel.pyx.j2")
    source = template.render(
        plan=plan, prefix=prefix, use_masks=use_masks, counters=style.counters, lanes=lanes, next_call=next_call
    )
    # A bare literal is an int to C, whose product with a cell can overflow, and past 2^31 an object to Cython. Those of
    # up to four digits are safe: a kernel has at most 64 cells, whose values are either up to 64 or of 64 bits.
    return re.sub(r"(#.*)|\b[0-9]{5,}\b", lambda match: match[1] or f"{match[0]}LL", source)


def _base(formula: Formula, x: int = PLACE) -> str:
    """The part of a formula that is known before the loop over x begins."""
    return format_sum(formula.constant, formula.without(x), lambda cell: f"grid.{cell_name(cell)}", " * ")


def _assignment(formula: Formula, x: int, target: str) -> str:
    slope = formula.coefficient(x)
    step = cell_name(x) if abs(slope) == 1 else f"{abs(slope)} * {cell_name(x)}"
    lines = [f"{target} = {target}_base {'+' if slope > 0 else '-'} {step}"]
    if formula.divisor > 1:
        lines += [f"if {target} % {formula.divisor}:", "    continue", f"{target} //= {formula.divisor}"]
    return "\n".join(lines)


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(cython_folder() / "loops")
    environment = Environment(loader=loader, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    environment.globals |= {"PLACE": PLACE, "lane_code": lane_code}
    environment.filters |= {
        "name": cell_name,
        "base": _base,
        "assignment": _assignment,
        "reason": lambda formula: f"  # {formula.reason}" if formula.reason else "",
        "where": lambda formula, x: "where_plus" if formula.coefficient(x) > 0 else "where_minus",
    }
    return environment
