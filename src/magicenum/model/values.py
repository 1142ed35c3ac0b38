"""The values that cells may take, and the SPEC notation for them: `1..9,12,primes:20..50`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, islice

from magicenum.model.errors import InputError, quoted, warn
from magicenum.model.numbers import whole_number

MAX_VALUES = 100_000
MAX_MAGNITUDE = 10**15

ValuesLike = str | int | Iterable[int]

_NUMBER = r"[-+]?[0-9]{1,30}"
_ITEM = re.compile(rf"(?:(primes|odd|even)\s*:\s*)?({_NUMBER})\s*\.\.\s*({_NUMBER})|({_NUMBER})", re.IGNORECASE)


def parse_values(values: ValuesLike) -> tuple[int, ...]:
    """The values in ascending order, each as often as it was listed."""
    if isinstance(values, str):
        listed = _parse_spec(values)
    elif isinstance(values, Iterable) and getattr(values, "ndim", None) != 0:
        listed = [_value(value) for value in _within_limit(getattr(values, "flat", values))]
    else:
        listed = [_value(values)]
    return tuple(sorted(listed))


def format_values(values: Sequence[int]) -> str:
    """A SPEC for ascending values, with runs written as ranges."""
    items = []
    for _, run in groupby(enumerate(values), key=lambda entry: entry[1] - entry[0]):
        numbers = [str(value) for _, value in run]
        items += [f"{numbers[0]}..{numbers[-1]}"] if len(numbers) > 2 else numbers
    return ",".join(items)


def _parse_spec(spec: str) -> list[int]:
    listed: list[int] = []
    in_ranges: Counter[int] = Counter()
    for item in spec.replace("−", "-").strip().removesuffix(",").split(","):
        match = _ITEM.fullmatch(item.strip())
        if match is None:
            raise InputError(
                f"{quoted(item.strip())} is not a value or a range; write integers, a..b, primes:a..b, "
                "odd:a..b or even:a..b, with commas between them."
            )
        if match[4] is not None:
            listed.append(_value(int(match[4])))
        else:
            run = _within_limit(_range((match[1] or "").lower(), _value(int(match[2])), _value(int(match[3]))))
            in_ranges.update(run)
            listed += run
        _require_at_most_limit(len(listed))
    if overlap := sorted(value for value, copies in in_ranges.items() if copies > 1):
        shown = quoted(format_values(overlap))
        warn(f"The ranges overlap, so {shown} may be used more than once.")
    return listed


def _range(kind: str, low: int, high: int) -> Iterable[int]:
    if low > high:
        raise InputError(f"The range {low}..{high} runs backwards; write {high}..{low}.")
    if kind == "primes":
        from sympy import primerange

        # A span this wide holds too many primes at any size; say so before looking for them.
        _require_at_most_limit((high - max(low, 0)) // 40)
        return map(int, primerange(low, high + 1))
    if kind:
        return range(low + (low + (kind == "odd")) % 2, high + 1, 2)
    return range(low, high + 1)


def _value(value: object) -> int:
    number = whole_number(value, "A value")
    if abs(number) > MAX_MAGNITUDE:
        raise InputError(f"The value {quoted(number)} is outside the limits of -10^15 to 10^15.")
    return number


def _within_limit(values: Iterable[int]) -> list[int]:
    listed = list(islice(values, MAX_VALUES + 1))
    _require_at_most_limit(len(listed))
    return listed


def _require_at_most_limit(count: int) -> None:
    if count > MAX_VALUES:
        raise InputError(f"There are more than {MAX_VALUES:,} values, which is the limit.")
