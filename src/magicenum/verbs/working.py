"""The constructions in words: the list of methods, and how one square was made."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from magicenum.construct.auxiliary import split
from magicenum.construct.catalogue import METHODS
from magicenum.construct.construction import Construction
from magicenum.construct.grids import SquareArray
from magicenum.construct.lucas import FORMULAS, NORMAL_ABC
from magicenum.construct.progression import UnevenSum
from magicenum.construct.steps import Walk
from magicenum.formats.tables import format_table
from magicenum.formats.text import TextLayout


def describe_methods() -> list[dict[str, Any]]:
    fields = ("name", "idea", "orders", "largest_order", "guarantees", "seed")
    rows = (
        (each.name, each.idea, each.orders.text, each.orders.largest, each.promise, "random" in each.keywords)
        for each in METHODS.values()
    )
    return [dict(zip(fields, row, strict=True)) for row in rows]


def working(construction: Construction, square: SquareArray) -> Iterator[str]:
    """The method's idea, and its step conditions, formulas or auxiliary squares."""
    method, values, n = construction.method, construction.values, construction.order
    if isinstance(values, UnevenSum):
        yield "No consecutive whole numbers have this sum, so the square was solved for."
        return
    yield f"{method.name}: {method.idea}" if method else f"The {construction.thing} was searched for."
    if construction.walk:
        yield conditions_text(construction.walk)
    elif method and "abc" in method.keywords:
        yield format_table(FORMULAS[0], FORMULAS[1:], "<<<")
        yield "with a = {}, b = {}, c = {}".format(*construction.options.get("abc", NORMAL_ABC))
    elif method and "units" in method.keywords:
        if values:
            square = ((square.astype(object) - values.first) / values.increment + 1).astype(np.int64)
        quotient, remainder = split(square)
        parts = {f"Q, in {n}Q + R + 1": quotient, "R": remainder}
        if method.name == "la-hire":
            parts = {"multiples": n * quotient, "units": remainder + 1}
        for title, part in parts.items():
            grid = b"".join(TextLayout("grid", part.shape, None).render(part[None], first=True))
            yield f"\n{title}:\n{grid.decode().rstrip()}"
    if values:
        write = values.notation.write
        yield f"\nEach value v then becomes {write(values.first)} + {write(values.increment)} × (v − 1)."


def conditions_text(walk: Walk) -> str:
    rows = [(each.needed_for, each.quantity, each.value, "yes" if each.holds else "no") for each in walk.conditions]
    table = format_table(("needed for", "step H,K, break L,M", "value", f"coprime to {walk.order}"), rows, "<<><")
    return f"{table}\n{walk.verdict}"
