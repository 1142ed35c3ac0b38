"""puzzle: grids that have one completion, and worksheets of them."""

from random import Random
from typing import Any, Unpack

import numpy as np

from magicenum.formats.display import GridWithBlanks
from magicenum.formats.draw import worksheet
from magicenum.formats.files import PathLike, require_writable
from magicenum.model.cells import Shape
from magicenum.model.errors import InputError, text_of, unknown_name
from magicenum.model.numbers import whole_number
from magicenum.model.problem import FamilyLike, Problem, as_problem
from magicenum.school.deductions import DIFFICULTIES, Pupil, difficulty_of
from magicenum.verbs.complete import as_array
from magicenum.verbs.filler.setter import Puzzle, Setter, make_puzzles
from magicenum.verbs.options import SearchOptions, Settings, checked_seed, documents, settings_of

MAX_PUZZLES = 100_000


@documents(SearchOptions)
def puzzle(
    problem: int | Problem,
    family: FamilyLike | None = None,
    *,
    givens: int | None = None,
    difficulty: str | None = None,
    size: int | None = None,
    unique: bool = False,
    seed: int | None = None,
    output: PathLike | None = None,
    paper: str | None = None,
    title: str | None = None,
    **options: Unpack[SearchOptions],
) -> np.ma.MaskedArray[Any, Any]:
    """A grid with masked blanks and exactly one completion, or with `size` an array of so many different ones.

    `givens` is how many cells are shown, and `difficulty` is "easy", "medium" or "hard", by the steps that `solve`
    explains. With neither, cells are blanked for as long as the solver needs no trial and error. `complete`, with the
    same family and values, gives the answer. With `unique`, no answer is a copy, rotation or reflection of another.
    ImpossibleError is raised if there is no square.

    `output` is a .pdf file for a worksheet with its answers, on "a4" or "letter" `paper`, under a `title`. It shows
    each sum, so where the sum can vary, a puzzle of a given `difficulty` may need that to have one answer.
    """
    problem, count = as_problem(problem, family), 1 if size is None else size
    settings = settings_of(options)
    sheet = plan_worksheet(problem, count, output, paper, title)
    made = set_puzzles(problem, givens, difficulty, count, unique, seed, settings, sheet is not None)
    if sheet:
        write_worksheet(sheet, made, settings)
    grids = with_blanks(made, problem.shape)
    return grids[0] if size is None else grids


def set_puzzles(
    problem: Problem,
    givens: int | None,
    difficulty: str | None,
    size: int,
    unique: bool,
    seed: int | None,
    settings: Settings,
    sum_is_shown: bool,
) -> list[Puzzle]:
    if problem.values is None:
        raise InputError("A puzzle needs a list of values, such as 1..50, not 'any'.")
    if (size := _checked_size(size)) > MAX_PUZZLES:
        raise InputError(f"Up to {MAX_PUZZLES:,} puzzles can be made at once, not {size:,}.")
    if difficulty is not None and (difficulty := text_of(difficulty).lower()) not in DIFFICULTIES:
        raise unknown_name("difficulty", difficulty, DIFFICULTIES)
    control, generator = settings.control, Random(checked_seed(seed))
    control.overdue = "Time ran out after {:g} s, before the puzzles were ready."
    with control.phase("setting"):
        setter = Setter(problem, givens, generator, control.without_progress(), unique, difficulty, sum_is_shown)
        return make_puzzles(setter, size, settings)


def plan_worksheet(
    problem: Problem, size: int, output: PathLike | None, paper: str | None, title: str | None
) -> worksheet.Worksheet | None:
    """Its faults are found now, and not once the puzzles are made."""
    if output is None:
        if paper is not None or title is not None:
            raise InputError("The paper and the title are those of a worksheet, which needs an output FILE.pdf.")
        return None
    sheet = worksheet.plan(problem, _checked_size(size), output, paper, title)
    require_writable(output)
    return sheet


def write_worksheet(sheet: worksheet.Worksheet, puzzles: list[Puzzle], settings: Settings) -> None:
    """Each difficulty is that for a pupil who is told the sum."""
    control, pupil = settings.control, Pupil(sheet.problem, settings.control.without_progress())
    with control.phase("printing"):
        grades = (difficulty_of(pupil.solve(*each, sum_is_shown=True), sheet.problem) for each in puzzles)
        marked = zip(puzzles, grades, strict=True)
        exercises = [worksheet.Exercise(*each, pupil.sum_of(each.answer), grade) for each, grade in marked]
        worksheet.write(sheet, exercises, control.check)


def with_blanks(puzzles: list[Puzzle], shape: Shape) -> np.ma.MaskedArray[Any, Any]:
    """Zeros lie under the mask, so that the array does not give the answers away."""
    answers = as_array([each.answer for each in puzzles], shape)
    blank = np.array([[cell not in each.givens for cell in range(len(each.answer))] for each in puzzles])
    blank = blank.reshape(answers.shape)
    return GridWithBlanks(np.where(blank, 0, answers), blank, fill_value=0)


def _checked_size(size: int) -> int:
    return whole_number(size, "The number of puzzles", least=1)
