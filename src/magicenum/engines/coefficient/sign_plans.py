"""The ways to split a Part into factors for the method of signs, and what each would cost."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from magicenum.algebra.elimination import independent
from magicenum.engines.coefficient.blocks import Block
from magicenum.engines.coefficient.frequencies import Frequencies, modulus_above
from magicenum.engines.coefficient.lines import MOST_SLOTS, LineFactor
from magicenum.engines.coefficient.listing import MOST_CLASSES, value_bits
from magicenum.engines.coefficient.method import BATCH, CYCLE, Cost
from magicenum.engines.coefficient.modular import primes_needed
from magicenum.engines.coefficient.parts import SINGLE, Part, Slot, connected, most_fillings, parallel_classes
from magicenum.engines.coefficient.signs import Signs
from magicenum.engines.coefficient.symmetry import symmetries
from magicenum.engines.coefficient.tables import MOST_FIXED_SIGNS, SignLayout, Size

_LEAST_RUNNING = 4
_MOST_FACTORS = 32
_LOOSE_SLOTS_TOGETHER = 3
_MOST_MOVES = 5_000
_BATCH_SECONDS = 3e-4
_BYTE_SECONDS = 1e-8
"""What a byte of memory is worth."""
_LONG_BATCH_SECONDS = 0.4
"""A batch cannot be cut, so some time is given up to keep it near this."""


def sign_methods(part: Part, route: int, memory: int) -> Iterator[Signs]:
    if not (bits := value_bits(part, route)) or (not part.has_pairs and len(bits) > MOST_CLASSES):
        return
    planner = _Planner(part, bits, route, memory)
    if planner.classes - 1 >= _LEAST_RUNNING:
        yield from planner.by_blocks()
        yield from planner.by_lines()


class _Planner:
    def __init__(self, part: Part, bits: dict[int, int], route: int, memory: int) -> None:
        self.given, self.bits, self.route, self.memory = part, bits, route, memory
        one_of_each = {bit % MOST_CLASSES: value for value, bit in sorted(bits.items())}
        self.classes, self.is_mixed = len(one_of_each), len({slot.cells for slot in part.slots}) > 1
        self.spare = 0 if self.is_mixed else self.classes - len(part.slots)
        spare = Slot(tuple(sorted(one_of_each.values())), part.slots[0].cells)
        rows = tuple(row + (0,) * self.spare for row in part.rows)
        self.part = part._replace(slots=part.slots + (spare,) * self.spare, rows=rows)

    def by_blocks(self) -> Iterator[Signs]:
        """Every equation is kept within a factor."""
        part = self.part
        if self.is_mixed and sum(len(slot.cells) for slot in part.slots) < len(part.stock):
            return
        supports = [part.support(equation) for equation in range(len(part.rows))]
        # Where pairs take whole classes, so must the single slots between them.
        singles = [index for index, slot in enumerate(part.slots) if slot.cells == SINGLE and self.is_mixed]
        groups = connected(len(part.slots), [*supports, singles, range(len(self.given.slots), len(part.slots))])
        chosen: list[tuple[Block, Size]] = []
        for slots in groups if len(groups) > 1 else ():
            block = part.restricted(slots, [index for index, support in enumerate(supports) if support[0] in slots])
            hubs = tuple(slot for slot in range(len(slots)) if sum(map(bool, block.column(slot))) != 1)
            if singles and singles[0] in slots:
                ways = [Block(block, self.classes - len(part.slots) + len(slots))]
            else:
                ways = [Block(block, len(slots), each) for each in {(), hubs} if len(each) < len(slots)]
            if not (sized := [(way, size) for way in ways if (size := way.size(self.bits))]):
                return
            chosen.append(min(sized, key=self._rough_seconds))
        if 0 < len(chosen) <= _MOST_FACTORS:
            powers = Counter(block for block, _ in chosen)
            factors = tuple(block._replace(power=power) for block, power in powers.items())
            yield self._laid_out(factors, list(dict(chosen).values()), Frequencies(), self.classes - 1)

    def by_lines(self) -> Iterator[Signs]:
        """Some lines that share no slot are the factors, and the other equations go by frequencies."""
        part = self.part
        sizes = {1, -1} if part.has_pairs else {1}
        plain = [index for index, row in enumerate(part.rows) if set(row) - {0} <= sizes]
        plain = [index for index in plain if len(part.support(index)) <= MOST_SLOTS]
        for exact in () if self.is_mixed else parallel_classes(part, plain)[:3]:
            order = [*exact, *(index for index in range(len(part.rows)) if index not in exact)]
            basis = independent((*part.rows[index], part.targets[index]) for index in order)
            outer = [order[place] for place in basis[len(exact) :]]
            modulus = modulus_above((max(self.given.misses(index)) for index in outer), part.spacing) + 2 * self.route
            frequencies = Frequencies(tuple(range(len(exact), len(exact) + len(outer))), modulus)
            kept = part.restricted(range(len(part.slots)), [*exact, *outer])
            frequencies = frequencies.with_symmetry(kept) if frequencies.is_within_limits else frequencies
            frequencies = frequencies._replace(equations=tuple(outer))
            lines = self._lines(exact, outer)
            if outer and len(lines) <= _MOST_FACTORS:
                lines, signs = self._using_parity(lines)
                yield self._laid_out(lines, [line.size(self.bits) for line in lines], frequencies, signs)

    def _lines(self, exact: Sequence[int], outer: Sequence[int]) -> tuple[LineFactor, ...]:
        """The highest power comes last, where the kernel multiplies by it most cheaply."""
        loose = [slot for slot in range(len(self.part.slots)) if not any(self.part.column(slot, exact))]
        lines = Counter(self._line(self.part.support(equation), [equation], outer) for equation in exact)
        for start in range(0, len(loose), _LOOSE_SLOTS_TOGETHER):
            lines[self._line(loose[start : start + _LOOSE_SLOTS_TOGETHER], [], outer)] += 1
        return tuple(line._replace(power=lines[line]) for line in sorted(lines, key=lines.__getitem__))

    def _line(self, slots: Sequence[int], own: Sequence[int], outer: Sequence[int]) -> LineFactor:
        """In a standard form, so that like lines are equal. A pair that is subtracted goes by its other cell."""
        part, members = self.part, []
        for index in slots:
            slot, column = part.slots[index], part.column(index, outer)
            is_subtracted = part.column(index, own) == (-1,)
            members.append((slot.moved(-1), tuple(-size for size in column)) if is_subtracted else (slot, column))
        in_order, columns = zip(*sorted(members), strict=True)
        rows, targets = ((1,) * len(slots),) * len(own), tuple(part.targets[index] for index in own)
        return LineFactor(part._replace(slots=in_order, rows=rows, targets=targets), columns)

    def _using_parity(self, lines: tuple[LineFactor, ...]) -> tuple[tuple[LineFactor, ...], int]:
        """The lines, and how many signs vary. The last sign never does, as the product's degree is known.

        A line's target says whether it has an odd number of odd values. If that is known of every factor, it is
        known of the product, and a second sign may be left out.
        """
        spacing, signs = self.part.spacing, self.classes - 1
        odd = sum({1 << bit % MOST_CLASSES for value, bit in self.bits.items() if value // spacing % 2})
        last, *others = sorted(lines, key=lambda line: (bool(line.part.targets), line.power % 2 == 0))
        is_known = all(line.part.targets for line in others) and last.power % 2
        if not is_known or any(value % spacing for value in self.bits) or odd >> signs - 1 in (0, 3):
            return lines, signs
        rest = odd.bit_count() - sum(line.power * (line.part.targets[0] // spacing) for line in others)
        if signs == _LEAST_RUNNING or (last.power > 1 and not last.part.targets):
            return lines, signs
        return (last._replace(parity=(odd, rest % 2)), *others), signs - 1

    def _rough_seconds(self, way: tuple[Block, Size]) -> tuple[float, int]:
        block, size = way
        summing = 2 ** (self.classes - 1) / BATCH * _pattern_cycles(size) * CYCLE
        return size.setup_seconds + summing + _shared_bytes(size) * _BYTE_SECONDS, len(block.hubs)

    def _laid_out(
        self, factors: tuple[Block | LineFactor, ...], sizes: list[Size], frequencies: Frequencies, signs: int
    ) -> Signs:
        bound, divisor, is_modular = most_fillings(self.given), 1, isinstance(factors[0], LineFactor)
        if is_modular and 2**32 < frequencies.orbits << signs < 2**64:  # Then it is worth looking for a prime to save.
            divisor = len(symmetries(self.given, range(len(self.given.rows)), _MOST_MOVES))
        primes = primes_needed(bound, divisor)
        product = 2.5 * sum(factor.power for factor in factors) * (1 if is_modular else primes)

        def cost(layout: SignLayout) -> tuple[Cost, float]:
            """That of the whole, and the seconds of a batch."""
            cycles = (product + sum(map(_pattern_cycles, sizes))) * 2**layout.running
            batch = _BATCH_SECONDS * len(sizes) + CYCLE * (cycles + sum(_table_cycles(size, layout) for size in sizes))
            batches = -(-(min(frequencies.orbits, 10**200) << layout.fixed) // BATCH) * (primes if is_modular else 1)
            rows = sum(_thread_rows(size, layout) for size in sizes)
            setup, shared = sum(size.setup_seconds for size in sizes), sum(map(_shared_bytes, sizes))
            return Cost(batch * batches, setup, shared, rows * 8 * BATCH, max(map(_shared_bytes, sizes))), batch

        most_fixed = min(signs - _LEAST_RUNNING, MOST_FIXED_SIGNS)
        layouts = [SignLayout(signs - fixed, fixed) for fixed in reversed(range(most_fixed + 1))]
        costs = {layout: cost(layout) for layout in layouts}
        short = max(_LONG_BATCH_SECONDS, 2 * min(batch for _, batch in costs.values()))

        def score(layout: SignLayout) -> tuple[int, float]:
            whole, batch = costs[layout]
            return max(whole.least_bytes, self.memory), whole.seconds * math.sqrt(max(1.0, batch / short))

        layout = min(costs, key=score)
        plan = (costs[layout][0], frequencies, bound, divisor, primes, factors, layout, math.factorial(self.spare))
        return Signs(self.given, *plan, route=self.route)


def _pattern_cycles(size: Size) -> float:
    return size.width * (size.degree * 1.3 + 3) + size.leaves * 1.2


def _table_cycles(size: Size, layout: SignLayout) -> float:
    shifting = layout.rows(size.degree) * size.width * (5 * size.degree + 15)
    return shifting + size.monomials * (12 + 4 * size.splits) + size.side_rows * 20


def _thread_rows(size: Size, layout: SignLayout) -> int:
    scratch = layout.scratch_rows(size.degree, size.width, size.leaves)
    return layout.rows(size.degree) * size.width + scratch + size.side_rows


def _shared_bytes(size: Size) -> int:
    """They are held twice while they are put in order."""
    return int(size.monomials * 14)
