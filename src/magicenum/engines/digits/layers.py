"""Two ways to choose the next layer: in a small prime base by trying them all at once, and else by a small search."""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from itertools import combinations_with_replacement, permutations
from random import Random
from typing import NamedTuple

import numpy as np

from magicenum._native.completion import Tree
from magicenum.engines.digits.forms import Forms, Mask
from magicenum.engines.digits.place_values import Integers
from magicenum.engines.propagate.grid import reduce
from magicenum.engines.propagate.solver import TURN, next_square
from magicenum.model.equations import Terms
from magicenum.model.problem import Problem
from magicenum.model.rules.lowered import Allowed, Rule

LARGEST_PERMUTED = 5
"""In a larger base there are too many ways to give digits to the classes to try them all."""
_MOST_FORMS_SOLVED, _OTHERS_SOLVED = 60, 2
"""For one layer. Where some forms have a wave that obeys the equations, the others seldom have any layer."""


class Layer(NamedTuple):
    form: int
    classes: Integers
    """That of each cell."""
    digits: Integers
    """That of each class."""


Choosing = Generator[float, None, Layer | None]
"""It yields the microseconds that its steps are reckoned to take."""
ClueDigits = Iterable[tuple[int, frozenset[int]]]
"""The digits that each cell with a clue may have."""
Stack = Sequence[Integers]
"""For each layer so far, the digit of each cell."""


class Balance:
    """Equations that a grid would obey if every cell held the mean. They are asked of each layer."""

    def __init__(self, equations: Sequence[Terms], size: int) -> None:
        self.size, self.count = size, len(equations)
        self.rows = np.repeat(np.arange(self.count), list(map(len, equations)))
        self.cells, self.factors = np.array([term for terms in equations for term in terms], np.int64).reshape(-1, 2).T

    def mixed(self, generator: Random, bits: int = 63) -> Integers:
        """A random combination of them, as a weight for each cell. What it weighs as 0 all but surely obeys them."""
        multipliers = np.array([generator.getrandbits(bits) for _ in range(self.count)], np.int64)
        weights = np.zeros(self.size, np.int64)
        np.add.at(weights, self.cells, multipliers[self.rows] * self.factors)
        return weights * self.size - int(weights.sum())  # So that adding a constant to every cell changes nothing.

    def on_classes(self, classes: Integers, addends: Integers, first: int = 0) -> list[Rule]:
        """The equations, as rules about one layer's classes, which are numbered from `first`."""
        base, total = len(addends), int(addends.sum())
        table = np.bincount(self.rows * base + classes[self.cells], self.factors, self.count * base).astype(np.int64)
        rows = {row.tobytes(): row for row in table.reshape(-1, base)}.values()
        return [
            Rule(tuple((place, base * size) for place, size in enumerate(row, first) if size), sum(row) * total)
            for row in map(np.ndarray.tolist, rows)
        ]


class AllAtOnce:
    """Holds every form with every labelling of its classes that may join the layers so far.

    Powers of the values expand into products of layers, so each such product must be even over the lines.
    """

    def __init__(self, forms: Forms, linear: Integers, raised: Integers, power: int) -> None:
        """The weights are those of the equations, and of the lines whose powers must be equal."""
        self.forms, self.raised, self.power, steps = forms, raised, power, np.arange(forms.base)
        is_small = forms.base <= LARGEST_PERMUTED
        self.labellings = np.array([*permutations(steps)]) if is_small else np.add.outer(steps, steps) % forms.base
        self.fitting = self.alone = self._even(linear, [1]) & self._even(raised, range(2, power + 1))

    def choose(self, independent: Mask, wanted: ClueDigits, stack: Stack, _: Integers, generator: Random) -> Choosing:
        forms, step = self.forms, 20 + self.alone.size / 150
        if not stack:
            self.fitting = self.alone
        for degree in range(self.power - 1) if stack else ():
            for others in combinations_with_replacement(stack, degree):
                product = np.prod([self.raised, stack[-1], *others], axis=0)
                self.fitting = self.fitting & self._even(product, range(1, self.power - degree))
                yield step + forms.depth * forms.base * (5 + forms.size * forms.base / 300)
        open_forms = np.flatnonzero(independent & self.fitting.any(axis=1))
        fitting = self.fitting[open_forms]
        for cell, digits in wanted:
            fitting &= np.isin(self.labellings, [*digits]).T[forms.classes(cell)[open_forms]]
            yield step + 20
            if not fitting.any():
                break
        yield step + 50
        if not len(found := np.flatnonzero(fitting)):
            return None
        place, labelling = divmod(int(found[generator.randrange(len(found))]), len(self.labellings))
        form = int(open_forms[place])
        return Layer(form, forms.classes(form), self.labellings[labelling])

    def _even(self, weights: Integers, exponents: Iterable[int]) -> Mask:
        """Which layers weigh 0, when they are raised to each of these."""
        sums = self.forms.class_sums(weights)
        even = np.ones((len(sums), len(self.labellings)), bool)
        for exponent in exponents:
            even &= sums @ self.labellings.T**exponent == 0
        return even


