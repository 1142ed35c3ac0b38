"""Puzzles laid out for printing, with their sums and difficulties, and then their answers from a new page."""

import math
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from magicenum.formats.draw import scene
from magicenum.formats.draw.scene import Label, Page, Panel, Primitive, Strokes
from magicenum.formats.draw.sheet import PRINT_MARGIN, paragraph, plain_text
from magicenum.formats.draw.styles import Ruled, fitted, texts_of
from magicenum.formats.files import PathLike, whole_file
from magicenum.model.cells import cell_label, parse_cell
from magicenum.model.errors import EnvironmentFailure, InputError, quoted, text_of, unknown_name
from magicenum.model.families import FAMILIES, line_kinds_of
from magicenum.model.features import LINEAR, require_honoured
from magicenum.model.lines import diagonals
from magicenum.model.problem import Problem
from magicenum.model.values import format_values

PAPERS = {"a4": scene.A4, "letter": (8.5 * 96, 11.0 * 96)}
MAX_PUZZLES = 1_000
MAX_TITLE = 200
MAX_RULES = 1_200

_GAP, _CAPTION, _HEAD, _FOOT = 30, 26, 18, 16
_SMALLEST_CELL = {"puzzles": 42, "answers": 26}
_LARGEST_CELL = {"puzzles": 96, "answers": 48}
_MEAN_LETTER = 0.56  # The width of a letter in running text, as a share of the font's size.
_GIVEN = "#eef1f4"


class Worksheet(NamedTuple):
    problem: Problem
    path: PathLike
    paper: tuple[float, float]
    title: str
    rules: str


class Exercise(NamedTuple):
    answer: Sequence[int]
    givens: Collection[int]
    sum: int | Fraction | None
    difficulty: str


