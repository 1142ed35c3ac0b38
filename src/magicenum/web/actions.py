"""What the page can ask for. Each action checks its form, and gives the work to be done. Numbers travel as text."""

import base64
import io
from collections.abc import Callable
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import magicenum as me
from magicenum.web.form import Form
from magicenum.web.jobs import Action

LIMITS = {"solve": 16, "make": 32, "worksheet": 10, "explore": 8, "puzzles": 60, "expression": 1_000}
"""The largest order of each part of the page, the most puzzles on a worksheet, and the longest expression."""

_LARGEST_NUMBER, _MOST_NUMBERS = 10**6, 1_000
_SQUARES_PER_PAGE, _MOST_PAGES = 12, 10_000
_ESTIMATE_SECONDS = 8
_MOST_BARS = 1_000


def read(form: Form) -> Action:
    data = _upload(form)

    def work(**_: Any) -> dict[str, Any]:
        puzzle, *others = me.read_puzzles(data)
        if not 2 <= len(puzzle.cells) <= LIMITS["solve"]:
            raise me.InputError(f"Give a square grid of 2 to {LIMITS['solve']} rows.")
        write = puzzle.notation.write
        grid = [
            [puzzle.formulas.get((r, c), "") if cell is None else write(cell) for c, cell in enumerate(row)]
            for r, row in enumerate(puzzle.cells)
        ]
        common = puzzle.product or puzzle.sum
        fields = {"sum": "" if common is None else write(common), "values": puzzle.values or ""}
        return {"grid": grid, **fields, "multiplies": bool(puzzle.product), "others": len(others)}

    return work


def solve(form: Form) -> Action:
    """While a grid is as it was read, its file comes too, since the remarks there may leave the sum in doubt."""
    grid, family, common = form.grid(LIMITS["solve"]), form.text("family"), form.text("sum")
    data, values = _upload(form) if form.fields.get("file") else None, form.text("values", 1_000)
    options: dict[str, Any] = {"product" if family == "multiplicative" else "sum": common, "values": values}

    def work(**control: Any) -> dict[str, Any]:
        puzzle = me.read_puzzles(data)[0] if data else grid
        solution = me.solve(puzzle, family, blank="none", explain=True, **options, **control)
        assert not isinstance(solution, list)
        steps = [step._asdict() | {"value": str(step.value)} for step in solution.steps]
        verdict, difficulty = solution.verdict, solution.difficulty
        return {"solved": bool(solution), "steps": steps, "verdict": verdict, "difficulty": difficulty}

    return work


def _upload(form: Form) -> io.BytesIO:
    """A paste or a file. As a string it could name a file on this machine."""
    try:
        return io.BytesIO(base64.b64decode(form.text("file", 2**16) or ""))
    except ValueError:
        raise me.InputError("The file must be sent in base 64.") from None


def make(form: Form) -> Action:
    order = form.whole("order", 1, LIMITS["make"])
    options: dict[str, Any] = {name: form.text(name) for name in ("family", "sum", "first", "increment")}
    seed = None if form.text("seed") is None else form.whole("seed", 0, 2**32)
    return lambda **control: {"grid": _as_text(me.make(order, seed=seed, **options, **control))}


def worksheet(form: Form) -> Action:
    order = form.whole("order", 3, LIMITS["worksheet"])
    size = form.whole("number of puzzles", 1, LIMITS["puzzles"])
    least = form.whole("smallest number", -_LARGEST_NUMBER, _LARGEST_NUMBER, default=1)
    greatest = form.whole("largest number", least + order**2 - 1, least + _MOST_NUMBERS - 1, least + order**2 - 1)
    problem = me.Problem(order, values=range(least, greatest + 1))
    options: dict[str, Any] = {name: form.text(name, 200) for name in ("difficulty", "paper", "title")}

    def work(**control: Any) -> dict[str, Any]:
        with TemporaryDirectory() as folder:
            path = Path(folder, "worksheet.pdf")
            puzzles = me.puzzle(problem, size=size, output=path, **options, **control)
            return {"grids": list(map(_as_text, puzzles)), "pdf": base64.b64encode(path.read_bytes()).decode()}

    return work


