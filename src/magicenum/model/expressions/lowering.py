"""From a tree to steps. A fraction is two whole numbers, so the steps need no division."""

import math
from functools import partial, reduce
from typing import NamedTuple

from magicenum.model.errors import MAX_PRINTED_DIGITS
from magicenum.model.expressions.conditions import family_holds
from magicenum.model.expressions.grid import SymbolicGrid
from magicenum.model.expressions.limits import too_many_digits
from magicenum.model.expressions.measures import MEASURES
from magicenum.model.expressions.parser import FAMILY_NAMES
from magicenum.model.expressions.steps import Value
from magicenum.model.trees import RELATIONS, Linear, Node, Tree, minus


class Ratio(NamedTuple):
    numerator: Value
    denominator: Value
    """It is positive, but the two may have a common factor."""
    divides_by_zero: Value
    """Where this holds, the others mean nothing."""
    has_broken_exponent: Value


class Lowering:
    """Call it with a tree, for that tree's value on the grid."""

    def __init__(self, grid: SymbolicGrid) -> None:
        self.grid, self.steps = grid, grid.steps
        self._sound = self.steps.zero, self.steps.zero
        self._done: dict[object, tuple[Tree, Ratio]] = {}
        self._compared: dict[tuple[Tree, Tree], tuple[Value, Value]] = {}

    def __call__(self, tree: Tree) -> Ratio:
        # Conditions share their parts, but to hash a deep one would walk all of it.
        is_shallow = isinstance(tree, Linear) or all(isinstance(each, Linear) for each in tree.operands)
        if (key := tree if is_shallow else id(tree)) not in self._done:
            self._done[key] = tree, self._linear(tree) if isinstance(tree, Linear) else self._node(tree)
        return self._done[key][1]

    def _node(self, node: Node) -> Ratio:
        steps, (name, operands) = self.steps, node
        if name in FAMILY_NAMES:
            return self(family_holds(FAMILY_NAMES[name].name, self.grid.problem))
        if measure := MEASURES.get(name):
            found = measure.value(self.grid)
            unit = self.grid.scale.denominator ** measure.degree(self.grid.problem.shape[-1])
            return self._ratio(found, steps.number(unit)) if isinstance(found, int) else self(found)
        if name in RELATIONS and isinstance(excess := minus(*operands), Linear):
            return self._ratio(self._linear_relation(name, excess), steps.one)
        if name == "on":
            cells = [self(each).numerator for each in operands[1:]]
            return Lowering(SymbolicGrid(steps, self.grid.problem, cells))(operands[0])
        if name == "not after":
            return self._ratio(self._is_not_after(operands), steps.one)
        if name in ("and", "or"):
            return self._logic(name == "and", [self(operand) for operand in operands])
        values = [self(operand) for operand in operands]
        if name in ("+", "*", "min", "max"):
            values.sort()  # So that the order of the operands does not hide a symmetry.
        if name in ("not", "abs"):
            return self._unary(name, *values)
        binary = self._power if name == "^" else partial(self._product if name in "*/" else self._alike, name)
        return reduce(binary, values)

    def _ratio(self, numerator: Value, denominator: Value, *sources: Ratio) -> Ratio:
        """With the faults of its sources."""
        if all(each[2:] == self._sound for each in sources):
            return Ratio(numerator, denominator, *self._sound)
        faults = (self.steps.greatest([self.steps.zero, *(each[kind] for each in sources)]) for kind in (2, 3))
        return Ratio(numerator, denominator, *faults)

    def _linear(self, form: Linear) -> Ratio:
        sizes, constant, divisor = self.grid.stored_form(form)
        return self._ratio(self.steps.linear(sizes, constant), self.steps.number(divisor))

    def _linear_relation(self, relation: str, excess: Linear) -> Value:
        """In lowest terms and with no negative ones, which keeps it narrow however large the user's values are."""
        steps, (sizes, constant, _) = self.steps, self.grid.stored_form(excess)
        common = math.gcd(*sizes.values()) or 1
        if "<" in relation:
            relation, constant = "<=", -((-constant - (relation == "<")) // common)
        elif constant % common:
            return steps.number(relation == "!=")
        else:
            constant //= common
        left = steps.linear({value: size // common for value, size in sizes.items() if size > 0})
        right = steps.linear({value: -size // common for value, size in sizes.items() if size < 0})
        if relation == "<=" and constant == 1:
            return steps.compare("<", left, right)
        if left == steps.zero:
            return steps.compare(relation, steps.number(constant), right)
        return steps.compare(relation, left, steps.add(right, steps.number(-constant)))

    def _is_not_after(self, sides: tuple[Tree, ...]) -> Value:
        """A step for each pair, as thousands of images compare the same few pairs."""
        holds = self.steps.one
        for pair in zip(sides[-2::-2], sides[::-2], strict=True):
            if pair not in self._compared:
                self._compared[pair] = self(Node("=", pair)).numerator, self(Node("<", pair)).numerator
            is_tied, is_less = self._compared[pair]
            holds = self.steps.select(is_tied, holds, is_less)
        return holds

    def _logic(self, is_and: bool, values: list[Ratio]) -> Ratio:
        """As in Python, a fault does not count once the answer is settled."""
        steps = self.steps
        join, truths = steps.least if is_and else steps.greatest, [steps.truth(each.numerator) for each in values]
        reached = []
        for place, each in enumerate(values):
            if each[2:] != self._sound:
                so_far = join([steps.number(is_and), *truths[:place]])
                is_open = so_far if is_and else steps.negation(so_far)
                reached.append(Ratio(*each[:2], *(steps.least([fault, is_open]) for fault in each[2:])))
        return self._ratio(join(truths), steps.one, *reached)

    def _unary(self, name: str, a: Ratio) -> Ratio:
        steps = self.steps
        if name == "not":
            return self._ratio(steps.negation(steps.truth(a.numerator)), steps.one, a)
        size = steps.greatest([a.numerator, steps.subtract(steps.zero, a.numerator)])
        return a._replace(numerator=steps.within(size, 0, steps.ranges[size][1]))

    def _alike(self, name: str, a: Ratio, b: Ratio) -> Ratio:
        """The operations that first bring both to one denominator."""
        steps, x, y, denominator = self.steps, a.numerator, b.numerator, a.denominator
        if a.denominator != b.denominator:
            x, y = steps.multiply(x, b.denominator), steps.multiply(y, a.denominator)
            denominator = steps.multiply(a.denominator, b.denominator)
        if name in RELATIONS:
            return self._ratio(steps.compare(name, x, y), steps.one, a, b)
        if name == "%":
            b = self._as_divisor(b._replace(numerator=y))
            return self._ratio(steps.modulo(x, b.numerator), denominator, a, b)
        join = {"+": steps.total, "min": steps.least, "max": steps.greatest}[name]
        return self._ratio(join([x, y]), denominator, a, b)

    def _product(self, name: str, a: Ratio, b: Ratio) -> Ratio:
        b, multiply = self._inverse(b) if name == "/" else b, self.steps.multiply
        return self._ratio(multiply(a.numerator, b.numerator), multiply(a.denominator, b.denominator), a, b)

    def _as_divisor(self, a: Ratio) -> Ratio:
        """With 1 in place of 0, and a fault there."""
        is_zero = self.steps.compare("=", a.numerator, self.steps.zero)
        safe = self.steps.select(is_zero, self.steps.one, a.numerator)
        return self._ratio(safe, a.denominator, a, a._replace(divides_by_zero=is_zero))

    def _inverse(self, a: Ratio) -> Ratio:
        steps, a = self.steps, self._as_divisor(a)
        sign = steps.select(steps.compare("<", a.numerator, steps.zero), steps.number(-1), steps.one)
        return self._ratio(steps.multiply(a.denominator, sign), steps.multiply(a.numerator, sign), a)

    def _power(self, base: Ratio, exponent: Ratio) -> Ratio:
        steps = self.steps
        broken = exponent._replace(has_broken_exponent=steps.truth(steps.modulo(*exponent[:2])))
        is_negative = steps.compare("<", exponent.numerator, steps.zero)
        inverse = base if is_negative == steps.zero else self._inverse(base)
        inverse = inverse._replace(divides_by_zero=steps.least([is_negative, inverse.divides_by_zero]))
        size = self._unary("abs", exponent)
        above, below = (self._raised(steps.select(is_negative, inverse[part], base[part]), size) for part in (0, 1))
        return self._ratio(above, below, base, exponent, inverse, broken)

    def _raised(self, factor: Value, exponent: Ratio) -> Value:
        """By squaring, for each bit that the exponent might have."""
        steps, result = self.steps, self.steps.one
        most = steps.ranges[exponent.numerator][1] // max(1, steps.ranges[exponent.denominator][0])
        largest = max(map(abs, steps.ranges[factor]))
        if largest > 1 and most > MAX_PRINTED_DIGITS / math.log10(largest):
            raise too_many_digits()
        for bit in range(most.bit_length()):
            factor = steps.multiply(factor, factor) if bit else factor
            worth = steps.multiply(exponent.denominator, steps.number(1 << bit))
            is_set = steps.compare("<=", worth, steps.modulo(exponent.numerator, steps.add(worth, worth)))
            result = steps.multiply(result, steps.select(is_set, factor, steps.one))
        return result
