"""What an engine is asked for, and what it hands back.

An engine turns a Request into a Search: a tree of named pieces, any of which can be searched by itself or cut into
its parts. Threads, executors, checkpoints and progress are all built on that, in `run/`.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from magicenum import _native
from magicenum._native.targets import TARGETS
from magicenum.algebra.formula import Formula
from magicenum.algebra.group import Group
from magicenum.control import Control, Stop
from magicenum.model.errors import Impossible, MagicEnumError
from magicenum.model.problem import Problem
from magicenum.model.trees import SUM, TRUE, Linear

if TYPE_CHECKING:
    from fractions import Fraction

    from numpy.typing import NDArray

    from magicenum.algebra.residues import Recipe
    from magicenum.engines.players import Board, Team
    from magicenum.engines.questions import Derivation, Question
    from magicenum.engines.sifting import Sieve
    from magicenum.model.expressions.parser import Expression

    Deliver = Callable[[NDArray[Any]], object]

Name = tuple[int, ...]
"""A piece of a search. Its parts have its name and one more number, which is never negative; the whole is ()."""

Key: TypeAlias = "int | Fraction | tuple[int | Fraction, ...]"
Counts = Mapping["Key | None", int]
"""The number of squares for each value of the expressions that they are counted by; a plain count's one key is None."""

Cut = dict[str, Any]
"""What gives the names their meaning, as JSON. Its "algorithm" says which engines can read it."""

USUAL_MEMORY = 2 * 10**9


class Request(NamedTuple):
    problem: Problem
    verb: Literal["count", "sample", "stream", "sort"] = "count"
    """To "sort" is to stream in blocks that are in lexicographic order among themselves."""
    unique: bool = False
    by: tuple[Expression, ...] | None = None
    limit: int | None = None
    """How many squares will be wanted, if not all."""
    engine: str = "auto"
    shard: tuple[int, int] = (0, 1)
    cut: Cut | None = None
    """The cut to repeat, from a checkpoint."""
    memory: int = USUAL_MEMORY
    """The bytes that a process may use, for an engine that has tables."""
    rival_seconds: float = math.inf
    """The best offer so far. An engine need not plan with care what cannot beat it."""
    where: Expression | None = None
    up_to: tuple[str, ...] = ()
    """`run/narrowing.py` turns these, and what it can of `where`, into rules before any engine looks."""
    may_use_formula: bool = True
    """Not for a term that a formula is made from, or checked against."""

    @property
    def linear_key(self) -> Linear | None:
        """What it counts by, if that is S, or one linear form in the cells."""
        form = self.by[0].tree if self.by and not self.by[1:] else None
        return form if isinstance(form, Linear) and (form == SUM or not form.sum_coefficient) else None

    @property
    def instruction_set(self) -> str:
        """The one to forecast for. Shards take no account of the CPU, so that every machine makes the same choice."""
        return "avx2" if self.shard[1] > 1 else _native.instruction_set()

    @property
    def slowness(self) -> float:
        """The usual time of that instruction set's kernels, in that of the fastest."""
        return TARGETS[self.instruction_set].slowness / TARGETS["avx512"].slowness


@dataclass(eq=False, repr=False)  # Every start would wait for them to be generated.
class Search(ABC):
    """One shard's part of a problem. The fields are pickled for executors, so kernels go in cached properties."""

    request: Request
    group: Group
    seconds: float
    """The predicted CPU time."""

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def setup_seconds(self) -> float:
        """The predicted time of `load`."""
        return 0.0

    @property
    def is_brief(self) -> bool:
        """Whether it is sure to end before a thread could start."""
        return False

    @property
    def memory(self) -> int | None:
        """The predicted bytes of a process with one thread, if it has tables."""
        return None

    @property
    def recipe(self) -> Recipe | None:
        """If the pieces give residues in place of counts, what turns their sums into counts. The cut has it too."""
        return None

    @property
    def is_shared(self) -> bool:
        """Whether other shards have any of the pieces."""
        return self.request.shard[1] > 1

    @property
    @abstractmethod
    def cut(self) -> Cut: ...

    @abstractmethod
    def parts(self, name: Name) -> Sequence[Name]:
        """Those of a piece's parts that the shard has a share of, in ascending order."""

    @abstractmethod
    def is_piece(self, name: Name) -> bool:
        """Whether all of it is this shard's, and it is predicted to be short enough to search in one go."""

    @abstractmethod
    def can_split(self, name: Name) -> bool: ...

    def load(self, control: Control) -> None:  # noqa: B027
        """Get ready to search pieces in this process."""

    @abstractmethod
    def counter(self) -> Callable[[Name, Stop], Counts]:
        """A function that counts a piece's squares, as the request wants them counted.

        Threads call it at the same time. It releases the GIL, and returns within milliseconds of its Stop.
        """


