"""The rotations and reflections of a problem's square or figure, whatever they do to its clues and other rules."""

from magicenum.model.cells import Permutation, rotations_and_reflections
from magicenum.model.problem import Problem, figure_of


def rigid_motions(problem: Problem) -> tuple[Permutation, ...]:
    """The identity is first. Other shapes, and `lines`, have no geometry, and so have no more than that."""
    if (figure := figure_of(problem)) and figure.moves:
        from magicenum.model.figures import generated

        return generated(figure.moves)
    return rotations_and_reflections(problem.order) if problem.order and not figure else (tuple(range(problem.size)),)
