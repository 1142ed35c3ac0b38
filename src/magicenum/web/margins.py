"""What shows round a grid as it is typed: each line's sum or product, and whether it is right."""

import math
from collections.abc import Callable
from fractions import Fraction
from statistics import mode
from typing import Any

import magicenum as me
from magicenum.web.actions import LIMITS
from magicenum.web.form import Form

Entries = list[list[str | None]]


def margins(form: Form) -> dict[str, Any]:
    """The lines are the rows, the columns, the main diagonal and the antidiagonal."""
    grid, multiplies = form.grid(LIMITS["make"]), form.text("family") == "multiplicative"
    cells, write, faults = _read(grid)
    n, has_diagonals = len(grid), form.fields.get("diagonals")
    lines = {f"Row {r + 1}": cells[r * n :][:n] for r in range(n)} | {f"Column {c + 1}": cells[c::n] for c in range(n)}
    diagonals = {"Main diagonal": cells[:: n + 1], "Antidiagonal": [cells[(r + 1) * (n - 1)] for r in range(n)]}
    full = [name for name, line in (lines | diagonals if has_diagonals else lines).items() if None not in line]
    lines |= diagonals
    combine, verb = (math.prod, "multiplies to") if multiplies else (sum, "adds up to")
    totals = {name: combine(cell for cell in line if cell is not None) for name, line in lines.items()}
    (stated,), _, _ = _read([[form.text("sum")]])
    wanted = mode(totals[name] for name in full) if stated is None and full else stated
    marks = dict.fromkeys(lines, "open") | {name: "right" if totals[name] == wanted else "wrong" for name in full}
    mark, state = "open", ""
    if faults:
        mark, state = "wrong", next(iter(faults.values()))
    elif wrong := next((name for name in full if marks[name] == "wrong"), None):
        mark, state = "wrong", f"{wrong} {verb} {write(totals[wrong])}, not {write(wanted)}."
    elif None not in cells:
        which = "row, column and diagonal" if has_diagonals else "row and column"
        repeats = ", but a number is repeated" if len(set(cells)) < len(cells) else ""
        mark, state = "right", f"Every {which} {verb} {write(wanted)}{repeats}."
    shown = [
        {
            "name": name,
            "total": write(totals[name]) * ({*line} != {None}),
            "mark": marks[name],
            "full": None not in line,
        }
        for name, line in lines.items()
    ]
    return {"lines": shown, "unread": [cell for cell in faults if cell >= 0], "mark": mark, "state": state}


def _read(grid: Entries) -> tuple[list[Fraction | None], Callable[[Any], str], dict[int, str]]:
    """The cells as `solve` reads them; if it cannot, those that can be read alone, and what is wrong with the rest."""
    texts, faults = [text for row in grid for text in row], {}
    try:
        puzzles = me.read_puzzles(grid, blank="none")
    except me.InputError as error:
        puzzles = []
        for cell, text in enumerate(texts):
            try:
                puzzles += me.read_puzzles([[text]], blank="none")
            except me.InputError as fault:
                faults[cell] = str(fault)
                puzzles += me.read_puzzles([[None]])
        faults = faults or ({-1: str(error)} if len(grid) <= LIMITS["solve"] else {})
    notation = next((each.notation for each in puzzles if each.notation.point), puzzles[0].notation)._replace(minus="−")
    return [cell for each in puzzles for row in each.cells for cell in row], notation.write, faults
