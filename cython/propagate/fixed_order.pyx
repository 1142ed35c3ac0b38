"""A depth-first search that fills cells in a fixed order, for lines whose sums or cells must differ. It can be paused.

A value v is bit v - 1 of a mask, and a sum is a bit of a wider one. Each running sum, and each mask of a line's values,
has a register for every cell that changes it, so going back undoes nothing.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from basics cimport address, lowest_bit

cdef extern from * nogil:
    """
    typedef unsigned __int128 Sums;
    /* The values that bring a running sum to one of these sums. */
    static inline uint64_t values_reaching(Sums sums, int64_t sum) {
        sum += 1;
        return sum >= 128 || sum <= -64 ? 0 : (uint64_t)(sum >= 0 ? sums >> sum : sums << -sum);
    }
    static inline Sums sum_bit(int64_t sum) { return (uint64_t)sum < 128 ? (Sums)1 << sum : 0; }
    """
    ctypedef unsigned long long Sums
    uint64_t values_reaching(Sums sums, int64_t sum)
    Sums sum_bit(int64_t sum)

cdef enum:  # As in engines/fixed/steps.py.
    MAX_CELLS = 64
    MAX_LINES = 4  # Through one cell.
    REGISTERS = 1024

cdef struct SumUse:
    int64_t before, after  # Registers.
    int64_t blanks  # Those of the line that this cell leaves.
    int64_t due  # The register of the sum that the line must have, or -1 if any free one will do.
    int64_t total_before, total_after  # Of what the open lines of its group must add up to, or -1.
    int64_t settles  # Whether the group then has one open line, which that total is due to.

cdef struct ApartUse:
    int64_t before, after

cdef struct Step:
    int64_t cell, allowed, sum_count, apart_count
    int64_t floor  # An earlier cell that this one must exceed, or -1.
    SumUse sums[MAX_LINES]  # Those that it fills up come first.
    ApartUse aparts[MAX_LINES]


@cython.final
cdef class Backtracker:
    cdef Step steps[MAX_CELLS]
    cdef int64_t registers[REGISTERS]
    cdef uint64_t unused[MAX_CELLS + 1]
    cdef uint64_t untried[MAX_CELLS + 1]
    cdef uint64_t free_sums[MAX_CELLS + 1][2]  # Python's objects are not aligned for wider integers.
    cdef signed char square[MAX_CELLS]
    cdef int size, depth, top
    cdef bint distinct

    def __init__(self, steps, registers, uint64_t values, bint distinct, int width, prefix):
        """`steps` is an int64 array of Steps. The first `width` sums are free, and `prefix` has the first values."""
        cdef int index
        self.size, self.distinct = len(steps) * sizeof(int64_t) // sizeof(Step), distinct
        assert self.size <= MAX_CELLS and len(registers) <= REGISTERS and 0 <= width < 128
        memcpy(self.steps, address(steps), self.size * sizeof(Step))
        for index in range(len(registers)):
            self.registers[index] = registers[index]
        self.unused[0] = values
        self.keep_free(0, sum_bit(width) - 1)
        self.untried[0] = self.candidates(0)
        for value in prefix:
            if not (1 <= value <= 64 and self.untried[self.top] >> <int>(value - 1) & 1 and self.enter(self.top, value)):
                self.depth = -1
                return
            self.depth = self.top = self.top + 1

    @property
    def finished(self):
        return self.depth < self.top

    def choices(self):
        """The values that the first cell after the prefix may have."""
        cdef int value
        if self.finished:
            return []
        return [value for value in range(1, 65) if self.untried[self.top] >> (value - 1) & 1 and self.enter(self.top, value)]

    def run(self, int64_t work, int64_t limit, found=None):
        """Search so many nodes, or until `limit` squares are met, and return how many were. `found` gets them, as int8."""
        cdef signed char* rows = NULL if found is None else <signed char*>address(found)
        cdef int64_t count = 0
        cdef int depth = self.depth, value
        with nogil:
            while depth >= self.top and count < limit and work > 0:
                if depth == self.size:
                    if rows:
                        memcpy(rows + count * self.size, self.square, self.size)
                    count, depth = count + 1, depth - 1
                elif self.untried[depth]:
                    value = lowest_bit(self.untried[depth]) + 1
                    self.untried[depth] &= self.untried[depth] - 1
                    depth, work = depth + self.enter(depth, value), work - 1
                else:
                    depth -= 1
        self.depth = depth
        return count

    def probe(self, int paths):
        """Knuth's estimates of the nodes at each depth, and last of the squares, from random paths with a fixed seed."""
        cdef double[MAX_CELLS + 1] sizes
        cdef double weight
        cdef uint64_t untried, random = 0
        cdef int depth, alive, value, chosen = 0, path
        for depth in range(self.size + 1):
            sizes[depth] = 0
        for path in range(0 if self.finished else paths):
            weight = 1
            for depth in range(self.top, self.size):
                untried, alive = self.untried[depth], 0
                while untried:
                    value = lowest_bit(untried) + 1
                    untried &= untried - 1
                    sizes[depth] += weight
                    if self.enter(depth, value):
                        random, alive = random * 6364136223846793005ULL + 1442695040888963407ULL, alive + 1
                        chosen = chosen if (random >> 33) % alive else value
                weight *= alive
                if not (alive and self.enter(depth, chosen)):
                    break
            sizes[self.size] += weight
        return [sizes[depth] / paths for depth in range(self.size + 1)]

    cdef inline Sums free_at(self, int depth) noexcept nogil:
        cdef Sums sums
        memcpy(&sums, self.free_sums[depth], sizeof(Sums))
        return sums

    cdef inline void keep_free(self, int depth, Sums sums) noexcept nogil:
        memcpy(self.free_sums[depth], &sums, sizeof(Sums))

    cdef inline Sums open_to(self, const SumUse* use, Sums free) noexcept nogil:
        return free if use.due < 0 else sum_bit(self.registers[use.due])

    cdef inline uint64_t candidates(self, int depth) noexcept nogil:
        cdef const Step* step = &self.steps[depth]
        cdef uint64_t values = self.unused[depth] & <uint64_t>step.allowed
        cdef int index
        for index in range(step.apart_count):
            values &= ~<uint64_t>self.registers[step.aparts[index].before]
        if step.floor >= 0:
            values &= <uint64_t>-2 << (self.square[step.floor] - 1)
        for index in range(step.sum_count):
            if step.sums[index].blanks:
                break
            values &= values_reaching(
                self.open_to(&step.sums[index], self.free_at(depth)), self.registers[step.sums[index].before]
            )
        return values

    cdef inline bint enter(self, int depth, int value) noexcept nogil:
        """Give the cell at this depth one of its candidates. False if that is a dead end."""
        cdef const Step* step = &self.steps[depth]
        cdef const SumUse* use
        cdef int64_t* registers = self.registers
        cdef uint64_t bit = 1ULL << (value - 1)
        cdef uint64_t unused = self.unused[depth] & ~bit if self.distinct else self.unused[depth]
        cdef Sums free = self.free_at(depth), taken
        cdef int64_t total
        cdef int index
        for index in range(step.sum_count):
            use = &step.sums[index]
            registers[use.after] = total = registers[use.before] + value
            if use.blanks:
                if use.blanks == 1 and not values_reaching(self.open_to(use, free), total) & unused:
                    return False
            elif use.due < 0:
                taken = sum_bit(total)
                if not free & taken:
                    return False
                free ^= taken
                if use.total_after >= 0:
                    registers[use.total_after] = total = registers[use.total_before] - total
                    if use.settles:
                        taken = sum_bit(total)
                        if not free & taken:
                            return False
                        free ^= taken
        for index in range(step.apart_count):
            registers[step.aparts[index].after] = registers[step.aparts[index].before] | <int64_t>bit
        self.square[step.cell], self.unused[depth + 1] = value, unused
        if depth + 1 == self.size:
            return True
        self.keep_free(depth + 1, free)
        self.untried[depth + 1] = self.candidates(depth + 1)
        return self.untried[depth + 1] != 0
