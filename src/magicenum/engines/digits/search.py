"""The search for a stack of layers: choose one after another at random, and at a dead end start again."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache
from itertools import count, permutations
from random import Random

import numpy as np

from magicenum.engines.digits.forms import Forms
from magicenum.engines.digits.layers import LARGEST_PERMUTED, AllAtOnce, Balance, Layer, OneByOne, arranged, on_layers
from magicenum.engines.digits.place_values import Integers, PlaceValues, bases_of, place_values_of, run_of_values
from magicenum.engines.players import TURN_SECONDS, Board, News, Square
from magicenum.engines.propagate.grid import reduce
from magicenum.engines.propagate.rules import problem_rules
from magicenum.model.numbers import prime_factors
from magicenum.model.problem import Problem, allowed_values, highest_power, other_rules
from magicenum.model.rules.lowered import Allowed, Kind, Rule

_LARGEST_SPAN, _LARGEST_FACTOR = 2**40, 2**12
"""Within these, the sums of a layer are exact in 64 bits."""
_MOST_LAYERS_REORDERED = 6
_MOST_CLUE_VALUES = 100_000

Attempt = Generator[float, None, Square | None]
"""It yields the microseconds that its steps are reckoned to take."""


def prepare(board: Board) -> "Stacking | str":
    """Or a phrase for what it cannot take."""
    problem = board.problem
    bases = bases_of(problem.shape)
    if highest_power(problem) > 1:  # The product of two layers is not even along a line that has each class once.
        bases = [base for base in bases if base < min(problem.shape)]
    if not bases:
        return "a size that has no suitable base"
    allowed = board.allowed or allowed_values(problem)
    if sum(map(len, allowed.values())) > _MOST_CLUE_VALUES:
        return f"clues that allow more than {_MOST_CLUE_VALUES:,} values in all"
    rules = problem_rules(problem, allowed)
    run = run_of_values(problem, rules, allowed) if all(allowed.values()) else None
    if not run or run[-1] - run[0] > _LARGEST_SPAN:
        return "values with no run that suits the clues and the sum"
    return Stacking(problem, allowed, rules, run, bases)


class Stacking:
    def __init__(self, problem: Problem, allowed: Allowed, rules: list[Rule], run: list[int], bases: list[int]) -> None:
        assert problem.values
        self.problem, self.rules, self.run = problem, rules, np.array(run)
        self.least, self.power = run[0] - problem.values[0], highest_power(problem)
        self.forms = [Forms(problem.size, base) for base in bases]
        ranks = cache(lambda values: np.flatnonzero(np.isin(self.run, [*values])))
        self.clues = {cell: ranks(values) for cell, values in allowed.items()}
        total = sum(run) - problem.size * problem.values[0]
        linear = [(rule, _is_balanced(rule, total, problem.size)) for rule in rules if rule.power == 1]
        self.balance = Balance([rule.terms for rule, is_balanced in linear if is_balanced], problem.size)
        self.lopsided = [rule for rule, is_balanced in linear if not is_balanced]

    def play(self, patience: int, is_wanted: Callable[[Square], bool], seed: int, copy: int) -> Iterator[News]:
        """It ends after so many turns without a new square that is wanted."""
        met, turns, work = set[int](), 0, 0.0
        for step in self._attempts(Random(seed)):
            if not isinstance(step, tuple):
                work += step / 1e6
            elif hash(step) not in met and is_wanted(step):
                met.add(hash(step))
                turns = 0
                yield News([step])
            if work >= TURN_SECONDS:
                turns, work = turns + 1, 0
                yield News()
                if turns >= patience:
                    return

    def _attempts(self, generator: Random) -> Iterator[float | Square]:
        ways = [way for forms in self.forms for way in self._ways(forms, generator)]
        for number in count():
            chooser, reordering = ways[number % len(ways)]
            forms, is_usual = chooser.forms, not number // len(ways) % 2
            yield 100 + forms.size / 10
            places = place_values_of(self.run, forms.base, forms.depth, None if is_usual else generator)
            if places and (square := (yield from self._attempt(chooser, places, reordering, generator))):
                yield square

    def _ways(self, forms: Forms, generator: Random) -> Iterator[tuple[AllAtOnce | OneByOne, Integers | None]]:
        """What chooses the layers; and if that neglects some lines' powers, the weights for putting them right."""
        if self.power == 1 and (forms.base > LARGEST_PERMUTED or prime_factors(forms.base)[1:]):
            yield OneByOne(forms, self.balance, generator), None
            return
        lines = [equation.terms for rule in other_rules(self.problem) for equation in rule.equations]
        linear, raised = self.balance.mixed(generator), Balance(lines, forms.size).mixed(generator)
        yield AllAtOnce(forms, linear, raised, self.power), None
        if self.power == 2 and forms.depth <= _MOST_LAYERS_REORDERED:
            # So few layers may have no way to be even on every line. On a diagonal their faults can still cancel.
            axes = (np.unravel_index([cell for cell, _ in terms], self.problem.shape) for terms in lines)
            straight = [terms for terms, own in zip(lines, axes, strict=True) if not np.ptp(own, axis=1).all()]
            yield AllAtOnce(forms, linear, Balance(straight, forms.size).mixed(generator), self.power), raised

    def _attempt(
        self, chooser: AllAtOnce | OneByOne, places: PlaceValues, reordering: Integers | None, generator: Random
    ) -> Attempt:
        forms, layers, stack, span = chooser.forms, list[Layer](), list[Integers](), np.zeros(1, np.int64)
        clues = {cell: places.digits[ranks] for cell, ranks in self.clues.items()}
        for place, addends in enumerate(places.addends):
            wanted = ((cell, frozenset(digits[:, place].tolist())) for cell, digits in clues.items())
            yield 30 + 3 * len(clues) + forms.size * forms.depth / 100
            layer = yield from chooser.choose(forms.independent_of(span), wanted, stack, addends, generator)
            if not layer:
                return None
            layers.append(layer)
            stack.append(layer.digits[layer.classes])
            span = forms.widened(span, layer.form)
            clues = {cell: digits[digits[:, place] == stack[-1][cell]] for cell, digits in clues.items()}
        if self.lopsided and self.power == 1:
            if (digits := (yield from self._relabelled(layers, places.addends, generator))) is None:
                return None
            stack = [own[layer.classes] for layer, own in zip(layers, digits, strict=True)]
        return (yield from self._finished(np.array(stack), places.addends, reordering))

    def _relabelled(
        self, layers: Sequence[Layer], addends: Integers, generator: Random
    ) -> Generator[float, None, Integers | None]:
        """New digits for all the layers at once, which also obey the rules that no layer can obey by itself."""
        base = addends.shape[1]
        rules = [on_layers(rule, layers, base, self.least) for rule in self.lopsided]
        kept: dict[int, frozenset[int]] = {}
        for place, (_, classes, digits) in enumerate(layers):
            rules += self.balance.on_classes(classes, addends[place], place * base)
            held = addends[place, digits].tolist()
            kept |= {place * base + each: frozenset([held[each]]) for each in classes[[*self.clues]].tolist()}
        return arranged(addends, kept, rules, generator)

    def _finished(self, stack: Integers, addends: Integers, reordering: Integers | None) -> Attempt:
        """The square of these layers, if it keeps every clue and rule in exact arithmetic."""
        orders = _orders(len(stack)) if reordering is not None else np.arange(len(stack))[None]
        # What each layer would add to each cell, in each place.
        parts = addends[:, stack]
        squares = self.run[0] + sum(parts[orders[:, layer], layer] for layer in range(len(stack)))
        yield 50 + squares.size * len(stack) / 500
        if reordering is not None:
            squares = squares[squares**2 @ reordering == 0]
        for square in squares.tolist():
            if all(square[cell] in self.run[ranks] for cell, ranks in self.clues.items()):
                yield sum(len(rule.terms) for rule in self.rules) / 2
                if reduce(self.problem, {cell: frozenset([value]) for cell, value in enumerate(square)}, self.rules):
                    return tuple(square)
        return None


def _is_balanced(rule: Rule, total: int, size: int) -> bool:
    """Whether the rule would hold if every cell had its share of the total."""
    factors = [factor for _, factor in rule.terms]
    is_modest = max(map(abs, factors), default=0) <= _LARGEST_FACTOR
    return rule.kind == Kind.EQUAL and is_modest and sum(factors) * total == rule.target * size


@cache
def _orders(layers: int) -> Integers:
    return np.array([*permutations(range(layers))])