@dataclass(eq=False, repr=False)
class Listing(Search):
    """A search that visits one representative of each orbit of its group. So it can stream and sample too."""

    magic_sum: Formula | None
    squares: int
    """A rough forecast, images included; 0 also stands for "too rare to sample"."""
    finds_in_order = False
    """In a sort, whether a piece's squares are just those to be streamed, and in order."""

    @property
    def block_length(self) -> int:
        """In a sort, the names of this length are in the order of their squares."""
        return 0

    @abstractmethod
    def find(self, name: Name, stop: Stop, deliver: Deliver | None = None) -> int:
        """Return how many representatives the piece has.

        With `deliver` it also hands them over, always in the same order, as new (k, cells) arrays of the pool's
        own values, some thousands at a time unless they are sorted. If they are rare it does not wait to fill one.
        """

    def is_mirrored(self, name: Name) -> bool:
        """Whether each of the piece's squares also stands for its complement, which no piece finds."""
        return False

    def pair_of(self, name: Name) -> int:
        """The sum of a value and its complement if the piece is mirrored, and otherwise 0."""
        from magicenum.algebra.pool import pool_of

        return 1 + pool_of(self.request.problem).highest if self.is_mirrored(name) else 0

    @property
    def looks_at_squares(self) -> bool:
        """Whether its count takes more than the number of representatives."""
        request = self.request
        return bool(request.by or request.where or (request.unique and not self.group.includes_isometries))

    def sieve(self, group: Group) -> Sieve:
        """For what the request asks of each square."""
        from magicenum.engines.sifting import Sieve

        problem, _, unique, by, *_ = self.request
        where = self.request.where.tree if self.request.where else TRUE
        return Sieve(problem, group, unique, self.squares, where, [each.tree for each in by or ()])

    def counter(self) -> Callable[[Name, Stop], Counts]:
        unique, group = self.request.unique, self.group
        if self.looks_at_squares:
            sieve = self.sieve(group)
            return lambda name, stop: sieve.count(partial(self.find, name, stop), self.pair_of(name), stop)
        weight = group.order // (len(group.isometries) if unique else 1)
        return lambda name, stop: {None: self.find(name, stop) * weight * (1 + self.is_mirrored(name))}


Ability = Literal[
    "count", "unique", "by", "evaluate", "list", "sort", "find", "prove none", "improve", "bound", "estimate", "draw",
    "formula",
]  # fmt: skip
"""The first six are done in pieces, and finish. "unique" and "by" (a `linear_key`) are ways to count; to "evaluate" is
to take any condition or table; to "sort" is to list in order.
The others may stop at any time. To "draw" is to give nearly uniform squares without counting them."""

LISTING = frozenset[Ability]({"count", "unique", "by", "evaluate", "list"})
"""What every Listing can do."""


class Engine(NamedTuple):
    algorithm: str
    """The name that its cuts carry."""
    abilities: frozenset[Ability]
    features: frozenset[str]
    """Those of `model.features` that it honours."""
    scope: str
    """What it takes, as a clause that follows "it"."""
    prepare: Callable[[Request, Control], Search | Impossible | None] = lambda request, control: None
    """For the work that is done in pieces. None means that the request's cut cannot be repeated."""
    refusal: Callable[[Request], MagicEnumError | None] = lambda request: None
    """Any reason, apart from a feature, why it cannot take a request."""
    guess: Callable[[Request], float] = lambda request: 0.0
    """The seconds that it hopes to take, planning included, from a glance. It is not asked once an offer is as good."""
    plans_in_stages: bool = False
    """Its plans improve with effort. A count asks it for a hasty one, and again once the others have offered."""
    trial: Callable[[Request, Control], Search | Impossible | None] = lambda request, control: None
    """A search that has proved to be over sooner than any other could be planned, if it has one."""
    finds_early: bool = False
    """Whether its listing soon meets a square if there is one, however long the whole would take."""
    teams: Mapping[Ability, Callable[[Board], Sequence[Team]]] = {}
    """For the work that may stop at any time. To "find" is also to "prove none", and to "improve" is also to "bound",
    if it has those abilities."""
    is_forced: Callable[[Problem, Mapping[int, frozenset[int]]], bool] | None = None
    """Whether it can fill the grid, with these values allowed, by reasoning alone."""
    derivation: Callable[[Question], Derivation] | None = None
    """For a "formula": its way to a whole sequence of counts."""
    basis: Callable[[Question], list[list[int]]] | None = None
    """With that: the flat squares of which every other is a sum."""


def lazily(module: str, function: str) -> Callable[..., Any]:
    """A function of a module in `engines`. An engine that only refuses should cost no time to import."""
    return lambda *arguments: getattr(import_module(f"magicenum.engines.{module}"), function)(*arguments)
