"""Matches a request to a method, or says exactly why none will do."""

from collections.abc import Collection

from magicenum.construct.catalogue import LARGEST_ORDER, METHODS, Method, find_method, with_implied
from magicenum.model.cells import MAX_SWAPPED_ORDER
from magicenum.model.errors import ImpossibleError, InputError, TooLargeError

_OPTION_NAMES = {"jump": "break", "abc": "a, b and c"}


def choose_method(n: int, name: object, families: set[str], options: Collection[str], seeded: bool) -> Method | None:
    """The named method if it can do the job; otherwise the first that takes the options and gives the families.

    None means that no method applies, and a search is to be made.
    """
    method = None if name is None else find_method(name)
    if n > LARGEST_ORDER:
        raise TooLargeError(f"Order {n:,} is too large: squares are made up to order {LARGEST_ORDER:,}.")
    _require_existence(n, families)
    able = [other for other in METHODS.values() if other.orders.include(n) and n <= other.orders.largest]
    # Every rule holds for the square of order 1.
    suitable = [other for other in able if n == 1 or families <= other.families(n)]
    if not suitable and method is None and not options and n <= MAX_SWAPPED_ORDER:
        return None
    if not suitable:
        raise unknown_method(f"square of order {n} that is {listed(families)}")
    suitable.sort(key=lambda other: seeded and "random" not in other.keywords)
    if method is None and not options:
        return suitable[0]

    if method is None:
        candidates = [METHODS["step"]] if "step" in options else [*suitable, *able, *METHODS.values()]
        method = next(other for other in candidates if not set(options).isdisjoint(other.keywords))
    advice = f"'{suitable[0].name}' would do"
    if not method.orders.include(n):
        raise InputError(
            f"The {method.name} method does not take order {n} (its orders: {method.orders.text}); {advice}."
        )
    if n > method.orders.largest:
        raise TooLargeError(f"The {method.name} method goes up to order {method.orders.largest}; {advice} for {n}.")
    for option in options:
        if option not in method.keywords:
            takers = listed([other.name for other in METHODS.values() if option in other.keywords])
            raise InputError(
                f"The {method.name} method takes no {_OPTION_NAMES.get(option, option)}; that is for {takers}."
            )
    if method.is_walk and options:
        return method  # The walk itself tells which families it gives.
    promised = with_implied({"magic"}) if "units" in method.keywords and options else method.families(n)
    if n > 1 and not families <= promised:
        source = "from auxiliary squares that it is given" if options else f"at order {n}"
        raise InputError(
            f"The {method.name} method does not promise a square that is {listed(families - promised)} {source}; "
            f"{advice}{' without them' if options else ''}."
        )
    return method


def unknown_method(wanted: str) -> InputError:
    return InputError(f"No method is known here for a {wanted}.")


def listed(names: Collection[str]) -> str:
    *others, last = sorted(names)
    return f"{', '.join(others)} and {last}" if others else last


def _require_existence(n: int, families: set[str]) -> None:
    if n == 2:
        raise ImpossibleError("Order 2 is impossible: equal row and column sums would force two cells to be equal.")
    wanted = with_implied(families)
    singly_even = n % 4 == 2
    obstacles = (
        (singly_even and wanted & {"pandiagonal", "associative", "compact"}, "parity rules it out at every order 4k+2"),
        (singly_even and "franklin" in wanted, "the magic sum is odd, so half a row cannot have half of it"),
        (singly_even and "bent-diagonal" in wanted, "the magic sum is odd, so half a diagonal cannot have half of it"),
        (n % 2 and "axial" in wanted, "at an odd order, the whole middle column would hold the middle value"),
        (n % 2 and "compact" in wanted, "at an odd order, equal 2×2 blocks force values to repeat"),
        (
            (n == 3 and "pandiagonal" in wanted) or (n == 4 and wanted & {"ultramagic", "franklin"}),
            "its rules force values to repeat",
        ),
        (
            len(wanted & {"associative", "most-perfect", "concentric", "axial"}) > 1,
            "these families put a value's complement in different cells",
        ),
        (3 <= n <= 7 and "bimagic" in wanted, "the smallest bimagic squares have order 8"),
    )
    for applies, reason in obstacles:
        if applies:
            raise ImpossibleError(f"No square of order {n} is {listed(families)}, so none exists to make: {reason}.")
