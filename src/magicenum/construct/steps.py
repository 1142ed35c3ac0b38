"""Uniform step methods: walk round a torus writing 1, 2, 3, …, with a break after every n values."""

from math import gcd
from typing import Any, NamedTuple

from magicenum.construct.grids import Random, SquareArray, counting, cyclic
from magicenum.model.errors import InputError, printable, quoted
from magicenum.model.numbers import whole_number

Pair = tuple[int, int]

SIAMESE_STEP, SIAMESE_BREAK = (-1, 1), (1, 0)
KNIGHT_STEP = (1, 2)
_KNIGHT_MOVES = [(down, right) for down in (-2, -1, 1, 2) for right in (-2, -1, 1, 2) if abs(down) != abs(right)]
_DRAWS = 5000  # At the worst allowed order, about one random walk in 200 is good enough.


class Condition(NamedTuple):
    """A quantity that must be coprime to the order."""

    needed_for: str
    quantity: str
    value: int
    holds: bool


class Walk(NamedTuple):
    """Where a walk starts (row and column, from 1), its step (H, K) and its break (L, M), down and right.

    What kind of square it gives follows from these alone; nothing is built to find out.
    """

    order: int
    start: Pair
    step: Pair
    jump: Pair

    @property
    def conditions(self) -> tuple[Condition, ...]:
        h, k = self.step
        a, b = _drift(self)
        quantities = {
            "filling the square": {"HM-KL": h * b - k * a},
            "semimagic": {"H": h, "K": k, "L-H": a, "M-K": b},
            "pandiagonal": {"H+K": h + k, "H-K": h - k, "(L-H)+(M-K)": a + b, "(L-H)-(M-K)": a - b},
        }
        return tuple(
            Condition(purpose, quantity, printable(value), gcd(value, self.order) == 1)
            for purpose, group in quantities.items()
            for quantity, value in group.items()
        )

    @property
    def families(self) -> tuple[str, ...]:
        """Those that the square belongs to; none if it would not be even semi-magic."""
        failed = {condition.needed_for for condition in self.conditions if not condition.holds}
        if failed - {"pandiagonal"}:
            return ()
        pandiagonal, associative = not failed, self.start == _centring_start(self.order, self.jump)
        verdicts = {
            "semimagic": True,
            "magic": _diagonals_are_right(self),
            "pandiagonal": pandiagonal,
            "associative": associative,
            "ultramagic": pandiagonal and associative,
        }
        return tuple(family for family, holds in verdicts.items() if holds)

    @property
    def verdict(self) -> str:
        """One sentence on the kind of square, or on the condition that fails."""
        moves = f"Step {_typed(self.step)} with break {_typed(self.jump)}"
        if not (families := self.families):
            broken = next(condition for condition in self.conditions if not condition.holds)
            fault = "give a semi-magic square" if broken.needed_for == "semimagic" else "fill the square"
            return (
                f"{moves} does not {fault} at order {self.order}: for step H,K and break L,M, "
                f"{broken.quantity} must be coprime to {self.order}, but it is {broken.value}."
            )
        moves += f" from {_typed(self.start)} gives"
        if "magic" not in families:
            better = _typed(_centring_start(self.order, self.jump))
            return f"{moves} only a semi-magic square, as a diagonal has the wrong sum; from {better} it is magic."
        return f"{moves} a {'pandiagonal ' if 'pandiagonal' in families else ''}magic square."

    def __str__(self) -> str:
        return self.verdict


def plan_steps(n: int, random: Random = None, *, start: Any = None, step: Any = None, jump: Any = None) -> Walk:
    """The walk with these settings. Those left out are the Siamese ones, or else others that make it magic."""
    start, step, jump = _checked(n, start, step, jump)
    if random is not None:
        for _ in range(_DRAWS):
            h, k, down, right = random.integers(n, size=4).tolist()
            if "magic" in (walk := _walk(n, start, step or (h, k), jump or (down, right))).families:
                return walk
    # Any step that can work at all does so with the break 2H,0.
    walks = [
        _walk(n, start, move, leap)
        for move in ([step] if step else [SIAMESE_STEP, (1, 1), (1, -1), (-1, -1), *_KNIGHT_MOVES])
        for leap in ([jump] if jump else [SIAMESE_BREAK, (2 * move[0], 0)])
    ]
    return next((walk for walk in walks if walk.families), walks[0])


