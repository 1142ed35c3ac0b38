"""One request for a square or a figure, matched to the method that will build it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from magicenum.construct.choice import choose_method, listed
from magicenum.construct.cubes import cube_method
from magicenum.construct.grids import SquareArray
from magicenum.construct.progression import Progression, UnevenSum
from magicenum.construct.steps import Walk, follow
from magicenum.control import Control
from magicenum.model.cells import MAX_CELLS, Shape
from magicenum.model.errors import InputError
from magicenum.model.figures import is_cube


@dataclass
class Construction:
    """Its `method` is None if there must be a search, and its `walk` unless the method is one."""

    shape: Shape
    figure: str | None
    method_name: str | None
    families: set[str]
    seed: int | None
    options: dict[str, Any]
    values: Progression | UnevenSum | None

    def __post_init__(self) -> None:
        self.order, self.thing = self.shape[0], "figure" if self.figure else "square"
        if self.figure is None:
            self.method = choose_method(
                self.order, self.method_name, self.families, self.options, self.seed is not None
            )
        elif self.method_name is not None or self.options:
            raise InputError("The named methods and their options are for squares, so a figure takes none.")
        else:
            self.method = cube_method(self.shape, self.families) if is_cube(self.figure) else None
        self.walk: Walk | None = self._call(None) if self.method and self.method.is_walk else None
        if self.walk and not self.walk.families:
            raise InputError(self.walk.verdict)
        if self.walk and self.order > 1 and (missing := self.families - set(self.walk.families)):
            raise InputError(f"This walk's square would be {listed(self.walk.families)}, but not {listed(missing)}.")

    @property
    def searches_without_end(self) -> bool:
        """A search is brief for a larger grid than every engine takes."""
        return self.method is None and math.prod(self.shape) <= MAX_CELLS

    def cautions(self) -> Iterator[str]:
        is_solved_for = isinstance(self.values, UnevenSum)
        if self.seed is not None and self.method and "random" not in self.method.keywords and not is_solved_for:
            yield f"The seed changes nothing, as the {self.method.name} method makes no random choice."
        if self.walk and "magic" not in self.walk.families:
            yield self.walk.verdict

    def build(self, control: Control) -> SquareArray:
        """With the values 1, 2, 3 and so on."""
        return follow(self.walk) if self.walk else self._call(control)

    def _call(self, control: Control | None) -> Any:
        assert self.method
        random = None if self.seed is None else np.random.default_rng(self.seed)
        offered = {"random": random, "control": control, **self.options}
        return self.method.build(self.order, **{key: offered[key] for key in self.method.keywords if key in offered})
