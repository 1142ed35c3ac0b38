"""A first square from values that lie far apart, by keeping to the residue class in which they lie closest.

The squares that are 1 modulo 24 are nearly three times as dense in their class as all squares are among the integers.
Every forced cell is then that much likelier to find a value, which makes a search thousands of times shorter.
"""

from collections.abc import Sequence
from random import Random

from magicenum.engines.players import Board, News
from magicenum.engines.rising.arranging import searching
from magicenum.engines.rising.ladder import Attempt
from magicenum.engines.rising.lines import sum_lines
from magicenum.engines.rising.residues import stride_of
from magicenum.engines.rising.stock import Supply
from magicenum.engines.rising.sums import Sums
from magicenum.model.endless import first_values
from magicenum.model.problem import restated

_MODULI = (3, 4, 6, 8, 9, 12, 24, 30)
_VALUES_PER_BLANK, _LOOKED_AT = 2, 10
_LEAST_GAIN = 1.4


def among_dense_values(board: Board, generator: Random) -> Attempt:
    """It ends at once if no class is much denser than the values as a whole. To find nothing proves nothing."""
    lines, endless = sum_lines(board.problem), board.problem.endless
    wanted, givens = _VALUES_PER_BLANK * len(lines.blanks), list(lines.givens.values())
    if not (lines.total and lines.total.rise > 0):
        return
    problem = restated(board.problem, values=first_values(endless, _LOOKED_AT * wanted)) if endless else board.problem
    if not (values := _densest(Supply(problem, givens).listed, wanted)):
        return
    problem = restated(problem, values=[*values, *givens])
    usual = (sum(values) // _VALUES_PER_BLANK - lines.total.start) // lines.total.rise
    for level, search in Sums(board, problem, lines).rungs(usual):
        yield News()
        for news in searching(board, problem, generator, sum=level) if callable(search) else ():
            yield News(news.squares)


def _densest(listed: Sequence[int], count: int) -> list[int] | None:
    """The first so many values of that class."""

    def span(values: Sequence[int]) -> float:
        return (values[-1] - values[0]) / stride_of(values)

    classes = ([each for each in listed if each % modulus == rest] for modulus in _MODULI for rest in range(modulus))
    best = min((each[:count] for each in classes if len(each) >= count), key=span, default=None)
    return best if best and _LEAST_GAIN * span(best) < span(listed[:count]) else None
