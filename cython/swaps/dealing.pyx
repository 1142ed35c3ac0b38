"""Puts lines right one after another, each by an exact choice among swaps that leave the earlier ones as they are."""

from array import array

from basics cimport address, next_random
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport llabs
from libc.string cimport memset

cdef enum:
    MOST_OPTIONS = 8  # For one cell, with that of keeping its item.
    PATIENCE = 8  # Tries at a line before the one before it is dealt again.
    RARITY_OF_LEAPS = 16

cdef struct Group:  # Slots that lie on the same earlier lines. Those before `middle` are on this line too.
    int32_t start, middle, end

cdef struct Choice:  # A slot may swap with first, first + stride, ...; option 0 is to stay.
    int32_t slot, first, stride, options


cdef class Dealer:
    """It takes an `algebra.dealing.DealingPlan`. `items` has the item in each of its slots."""

    cdef const Group* groups
    cdef const int32_t* starts
    cdef const int64_t* targets
    cdef const int64_t* addends
    cdef int32_t* item_in
    cdef int32_t* tries_left
    cdef int32_t* table
    cdef int64_t* sums[2]
    cdef Choice* choices[3]  # Those of the two halves that meet, and the rest.
    cdef int counts[3]
    cdef int sizes[2]
    cdef int lines, depth, most_sums
    cdef bint is_whole  # The halves hold every way to fill the line.
    cdef int64_t work, retreats
    cdef uint64_t chance
    cdef object arrays
    cdef readonly object items
    cdef readonly bint is_stuck
    """A line that no swap can change is wrong, so this way of dealing does not suit the lines."""

    def __init__(self, plan, uint64_t seed):
        cdef int slots = len(plan.addends)
        self.lines, self.most_sums, self.chance = len(plan.targets), plan.most_sums, seed
        self.items = array("i", range(slots))
        tries, table = array("i", [PATIENCE]) * (self.lines + 1), array("i", [0]) * (8 * self.most_sums)
        sums, choices = array("q", [0]) * (2 * self.most_sums), array("i", [0]) * (12 * slots)
        self.arrays = plan, tries, table, sums, choices
        self.groups, self.starts = <Group*>address(plan.groups), <int32_t*>address(plan.starts)
        self.targets, self.addends = <int64_t*>address(plan.targets), <int64_t*>address(plan.addends)
        self.item_in, self.tries_left = <int32_t*>address(self.items), <int32_t*>address(tries)
        self.table = <int32_t*>address(table)
        self.sums[0] = <int64_t*>address(sums)
        self.sums[1] = self.sums[0] + self.most_sums
        for part in range(3):
            self.choices[part] = <Choice*>address(choices) + <int>part * slots

    def deal(self, int64_t work):
        """Go on for about so many nanoseconds' worth. Returns how many lines are left."""
        with nogil:
            self.work = 0
            while self.depth < self.lines and self.work < work and not self.is_stuck:
                if self.tries_left[self.depth] <= 0 and self.depth:
                    self.retreat()
                    continue
                self.tries_left[self.depth] -= 1
                if self.mend(self.depth):
                    self.depth += 1
                    self.tries_left[self.depth] = PATIENCE
        return self.lines - self.depth

    cdef inline void retreat(self) noexcept nogil:
        """Mostly by one line. The fault may lie far back, so it goes twice as far half as often."""
        self.retreats += 1
        cdef int64_t leap = (self.retreats & -self.retreats) // RARITY_OF_LEAPS
        self.depth = max(self.depth - max(leap, 1), 0)

    cdef inline int below(self, int bound) noexcept nogil:
        return (next_random(&self.chance) >> 32) * <uint64_t>bound >> 32

    cdef inline void swap(self, int a, int b) noexcept nogil:
        self.item_in[a], self.item_in[b] = self.item_in[b], self.item_in[a]

    cdef inline int partner(self, const Choice* choice, int option) noexcept nogil:
        return choice.first + (option - 1) * choice.stride if option else choice.slot

    cdef inline int64_t gain(self, const Choice* choice, int option) noexcept nogil:
        return self.addends[self.item_in[self.partner(choice, option)]] - self.addends[self.item_in[choice.slot]]

    cdef bint mend(self, int line) noexcept nogil:
        cdef int64_t wanted = self.targets[line] - self.shuffle(line)
        if not self.counts[0]:
            self.is_stuck = wanted != 0
            self.tries_left[line] = 0
            return wanted == 0
        cdef int64_t middle = self.list_sums(0) + self.list_sums(1)
        cdef int hits = self.meet(middle + self.approach(wanted - middle))
        if self.is_whole:  # Another try would meet the same ways again.
            self.tries_left[line] = min(self.tries_left[line], hits - 1)
        return hits > 0

    cdef int64_t shuffle(self, int line) noexcept nogil:
        """Put random items on the line, give each cell others to choose from, and return the line's sum."""
        cdef int at, slot, inside, outside, options, half
        cdef int64_t total = 0
        cdef Group group
        self.counts[0] = self.counts[1] = self.counts[2] = 0
        self.sizes[0] = self.sizes[1] = 1
        self.is_whole = True
        for at in range(self.starts[line], self.starts[line + 1]):
            group = self.groups[at]
            inside, outside = group.middle - group.start, group.end - group.middle
            for slot in range(group.start, min(group.end - 1, group.start + MOST_OPTIONS * inside)):
                self.swap(slot, slot + self.below(group.end - slot))
                self.work += 4
            for slot in range(group.start, group.middle):
                total += self.addends[self.item_in[slot]]
                options = min(1 + (outside + group.middle - slot - 1) // inside, MOST_OPTIONS)
                half = self.sizes[1] < self.sizes[0]
                if self.sizes[half] * options > self.most_sums:
                    half = 2
                elif options > 1:
                    self.sizes[half] *= options
                if options > 1:
                    self.choices[half][self.counts[half]] = Choice(slot, slot + inside, inside, options)
                    self.counts[half] += 1
                self.is_whole &= not outside or (inside == 1 and half < 2 and options > outside)
        self.work += 100 + 3 * (self.sizes[0] + self.sizes[1])
        return total

    cdef int64_t list_sums(self, int half) noexcept nogil:
        """The gain of every combination of the half's options, the first choice changing fastest. Returns their mean."""
        cdef int64_t* sums = self.sums[half]
        cdef int64_t gain, mean = 0
        cdef int size = 1, at, option, place
        sums[0] = 0
        for at in range(self.counts[half]):
            for option in range(1, self.choices[half][at].options):
                gain = self.gain(self.choices[half] + at, option)
                mean += gain // self.choices[half][at].options
                for place in range(size):
                    sums[option * size + place] = sums[place] + gain
            size *= self.choices[half][at].options
        return mean

    cdef int64_t approach(self, int64_t wanted) noexcept nogil:
        """Let the cells that are in neither half gain as nearly so much as they can. Returns what is still wanted."""
        cdef const Choice* choice
        cdef int at, option, best
        for at in range(self.counts[2]):
            choice, best = self.choices[2] + at, 0
            for option in range(1, choice.options):
                if llabs(wanted - self.gain(choice, option)) < llabs(wanted - self.gain(choice, best)):
                    best = option
            wanted -= self.gain(choice, best)
            self.swap(choice.slot, self.partner(choice, best))
            self.work += 30
        return wanted

    cdef int meet(self, int64_t wanted) noexcept nogil:
        """Take a combination from each half, so that they gain exactly so much. Returns how many do, up to PATIENCE."""
        cdef const int64_t* left = self.sums[0]
        cdef int bits = 2, hits = 0, place = 0, at, first = 0, second = 0
        while 1 << bits < 4 * self.sizes[0]:
            bits += 1
        cdef int mask = (1 << bits) - 1
        memset(self.table, 0, sizeof(int32_t) << bits)
        for place in range(self.sizes[0]):
            self.table[self.entry(left[place], bits, mask)] = place + 1
        for place in range(self.sizes[1]):
            at = self.table[self.entry(wanted - self.sums[1][place], bits, mask)]
            if at:
                first, second, hits = first if hits else at - 1, second if hits else place, hits + 1
                if hits == PATIENCE or not self.is_whole:
                    break
        self.work += 5 * (self.sizes[0] + place)
        self.take(0, first)
        self.take(1, second)
        return hits

    cdef inline int entry(self, int64_t gain, int bits, int mask) noexcept nogil:
        """Where the table has a combination of the first half with this gain, or has room for one."""
        cdef int at = <uint64_t>gain * 0x9E3779B97F4A7C15ULL >> 64 - bits
        while self.table[at] and self.sums[0][self.table[at] - 1] != gain:
            at = at + 1 & mask
        return at

    cdef void take(self, int half, int combination) noexcept nogil:
        cdef const Choice* choice
        cdef int at
        for at in range(self.counts[half] if combination else 0):
            choice = self.choices[half] + at
            self.swap(choice.slot, self.partner(choice, combination % choice.options))
            combination //= choice.options
