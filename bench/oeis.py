"""Checks the OEIS sequences of oeis.toml term by term: python bench/oeis.py [A-NUMBER ...]."""

import argparse
import json
import math
import re
import tempfile
import tomllib
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from sympy import primerange

from harness import Goals, cpu_seconds, expect, magicenum

DATA = Path(__file__).with_suffix(".toml")
BLANK = re.compile(r"\{(\d*)n([+-]\d+)?\}")
MINUTE = 60


@dataclass
class Row:
    """One table of oeis.toml, whose opening lines explain the fields."""

    name: str
    what: str
    command: str
    offset: int
    terms: str
    first: int | None = None
    last: int | None = None
    b_file: int | None = None
    further: str = ""
    routes: list[str] = field(default_factory=list)

    @property
    def published(self) -> dict[int, int]:
        return dict(enumerate(map(int, self.terms.split()), self.offset))

    @property
    def unpublished(self) -> dict[int, int]:
        return dict(enumerate(map(int, self.further.split()), max(self.published) + 1))

    @property
    def span(self) -> range:
        return range(self.first or self.offset, (self.last or max(self.published)) + 1)

    @property
    def is_one_command(self) -> bool:
        return self.command.startswith("sequence")

    def command_for(self, span: range) -> str:
        """The command of `sequence` for all these n, or another verb's with its blanks."""
        if not self.is_one_command:
            return self.command
        return BLANK.sub(lambda blank: f"{filled(blank[0], span[0])}..{filled(blank[0], span[-1])}", self.command)


def filled(text: str, n: int) -> str:
    return BLANK.sub(lambda blank: str(int(blank[1] or 1) * n + int(blank[2] or 0)), text)


def answer(command: str, cache: str) -> dict:
    options = ["--json"] if command.startswith("series") else ["--json", "--threads", 1, "--quiet"]
    return json.loads(magicenum(*command.split(), *options, env={"MAGICENUM_CACHE": cache}).result)


def has_total(values: list[int], size: int, total: int) -> bool:
    """Whether `size` of the ascending values can add up to the total."""
    slack = total - sum(values[:size])
    # A value that is far from where the least `size` end can be neither left out nor taken in.
    near = [value for value in values if values[size] - slack <= value <= values[size - 1] + slack]
    taken = [value for value in near if value < values[size]]
    reached = {(0, 0)}
    for value in near:
        reached |= {(count + 1, part + value) for count, part in reached}
    return (len(taken), sum(taken) + slack) in reached


def has_pairs(primes: list[int], n: int, total: int) -> bool:
    """Whether enough odd primes pair up for an associative square with this sum."""
    mean, rest = divmod(total, n)
    if rest or (n % 4 == 2 and mean % 2 == 0):  # A quadrant has that mean too, and an odd number of odd cells.
        return False
    return len(set(primes) & {2 * mean - prime for prime in primes}) >= n * n


def confirm_least_primes(square: list[list[int]], command: str) -> None:
    """A second proof, without the package: the square is what was asked for, and no odd primes allow a smaller sum."""
    n, total, cells = len(square), sum(square[0]), list(chain(*square))
    primes = [1] * ("1,primes" in command) + list(primerange(3, 2 * max(cells)))
    diagonals = [[row[i] for i, row in enumerate(rows)] for rows in (square, square[::-1])]
    expect("the sums", {sum(line) for line in chain(square, zip(*square, strict=True), diagonals)}, {total})
    expect("the different primes", len(set(cells) & set(primes)), n * n)
    smaller = range(total - 2, sum(primes[: n * n]) // n - 1, -2)  # All sums of n odd values have one parity.
    if "associative" in command:
        expect("the opposite cells", {a + b for a, b in zip(cells, cells[::-1], strict=True)}, {2 * total // n})
        expect("the smaller sums", [each for each in smaller if has_pairs(primes, n, each)], [])
    else:
        expect("the smaller sums", [each for each in smaller if has_total(primes, n * n, n * each)], [])


def term(row: Row, n: int, cache: str) -> int:
    """A count, or a best value that is proved."""
    found = answer(filled(row.command, n), cache)
    if "count" in found:
        return found["count"]
    expect(f"the proof of {row.name}({n})", found["proved"], True)
    if n in row.unpublished:
        confirm_least_primes(found["square"], row.command)
    return found["value"]


def solutions(row: Row, n: int) -> int:
    """What the command must give: the term, except where the entry counts many solutions as one."""
    wanted = (row.published | row.unpublished)[n]
    if row.name == "A342467":  # The cells within a side may be in any order.
        return wanted * math.factorial(n - 2) ** 3
    if row.name == "A091990":  # So may those of a border, round any square of order n - 2 in any of 8 positions.
        inner = solutions(row, n - 2) if n > 6 else {5: 1, 6: 880}[n]
        return wanted * math.factorial(n - 2) ** 2 * 8 * inner
    return wanted


def check(row: Row, span: range) -> float:
    """Work out these terms and compare them. The result is the CPU time, which includes compiling."""
    start = cpu_seconds()
    with tempfile.TemporaryDirectory() as cache:
        if row.is_one_command:
            terms, blank = answer(row.command_for(span), cache)["terms"], row.command.split()[-1]
            found = [terms[filled(blank, n)] for n in span]
        else:
            found = [term(row, n, cache) for n in span]
    for n, each in zip(span, found, strict=True):
        expect(f"{row.name}({n})", each, solutions(row, n))
    return cpu_seconds() - start


def main() -> None:
    rows = {name: Row(name, **fields) for name, fields in tomllib.loads(DATA.read_text()).items()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="A-NUMBER", help="only these rows")
    parser.add_argument("--further", action="store_true", help="instead check the terms past the published ones")
    options = parser.parse_args()
    if unknown := set(options.names) - set(rows):
        parser.error(f"there is no row {unknown.pop()}")
    goals, whole = Goals(), 0
    for row in (rows[name] for name in options.names or rows):
        if options.further:
            for route in row.routes:
                span = range(min(row.unpublished), max(row.unpublished) + 1)
                seconds = check(replace(row, command=route), span)
                goals.note(f"{row.name}, {span[0]} to {span[-1]}: {route}", f"{seconds:.1f} s")
            continue
        seconds = check(row, row.span)
        whole += row.span[-1] == max(row.published) and seconds <= MINUTE
        goals.note(f"{row.name}, to {row.span[-1]} of {max(row.published)}: {row.what}", f"{seconds:.1f} s")
    if not options.names and not options.further:
        goals.at_least("sequences that reach their last listed term in a minute", whole, 30, "")
    goals.finish()


if __name__ == "__main__":
    main()