class OneByOne:
    """Tries one form after another. A layer is a problem of its own, with a cell for each class."""

    def __init__(self, forms: Forms, balance: Balance, generator: Random) -> None:
        self.forms, self.balance = forms, balance
        self.likely = forms.with_a_wave(*(balance.mixed(generator, 20).astype(float) for _ in range(2)))

    def choose(self, independent: Mask, wanted: ClueDigits, _: Stack, addends: Integers, generator: Random) -> Choosing:
        clues = list(wanted)
        chance = np.random.default_rng(generator.getrandbits(64))
        shuffled = chance.permutation(np.flatnonzero(independent & self._part_as_clues_do(clues)))
        yield 100 + self.forms.size / 20 * (1 + min(len(clues), 20))
        likely, others = shuffled[self.likely[shuffled]], shuffled[~self.likely[shuffled]]
        tried = [*likely, *others[: _OTHERS_SOLVED if self.likely[independent].any() else None]]
        for form in map(int, tried[:_MOST_FORMS_SOLVED]):
            classes = self.forms.classes(form)
            allowed: dict[int, frozenset[int]] = {}
            for cell, digits in clues:
                own = frozenset(addends[[*digits]].tolist())
                allowed[int(classes[cell])] = allowed.get(classes[cell], own) & own
            found = yield from arranged(addends[None], allowed, self.balance.on_classes(classes, addends), generator)
            yield self.balance.count / 2 + len(self.balance.cells) / 100
            if found is not None:
                return Layer(form, classes, found[0])
        return None

    def _part_as_clues_do(self, clues: Sequence[tuple[int, frozenset[int]]]) -> Mask:
        """Under which forms two given cells are in one class just if they have one digit."""
        possible, firsts = np.ones(self.forms.size, bool), dict[int, Integers]()
        for cell, (digit, *others) in clues:
            if not others and possible.any():
                classes = self.forms.classes(cell)
                firsts.setdefault(digit, classes)
                for known in firsts if firsts[digit] is classes else [digit]:
                    possible &= (firsts[known] == classes) == (known == digit)
        return possible


def arranged(
    addends: Integers, allowed: Allowed, rules: Sequence[Rule], generator: Random
) -> Generator[float, None, Integers | None]:
    """The digit of each class of some layers, if a short search finds them. Classes are numbered on through them."""
    sets = [frozenset(each) for each in addends.tolist() for _ in each]
    problem = Problem(shape=[addends.size], family=[], values=addends.ravel().tolist())
    yield 100 + 2 * sum(len(rule.terms) for rule in rules)
    if not (all(allowed.values()) and (grid := reduce(problem, {**dict(enumerate(sets)), **allowed}, rules))):
        return None
    found = next_square(Tree(grid, generator.getrandbits(64)), grid, TURN) if grid.blanks else [grid.square(())]
    yield 500
    if not found:
        return None
    return np.array([*map(np.searchsorted, addends, np.reshape(found, addends.shape))])


def on_layers(rule: Rule, layers: Sequence[Layer], base: int, least: int) -> Rule:
    """A linear rule about cells, as one about the classes of all the layers. The cells' excesses start at `least`."""
    factors = Counter[int]()
    for place, layer in enumerate(layers):
        for cell, factor in rule.terms:
            factors[place * base + int(layer.classes[cell])] += factor
    terms = tuple((place, factor) for place, factor in factors.items() if factor)
    return rule._replace(terms=terms, target=rule.target - least * sum(factor for _, factor in rule.terms))