def count(form: Form) -> Action:
    problem, unique, where = _selection(form)
    by = [text for name in ("table by", "and by") if (text := form.text(name, LIMITS["expression"]))]

    def tabulate(**control: Any) -> dict[str, Any]:
        table = me.count_by(problem, by=by, unique=unique, where=where, **control)
        rows = [
            {"values": list(map(str, key if isinstance(key, tuple) else [key])), "count": str(number)}
            for key, number in islice(table.items(), _MOST_BARS)
        ]
        return {"count": str(sum(table.values())), "table": {"by": by, "rows": rows, "length": len(table)}}

    def work(**control: Any) -> dict[str, Any]:
        try:
            return {"count": str(me.count(problem, unique=unique, where=where, **control))}
        except me.TooLargeError:
            estimate = me.estimate(problem, unique=unique, where=where, seconds=_ESTIMATE_SECONDS, **control)
            return {"estimate": estimate.estimate, "error": estimate.stderr, "doubtful": not estimate.reliable}

    return tabulate if by else work


def browse(form: Form) -> Action:
    problem, unique, where = _selection(form)
    skipped = _SQUARES_PER_PAGE * form.whole("page", 0, _MOST_PAGES, default=0)
    end = skipped + _SQUARES_PER_PAGE

    def work(**control: Any) -> dict[str, Any]:
        options: dict[str, Any] = {"unique": unique, "where": where, **control}
        if problem.order == 4 and (indexed := _in_frenicles_order(problem, options)):
            found = [(f"Frénicle {number}", square) for number, square in indexed[skipped : end + 1]]
        else:
            with closing(me.stream(problem, limit=end + 1, **options)) as squares:
                found = [(f"No. {number:,}", each) for number, each in islice(enumerate(squares, 1), skipped, None)]
        shown = found[:_SQUARES_PER_PAGE]
        grids, captions = [_as_text(square) for _, square in shown], [caption for caption, _ in shown]
        return {"grids": grids, "captions": captions, "more": len(found) > len(shown)}

    return work


def _in_frenicles_order(problem: me.Problem, options: dict[str, Any]) -> list[tuple[int, Any]]:
    """The squares of order 4, each with the number of its standard form; none unless all of them are magic."""
    index = _frenicles_index()
    squares = me.squares(problem, limit=8 * len(index) + 1, **options)  # So many cannot all be magic.
    numbers = [index.get(standard.tobytes(), 0) for standard in me.standard_form(squares)]
    pairs = zip(numbers, squares, strict=True)
    return sorted(pairs, key=lambda pair: (pair[0], pair[1].tolist())) if all(numbers) else []


@cache
def _frenicles_index() -> dict[bytes, int]:
    """He numbered the standard forms in lexicographic order."""
    return {square.tobytes(): number for number, square in enumerate(me.squares(4, unique=True, sort=True), 1)}


def _selection(form: Form) -> tuple[me.Problem, bool, str | None]:
    """The family, whether only standard forms count, and the condition."""
    problem = me.Problem(form.whole("order", 1, LIMITS["explore"]), form.text("family"))
    return problem, bool(form.fields.get("unique")), form.text("condition", LIMITS["expression"])


def _as_text(square: Any) -> list[list[str]]:
    return [["" if cell is None else str(cell) for cell in row] for row in square.tolist()]


ACTIONS: dict[str, tuple[Callable[[Form], Action], float]] = {
    "read": (read, 10),
    "solve": (solve, 60),
    "make": (make, 60),
    "worksheet": (worksheet, 60),
    "count": (count, 300),
    "browse": (browse, 60),
}
"""Each with the seconds that it may take."""
