"""Every method, with the orders that it takes and the families that it guarantees."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from magicenum.construct import bordered, compact, euler, even, genetic, la_hire, lucas, odd, steps
from magicenum.model.errors import text_of, unknown_name

LARGEST_ORDER = 20_000  # 3.2 GB of int64.


class Orders(NamedTuple):
    text: str
    include: Callable[[int], bool]
    largest: int = LARGEST_ORDER


class Method(NamedTuple):
    name: str
    idea: str
    orders: Orders
    build: Callable[..., Any]
    """From the order and its keywords, the square; or if it takes a step, the Walk that writes the square."""
    keywords: tuple[str, ...] = ()
    """The user's options that it takes; `random` if a seed varies it; `control` if it searches."""

    def families(self, order: int) -> set[str]:
        """All that hold at this order, with those that they imply."""
        named = _GUARANTEES.get(self.name, {}).items()
        return with_implied({"magic", *(family for family, orders in named if not orders or orders.include(order))})

    @property
    def promise(self) -> str:
        named = _GUARANTEES.get(self.name, {})
        parts = [f"{family} at {orders.text}" if orders else family for family, orders in named.items()]
        return "; ".join(["magic"] * all(named.values()) + parts + ["your own walk: semimagic"] * self.is_walk)

    @property
    def is_walk(self) -> bool:
        return "step" in self.keywords


_IMPLIED = {
    "most-perfect": {"pandiagonal", "compact"},
    "ultramagic": {"pandiagonal", "associative"},
    "bordered": {"concentric"},
    "trimagic": {"bimagic"},
    "magic": {"semimagic"},
}


def with_implied(families: set[str]) -> set[str]:
    closed = families.union(*(_IMPLIED.get(family, ()) for family in families))
    return closed | {"ultramagic"} if closed >= _IMPLIED["ultramagic"] else closed


_FROM_3 = Orders("from 3", lambda n: n >= 3)
_ODD = Orders("odd", lambda n: n % 2 == 1)
_EVEN = Orders("even, from 4", lambda n: n % 2 == 0 and n >= 4)
_4K = Orders("4, 8, 12, ...", lambda n: n % 4 == 0)
_4K_FROM_8 = Orders("8, 12, 16, ...", lambda n: n % 4 == 0 and n >= 8)
_8K = Orders("8, 16, 24, ...", lambda n: n % 8 == 0)
_4K_PLUS_2 = Orders("6, 10, 14, ...", lambda n: n % 4 == 2 and n > 2)
_ODD_OR_4K = Orders("odd, and 4, 8, 12, ...", lambda n: n % 4 != 2)
_TO_500 = Orders("3 to 500", _FROM_3.include, 500)
_SEED = ("random",)
_WALK, _AUXILIARY, _SEARCH = (*_SEED, "start", "step", "jump"), (*_SEED, "multiples", "units"), (*_SEED, "control")

# Where several methods would do, the first is chosen.
_METHODS = (
    Method("matlab", "what MATLAB's magic(n) returns", Orders("all but 2", lambda n: n != 2), even.matlab),
    Method("siamese", "La Loubère's walk up and to the right", _ODD, odd.siamese),
    Method("step", "a walk with any start, step and break", _ODD, steps.plan_steps, _WALK),
    Method("knight", "Euler's walk by knight's moves", _ODD, steps.plan_knight, _WALK),
    Method("bachet", "a diamond whose terraces fold inward", _ODD, odd.bachet),
    Method("pheru", "knight's moves from the middle column", _ODD, odd.pheru),
    Method("lozenge", "odd values fill a diamond", _ODD, odd.lozenge),
    Method("la-hire", "a square of units plus one of multiples", _FROM_3, la_hire.la_hire, _AUXILIARY),
    Method("euler", "two orthogonal Latin squares", _ODD_OR_4K, euler.euler, _AUXILIARY),
    Method("diagonals", "complement all but the blocks' diagonals", _4K, even.diagonals),
    Method("serpentine", "mirror images trade along winding paths", _EVEN, even.serpentine),
    Method("strachey", "four Siamese squares that trade columns", _4K_PLUS_2, even.strachey),
    Method("lux", "Conway's L, U and X blocks", _4K_PLUS_2, even.lux),
    Method("bordered", "rings of complementary pairs", _FROM_3, bordered.bordered, _SEED),
    Method("most-perfect", "Ollerenshaw and Brée's reversible squares", _4K, compact.most_perfect, _SEED),
    Method("franklin", "alternating rows that balance bent diagonals", _8K, compact.franklin),
    Method("alternating", "a palindrome alternates with its complement", _4K_FROM_8, compact.alternating),
    Method("lucas", "nine formulas in a, b and c", Orders("3", lambda n: n == 3, 3), lucas.lucas, ("abc",)),
    Method("genetic", "a random arrangement, mutated by swaps until it is magic", _TO_500, genetic.genetic, _SEARCH),
)
METHODS = {method.name: method for method in _METHODS}

_GUARANTEES: dict[str, Mapping[str, Orders | None]] = {
    **{name: {"associative": None} for name in ("siamese", "step", "bachet", "pheru", "diagonals", "lucas")},
    "matlab": {"associative": Orders("odd orders and 4k", _ODD_OR_4K.include)},
    "knight": {"associative": None, "pandiagonal": Orders("orders prime to 3", lambda n: n % 3 != 0)},
    "lozenge": {"associative": None, "lozenge": None},
    "euler": {
        "associative": Orders("odd orders", _ODD.include),
        "pandiagonal": Orders("odd orders from 5", lambda n: n % 2 == 1 and n >= 5),
    },
    "serpentine": {"associative": Orders("orders 4k", _4K.include)},
    "bordered": {"bordered": Orders("orders from 5", lambda n: n >= 5)},
    "most-perfect": {"most-perfect": None},
    "franklin": dict.fromkeys(["franklin", "pandiagonal", "compact", "bent-diagonal"]),
    "alternating": dict.fromkeys(["ultramagic", "compact"]),
}
"""Each method's families beyond magic, with its default options, and the orders if they are not all of its own."""


def find_method(name: object) -> Method:
    """Case and hyphens do not matter."""
    spelling = "".join(filter(str.isalnum, text_of(name).lower()))
    for method in METHODS.values():
        if method.name.replace("-", "") == spelling:
            return method
    raise unknown_name("method", name, METHODS)
