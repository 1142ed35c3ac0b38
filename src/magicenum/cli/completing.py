"""What `complete` says and writes. Methods that return a number return the exit status."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from magicenum.cli.output import is_quiet, notice, print_json
from magicenum.formats.exact import no_square, write_exact
from magicenum.formats.files import fills_a_disk, is_standard_stream
from magicenum.formats.write import write_squares
from magicenum.model.errors import Impossible, InputError
from magicenum.model.problem import Problem, has_magic_rows, has_normal_values, require_searchable
from magicenum.verbs.complete import Reply, as_array, completions, run_complete, why_not_normal
from magicenum.verbs.filler.search import EXHAUSTED, Completion
from magicenum.verbs.options import Settings
from magicenum.verbs.requests import request_for

if TYPE_CHECKING:
    from magicenum.verbs.formulas import SolvedEquations

DONE, NO_COMPLETION = 0, 1


@dataclass(eq=False, repr=False)
class Presenter:
    none_listed: bool
    sort: bool
    where: str | None
    format: str
    output: str | None
    as_json: bool
    settings: Settings
    problem: Problem = field(init=False)
    """The one in hand."""
    unwritten: list[Any] = field(default_factory=list)

    @property
    def default_values(self) -> bool:
        """Whether neither the user nor the puzzle chose other values."""
        return self.none_listed and (has_normal_values(self.problem) or not has_magic_rows(self.problem))

    def each(self, problems: Sequence[Problem], job: Callable[[], int]) -> int:
        """Do the job for every problem. Notes on several are numbered, and their completions are written together."""
        status = DONE
        for number, self.problem in enumerate(problems, 1):
            self.label = f"Puzzle {number:,}: " if problems[1:] else ""
            try:
                status = max(status, job())
            except InputError as error:
                raise InputError(f"{self.label}{error}") from None
        self._write()
        return status

    def one(self, seed: int | None, reply: Reply | None = None) -> int:
        outcome, why_widened = reply or self._reply(seed)
        if isinstance(outcome, Impossible):
            if self.as_json:
                print_json({"square": None, "reason": outcome.reason})
            elif self.label:
                self.unwritten.append(no_square(self.problem.shape))
            return self._none(outcome, why_widened)
        if not isinstance(outcome, Completion):
            return self._infinitely_many(outcome, why_widened)
        squares = as_array([outcome.square], self.problem.shape)
        if self.as_json:
            print_json({"square": squares[0].tolist(), "only": outcome.only})
        else:
            self.unwritten.append(squares[0])
            if not self.label:
                self._write()
        self._mention_widening(why_widened)
        if outcome.only is not None:
            others = "There are other completions; --all lists them and --count counts them."
            self._note("This is the only completion." if outcome.only else others)
        return DONE

    def every(self, unique: bool, engine: str, limit: int | None) -> int:
        if reply := self._over_integers():
            return self.one(None, reply)
        problem, settings = require_searchable(self.problem), self.settings
        if not (to_file := fills_a_disk(self.output)):
            settings.control.progress = False  # A bar would be drawn among the squares.
        request = request_for(problem, "stream", settings, unique, engine, self.where, limit=limit)
        if isinstance(batches := completions(request, self.sort, settings, to_file), Impossible):
            return self._none(batches)
        width = max(len(str(value)) for value in problem.values or ())
        with closing(batches):
            if (first := next(batches, None)) is None:
                return self._none(EXHAUSTED)
            write_squares(chain([first], batches), problem.shape, self.output, self.format, width=width)
        return DONE

    def count(self, unique: bool, engine: str) -> int:
        from magicenum.verbs.count import run_count

        if reply := self._over_integers():
            outcome, why_widened = reply
            if not isinstance(outcome, Completion | Impossible):
                return self._infinitely_many(outcome, why_widened)
            total, obstacle = (0, outcome) if isinstance(outcome, Impossible) else (1, None)
            self._mention_widening(why_widened if total else None)
        else:
            request = request_for(require_searchable(self.problem), "count", self.settings, unique, engine, self.where)
            counted = run_count(request, False, self.settings)
            total, obstacle = counted.total, counted.obstacle
        if self.as_json:
            print_json({"count": total, "unique": unique, "seconds": round(self.settings.control.elapsed, 6)})
        else:
            click.echo(total)
        if obstacle:
            self._note(f"There are none, because {obstacle.reason}.")
        return DONE

    def _write(self) -> None:
        write_exact(self.unwritten, self.output, self.format)
        self.unwritten = []

    def _reply(self, seed: int | None) -> Reply:
        compare = self.as_json or not is_quiet()
        return run_complete(self.problem, self.default_values, self.settings, self.where, seed, self.sort, compare)

    def _over_integers(self) -> Reply | None:
        """The reply, if it comes from algebra and not from a search through a list of values."""
        if not (self.problem.values or self.problem.endless):
            return self._reply(None)
        may_widen = self.default_values and (self.problem.sum == "unknown" or why_not_normal(self.problem))
        return reply if may_widen and (reply := self._reply(None)).why_widened else None

    def _none(self, obstacle: Impossible, why_widened: str | None = None) -> int:
        start, advice = "No completion", "; `solve` tries other numbers" * has_magic_rows(self.problem)
        if why_widened:
            start += f": {why_widened}, and any other integers fail too"
            advice = "; `solve` also tries repeats and fractions"
        elif advice and self.default_values and "--values" not in obstacle.reason:
            start += f" with 1..{self.problem.size}"
            advice = "; for other numbers, use `solve`, or add --values SPEC or --values any"
        self._say(f"{start}, because {obstacle.reason}{advice}.")
        return NO_COMPLETION

    def _infinitely_many(self, formulas: SolvedEquations, why_widened: str | None) -> int:
        if why_widened:
            raise InputError(
                f"As {why_widened}, say which values are meant with --values (such as --values 1..100); "
                "--values any shows the formulas of the infinitely many completions in integers."
            )
        if not is_standard_stream(self.output):
            raise InputError("There are infinitely many completions; list the --values, or leave out -o for formulas.")
        self._write()  # The answers stay in the puzzles' order.
        free = [formulas.name(unknown) for unknown in formulas.free]
        forced = {formulas.name(each.cell): formulas.right_side(each) for each in formulas.forced}
        fractions = any(each.divisor > 1 for each in formulas.forced)
        wanted = ["whole"] * fractions + ["all different"] * (not self.problem.repeats)
        condition = f" that make the cells {' and '.join(wanted)}" if wanted else ""
        self._say(f"There are infinitely many completions: the free unknowns may be any integers{condition}.")
        if self.as_json:
            print_json({"free": free, "forced": forced})
        else:
            click.echo("\n".join([f"free: {' '.join(free)}", *(f"{name} = {text}" for name, text in forced.items())]))
        return DONE

    def _mention_widening(self, why_widened: str | None) -> None:
        if why_widened:
            self._note(f"As {why_widened}, any integers were allowed; choose others with --values.")

    def _note(self, sentence: str) -> None:
        if not is_quiet():
            self._say(sentence)

    def _say(self, sentence: str) -> None:
        notice(self.label + sentence)