def plan_knight(n: int, random: Random = None, *, start: Any = None, step: Any = None, jump: Any = None) -> Walk:
    start, step, jump = _checked(n, start, step, jump)
    if step and step not in _KNIGHT_MOVES:
        raise InputError(f"Step {_typed(step)} is not a knight's move such as 1,2; the step method takes any step.")
    wanted = "pandiagonal" if n % 3 else "magic"
    if random is not None:
        for _ in range(_DRAWS):
            move = step or _KNIGHT_MOVES[random.integers(len(_KNIGHT_MOVES))]
            down, right = random.integers(n, size=2).tolist()
            if wanted in (walk := _walk(n, start, move, jump or (down, right))).families:
                return walk
    step = step or KNIGHT_STEP
    return _walk(n, start, step, jump or _knight_break(n, step))


def follow(walk: Walk) -> SquareArray:
    """The square that the walk writes, which must be at least semi-magic.

    Value qn + r + 1 lies q drifts and r steps from the start. So both q and r are linear in the row and
    the column, and each row of either is a rotation of the top row.
    """
    n = walk.order
    (corner_q, corner_r), (down_q, down_r), (right_q, right_r) = (
        _digits(walk, move) for move in ((1 - walk.start[0], 1 - walk.start[1]), (1, 0), (0, 1))
    )
    square = cyclic((corner_q + right_q * counting(n)) % n * n, -down_q * pow(right_q, -1, n) % n)
    square += cyclic((corner_r + right_r * counting(n)) % n + 1, -down_r * pow(right_r, -1, n) % n)
    return square


def _knight_break(n: int, step: Pair) -> Pair:
    """One cell back along the long leg; where 3 divides n that fails, and two along the short leg work."""
    down, right = (-leg // 2 * (abs(leg) == 2) if n % 3 else 2 * leg * (abs(leg) == 1) for leg in step)
    return down, right


def _walk(n: int, start: Pair | None, step: Pair, jump: Pair) -> Walk:
    return Walk(n, start or _centring_start(n, jump), step, jump)


def _centring_start(n: int, jump: Pair) -> Pair:
    """The start that puts the middle value in the centre, which makes a semi-magic walk associative."""
    row, column = (n // 2 * (1 - leg) % n + 1 for leg in jump)
    return row, column


def _drift(walk: Walk) -> Pair:
    """The move from a value to that value plus n: n − 1 steps and a break."""
    return walk.jump[0] - walk.step[0], walk.jump[1] - walk.step[1]


def _digits(walk: Walk, move: Pair) -> Pair:
    """How many drifts and how many steps add up to a move."""
    (h, k), (a, b), (down, right), n = walk.step, _drift(walk), move, walk.order
    inverse = pow(h * b - k * a, -1, n)
    return (h * right - k * down) * inverse % n, (b * down - a * right) * inverse % n


def _diagonals_are_right(walk: Walk) -> bool:
    """Along a diagonal each digit runs through one class modulo gcd(its stride, n); only the middle one sums right."""
    n, middle = walk.order, walk.order // 2
    centre = _digits(walk, (middle + 1 - walk.start[0], middle + 1 - walk.start[1]))
    return all(
        (digit - middle) % gcd(stride, n) == 0
        for direction in ((1, 1), (1, -1))
        for digit, stride in zip(centre, _digits(walk, direction), strict=True)
    )


def _checked(n: int, start: Any, step: Any, jump: Any) -> tuple[Pair | None, Pair | None, Pair | None]:
    cell = _pair(start, "The start", "a row and a column")
    if cell and not all(1 <= place <= n for place in cell):
        raise InputError(f"The start {_typed(cell)} is off the square, whose rows and columns run from 1 to {n}.")
    return cell, _pair(step, "The step", "down and right"), _pair(jump, "The break", "down and right")


def _pair(value: Any, what: str, parts: str) -> Pair | None:
    if value is None:
        return None
    try:
        first, second = value
        return whole_number(first, what), whole_number(second, what)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be two whole numbers, {parts}, not {quoted(value)}.") from None


def _typed(pair: Pair) -> str:
    return f"{printable(pair[0])},{printable(pair[1])}"