def is_worksheet(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and str(os.fspath(path)).lower().endswith(".pdf")


def plan(problem: Problem, size: int, path: PathLike, paper: str | None, title: str | None) -> Worksheet:
    if not is_worksheet(path):
        raise InputError(f"A worksheet's name must end in .pdf, and {quoted(path)} does not.")
    if (paper := "a4" if paper is None else text_of(paper).lower()) not in PAPERS:
        raise unknown_name("paper", paper, PAPERS)
    if problem.figure or problem.lines:
        raise InputError(
            "A worksheet shows squares; write a figure's puzzles to a text file, and `draw --figure` that."
        )
    require_honoured(problem, LINEAR | {"power"}, "A worksheet")
    if problem.order is None:
        raise InputError(f"A worksheet shows squares, not the shape {list(problem.shape)}.")
    if size > MAX_PUZZLES:
        raise InputError(f"A worksheet holds up to {MAX_PUZZLES:,} puzzles, not {size:,}.")
    if len(title := "Magic squares" if title is None else plain_text(text_of(title))) > MAX_TITLE:
        raise InputError(f"A worksheet's title may have up to {MAX_TITLE} characters.")
    if len(rules := plain_text(" ".join(_rules(problem)))) > MAX_RULES:
        raise InputError(f"These values and rules take over {MAX_RULES:,} characters to state on a worksheet.")
    if find_spec("matplotlib") is None:
        raise EnvironmentFailure("A worksheet needs Matplotlib; pip install matplotlib.")
    return Worksheet(problem, path, PAPERS[paper], title, rules)


def write(sheet: Worksheet, exercises: Sequence[Exercise], between_pages: Callable[[], None]) -> None:
    from magicenum.formats.draw.plotted import write_pdf

    with whole_file(sheet.path) as file:
        write_pdf(_pages(sheet, exercises, between_pages), file, sheet.paper)


def _rules(problem: Problem) -> Iterator[str]:
    values = problem.values or ()
    if problem.repeats:
        use = "You may use each as often as you like."
    elif len(set(values)) < len(values):
        use = "Use each no more often than it is listed."
    else:
        use = "Each appears once." if len(values) == problem.size else "None appears twice."
    yield f"Complete each square with the numbers {_listed(values)}. {use}"
    families = [FAMILIES[name] for name in problem.families]
    special = [family for family in families if family.name not in ("magic", "semimagic")]
    letter = ", S" * bool(special or problem.equations)
    if diagonals in line_kinds_of(families):
        yield f"Every row, every column and both diagonals must add up to the sum{letter}."
    elif families:
        yield f"Every row and every column must add up to the sum{letter}."
    yield from (f"The square is {family.name}: {family.definition}." for family in special)
    yield from (f"Also, {equation}." for equation in problem.equations)
    if problem.equations:
        yield "The cells are c1, c2 and so on, row by row."
    for name, some in problem.clues.items():
        if len(some) > 1:
            yield f"Cell {cell_label(parse_cell(name, problem.shape), problem.shape)} is one of {_listed(some)}."


def _listed(values: Sequence[int]) -> str:
    return format_values(values).replace("..", " to ").replace(",", ", ").replace("-", "−")


def _pages(sheet: Worksheet, exercises: Sequence[Exercise], between_pages: Callable[[], None]) -> Iterator[Page]:
    (width, height), order = sheet.paper, sheet.problem.order or 1
    for part in ("puzzles", "answers"):
        heading, top = [], float(PRINT_MARGIN)
        for block in _heading(sheet, width - 2 * PRINT_MARGIN, part):
            heading.append((float(PRINT_MARGIN), top, block))
            top += block.height
        room = width - 2 * PRINT_MARGIN, height - PRINT_MARGIN - top - _HEAD - _FOOT
        columns, rows, side = _arrangement(len(exercises), order, room, part)
        step_x, step_y = room[0] / columns, min(room[1] / rows, side + _CAPTION + 2 * _GAP)
        for start in range(0, len(exercises), columns * rows):
            between_pages()
            page = Page(width, height, sheet.title, heading.copy())
            for place, exercise in enumerate(exercises[start : start + columns * rows]):
                row, column = divmod(place, columns)
                x, y = PRINT_MARGIN + (column + 0.5) * step_x - side / 2, top + _HEAD + _CAPTION + row * step_y
                page.panels.append((x, y, _panel(exercise, start + place + 1, order, side, part)))
            yield page


def _arrangement(count: int, order: int, room: tuple[float, float], part: str) -> tuple[int, int, float]:
    """Columns, rows and a grid's side: as few pages as leave room to write, and then grids as large as will fit."""
    options = []
    for columns in range(1, 5):
        for rows in range(1, 7):
            across, down = (room[0] + _GAP) / columns - _GAP, (room[1] + _GAP) / rows - _GAP - _CAPTION
            side = min(across - _GAP / columns, down, order * _LARGEST_CELL[part])
            if side >= max(order * _SMALLEST_CELL[part], 140 if part == "answers" else 190) or columns * rows == 1:
                options.append((math.ceil(count / (columns * rows)), -side, columns * rows, -columns, rows))
    _, side, _, columns, rows = min(options)
    return -columns, rows, -side


def _heading(sheet: Worksheet, width: float, part: str) -> list[Panel]:
    title = sheet.title if part == "puzzles" else ": ".join(filter(None, ["Answers", sheet.title]))
    headline = paragraph(title, width, 26 if len(title) < 70 else 18, "start")
    if part == "answers":
        return [headline]
    blanks: list[Primitive] = []
    for word, start, end in (("Name", 0, 0.58 * width), ("Date", 0.64 * width, width)):
        blanks.append(Label(start, 8, 13, scene.FAINT, word, "start"))
        blanks.append(Strokes(np.array([[(start + 46, 15), (end, 15)]]), 1, scene.RULE))
    return [Panel(width, 40, blanks), headline, paragraph(sheet.rules, width, 14, "start", _MEAN_LETTER)]


def _panel(exercise: Exercise, number: int, order: int, side: float, part: str) -> Panel:
    answer = np.array(exercise.answer, object).reshape(order, order)
    grid = Ruled(answer, texts_of(answer), side / order)
    size, shapes = grid.font_size(0.46), list(grid.rules())
    for cell, ((row, column), text) in enumerate(grid.texts.items()):
        if cell in exercise.givens:
            shapes += [grid.box(row, column, _GIVEN), Label(*grid.centre(row, column), size, scene.INK, text)]
        elif part == "answers":
            shapes.append(Label(*grid.centre(row, column), size, scene.BLUE, text))
    total = "" if exercise.sum is None else f"  Sum: {exercise.sum}".replace("-", "−")
    left, right = f"{number}.{total}", exercise.difficulty if part == "puzzles" else ""
    size = fitted(15 if part == "puzzles" else 12, side, [f"{left} {right}"])
    captions = [Label(0, -14, size, scene.INK, left, "start"), Label(side, -14, 0.85 * size, scene.FAINT, right, "end")]
    return Panel(side, side, [*shapes, *(caption for caption in captions if caption.text)])
