# Chains of swaps that lower an objective as well as the misses. A step tries a swap in each lane of the evaluator.

from basics cimport address
from libc.math cimport INFINITY, fabs, rint
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint32_t, uint64_t, uintptr_t
from machine_entry cimport Entry
from sweep cimport draw, rough_log2

cdef enum:
    LANES = 64
    FACTOR_NANOSECONDS = 3  # Of a swap that is tried, for each equation that a slot may have, and one more.
    LANE_NANOSECONDS = 30

LANES_PER_STEP = LANES

cdef struct Register:  # Of whole numbers, a lane after another; a width of 0 is for doubles.
    char* data
    int width

cdef struct Member:  # One chain's rows of the arrays in `runs.Members`.
    int32_t* slot_of
    int32_t* item_in
    double* misses
    double* felt

cdef struct Swap:
    int mine, theirs, item, other  # Two slots, and their items. `mine` is negative if the lane has no swap.
    double luck, cost  # How many bits it may cost, and how many it costs in misses.


cdef Register register_of(array):
    return Register(<char*>address(array), 0 if array.dtype.kind == "f" else array.itemsize)


cdef inline double read(Register source, int lane) noexcept nogil:
    if source.width == 1:
        return (<int8_t*>source.data)[lane]
    if source.width == 2:
        return (<int16_t*>source.data)[lane]
    if source.width == 4:
        return (<int32_t*>source.data)[lane]
    return (<int64_t*>source.data)[lane] if source.width else (<double*>source.data)[lane]


cdef inline void write(Register target, Py_ssize_t place, int64_t value) noexcept nogil:
    if target.width == 1:
        (<int8_t*>target.data)[place] = value
    elif target.width == 2:
        (<int16_t*>target.data)[place] = value
    elif target.width == 4:
        (<int32_t*>target.data)[place] = value
    else:
        (<int64_t*>target.data)[place] = value


cdef class Population:
    """For one thread. It takes an `course.Course`, a `gauge.Gauge` and `runs.Members`, which it changes.

    A chain with several lanes keeps the first for its own square, and takes the others' changes to add up.
    """

    cdef int items, blanks, equations, width, paired, chains, lanes_each, most_tries
    cdef const int64_t* addends
    cdef const int64_t* values
    cdef const int32_t* cells
    cdef const int32_t* lines
    cdef const double* factors
    cdef const double* norms
    cdef const double* sum_factors
    cdef double sum_norm
    cdef double* marks
    cdef double* scores
    cdef double* burdens
    cdef int32_t* wrong
    cdef int32_t* admitted
    cdef int32_t* found
    cdef Member members[LANES]
    cdef Swap swaps[LANES]
    cdef Register grids, numerators, denominators, conditions
    cdef Entry entry
    cdef void* handle
    cdef int64_t step_work, try_work, tries
    cdef uint64_t chance
    cdef double sign
    cdef object arrays, gauge
    cdef double penalty, weight, hope  # In bits: for a squared miss, for a unit of the score, and of a swap's gain.
    cdef double reach, learning
    cdef double toll  # The bits for breaking the condition.
    cdef public double changes, gains  # The totals of the score's changes, and of the gains of the swaps that made any.
    cdef readonly double record  # The score of the arrangement in `found`.

    def __init__(self, course, gauge, members, found, double toll, uint64_t seed):
        tables = course.tables
        self.items, self.blanks, self.equations = len(tables.addends), course.layout.blanks, len(tables.targets)
        self.width, self.paired, self.chains = tables.lines.shape[1], tables.paired, len(members.scores)
        self.lanes_each, self.chance, self.record, self.sign = LANES // self.chains, seed, INFINITY, gauge.sign
        self.step_work = gauge.nanoseconds + LANES * LANE_NANOSECONDS
        self.try_work = (self.width + 1) * FACTOR_NANOSECONDS
        self.most_tries = 4 + min(4 * self.step_work // (LANES * self.try_work), 4 * self.blanks)
        marks = bytearray((self.equations + 1) * sizeof(double))
        self.arrays, self.gauge = (course, members, found, marks), gauge
        self.addends, self.values = <int64_t*>address(tables.addends), <int64_t*>address(course.layout.values)
        self.cells, self.lines = <int32_t*>address(course.cells), <int32_t*>address(tables.lines)
        self.factors, self.norms = <double*>address(course.factors), <double*>address(course.norms)
        self.sum_factors, self.sum_norm = <double*>address(course.sum_factors), course.sum_factors @ course.sum_factors
        self.marks, self.found = <double*>address(marks), <int32_t*>address(found)
        self.wrong = <int32_t*>address(members.wrong)
        self.scores, self.burdens = <double*>address(members.scores), <double*>address(members.burdens)
        for chain in range(self.chains):
            self.members[chain] = Member(
                <int32_t*>address(members.slot_of[chain]), <int32_t*>address(members.item_in[chain]),
                <double*>address(members.misses[chain]), <double*>address(members.felt[chain]),
            )
        self.grids, self.numerators = register_of(gauge.grids), register_of(gauge.numerators)
        self.denominators, self.conditions = register_of(gauge.denominators), register_of(gauge.conditions)
        self.admitted, self.toll = <int32_t*>address(members.admitted), toll
        self.entry, self.handle = <Entry><uintptr_t>gauge.entry, <void*><uintptr_t>gauge.handle
        self.evaluate()
        for chain in range(self.chains):
            self.scores[chain] = self.score(chain * self.lanes_each)
            self.admitted[chain] = read(self.conditions, chain * self.lanes_each) != 0
            self.move_sum(chain)

    def advance(self, stage, double slope, int64_t work):
        """Go on at a `CoolingStage` for about so many nanoseconds' worth, and return how much that came to.

        `slope` is how much the score changes, if at all, for a unit of a swap's gain.
        """
        cdef int64_t done = 0, tries
        cdef int chain, lane, shared = self.lanes_each > 1
        self.penalty, self.weight, self.hope = stage.penalty, stage.pull / slope, stage.hope
        self.reach, self.learning = stage.reach, stage.learning
        with nogil:
            while done < work:
                tries = 0
                for chain in range(self.chains):
                    for lane in range(chain * self.lanes_each + shared, (chain + 1) * self.lanes_each):
                        tries += self.propose(self.members + chain, lane)
                self.evaluate()
                for chain in range(self.chains):
                    self.decide(chain)
                done += self.step_work + tries * self.try_work
                self.tries += tries
                if 2 * self.tries >= self.chains * self.blanks:
                    self.tries = 0
                    for chain in range(self.chains):
                        self.move_sum(chain)
                        self.learn(chain)
        return done

    cdef inline int evaluate(self) except -1 nogil:
        if self.entry:
            self.entry(self.handle)
        else:
            with gil:
                self.gauge.run_in_python()
        return 0

    cdef inline double score(self, int lane) noexcept nogil:
        return self.sign * read(self.numerators, lane) / read(self.denominators, lane)

    cdef inline double gain_of(self, int item, int other) noexcept nogil:
        """What the first one's slot gains. A pair that turns round is one move, which its two slots share."""
        cdef double gain = self.addends[other] - self.addends[item]
        return gain / 2 if self.paired and item + other == self.items - 1 else gain

    cdef inline double cost_of(self, const double* felt, int mine, int theirs, double gain) noexcept nogil:
        cdef const int32_t* lines = self.lines
        cdef const double* factors = self.factors
        cdef double* marks = self.marks
        cdef double slope = 0, shared = 0
        cdef int at, width = self.width
        for at in range(mine * width, (mine + 1) * width):
            slope += factors[at] * felt[lines[at]]
            marks[lines[at]] = factors[at]
        for at in range(theirs * width, (theirs + 1) * width):
            slope -= factors[at] * felt[lines[at]]
            shared += factors[at] * marks[lines[at]]
        for at in range(mine * width, (mine + 1) * width):
            marks[lines[at]] = 0
        return self.penalty * gain * (2 * slope + gain * (self.norms[mine] + self.norms[theirs] - 2 * shared))

    cdef inline int propose(self, const Member* member, int lane) noexcept nogil:
        """Show in the lane a swap whose misses the objective might make up for. Returns how many were tried."""
        cdef uint64_t bits = draw(&self.chance)
        cdef int apart = (1 + <int>(self.reach * <uint32_t>bits / 4294967296.0)) * (1 - 2 * <int>(bits >> 63))
        cdef int tries, mine, item, other, theirs
        cdef double gain, cost, luck
        for tries in range(1, self.most_tries + 1):
            bits = draw(&self.chance)
            mine = (bits >> 32) * self.blanks >> 32
            item = member.item_in[mine]
            other = item + apart
            if not 0 <= other < self.items:
                continue
            theirs, gain = member.slot_of[other], self.gain_of(item, other)
            cost, luck = self.cost_of(member.felt, mine, theirs, gain), 32 - rough_log2(<uint32_t>bits)
            if gain and cost < luck + self.hope * fabs(gain):
                self.swaps[lane] = Swap(mine, theirs, item, other, luck, cost)
                self.show(self.swaps + lane, lane, other, item)
                return tries
        self.swaps[lane].mine = -1
        return self.most_tries

    cdef inline void show(self, const Swap* swap, int lane, int item, int other) noexcept nogil:
        """Put these items in the swap's slots, in one lane."""
        write(self.grids, self.cells[swap.mine] * LANES + lane, self.values[item])
        if swap.theirs < self.blanks:
            write(self.grids, self.cells[swap.theirs] * LANES + lane, self.values[other])
        if self.paired:
            write(self.grids, self.cells[swap.mine ^ 1] * LANES + lane, self.values[self.items - 1 - item])
            write(self.grids, self.cells[swap.theirs ^ 1] * LANES + lane, self.values[self.items - 1 - other])

    cdef inline void decide(self, int chain) noexcept nogil:
        cdef const Member* member = self.members + chain
        cdef int first = chain * self.lanes_each, last = first + self.lanes_each, shared = self.lanes_each > 1
        cdef int lane, each
        cdef int was_admitted = read(self.conditions, first) != 0 if shared else self.admitted[chain], is_admitted
        cdef bint is_stale
        cdef double before = self.score(first) if shared else self.scores[chain], after, gain
        cdef Swap* swap
        self.scores[chain], self.admitted[chain] = before, was_admitted
        if not self.wrong[chain] and before < self.record and was_admitted:
            self.record = before
            for each in range(self.items):
                self.found[each] = member.slot_of[each]
        for lane in range(first + shared, last):
            swap = self.swaps + lane
            if swap.mine < 0:
                continue
            after, gain = self.score(lane), self.gain_of(swap.item, swap.other)
            is_admitted = read(self.conditions, lane) != 0
            self.changes += fabs(after - before)
            self.gains += fabs(gain) * (after != before)
            if shared:  # The swaps before it may have changed its cost, or moved its items.
                is_stale = member.item_in[swap.mine] != swap.item or member.item_in[swap.theirs] != swap.other
                swap.cost = INFINITY if is_stale else self.cost_of(member.felt, swap.mine, swap.theirs, gain)
            if swap.cost + self.weight * (after - before) + self.toll * (was_admitted - is_admitted) < swap.luck:
                self.make(chain, swap, gain)
                self.scores[chain] = self.scores[chain] + (after - before) if shared else after
                self.admitted[chain] = is_admitted
                for each in range(first, last if shared else 0):
                    self.show(swap, each, swap.other, swap.item)
            else:
                self.show(swap, lane, member.item_in[swap.mine], member.item_in[swap.theirs])

    cdef inline void make(self, int chain, const Swap* swap, double gain) noexcept nogil:
        cdef const Member* member = self.members + chain
        self.wrong[chain] += self.add(member, swap.mine, gain) + self.add(member, swap.theirs, -gain)
        place(member, swap.other, swap.mine)
        place(member, swap.item, swap.theirs)
        if self.paired:
            place(member, self.items - 1 - swap.other, swap.mine ^ 1)
            place(member, self.items - 1 - swap.item, swap.theirs ^ 1)

    cdef inline int add(self, const Member* member, int slot, double gain) noexcept nogil:
        """Returns how many more equations are wrong."""
        cdef int at, line, more = 0
        cdef double miss, change
        for at in range(slot * self.width, (slot + 1) * self.width):
            line, change = self.lines[at], self.factors[at] * gain
            miss = member.misses[line]
            more += (miss + change != 0) - (miss != 0)
            member.misses[line] = miss + change
            member.felt[line] += change
        return more

    cdef inline void move_sum(self, int chain) noexcept nogil:
        """If the lines' sum is unknown, make it the whole number that suits them best."""
        cdef const Member* member = self.members + chain
        cdef double shift = 0
        cdef int line
        if not self.sum_norm:
            return
        for line in range(self.equations):
            shift += self.sum_factors[line] * member.felt[line]
        shift, self.wrong[chain] = rint(shift / self.sum_norm), 0
        for line in range(self.equations):
            member.misses[line] -= shift * self.sum_factors[line]
            member.felt[line] -= shift * self.sum_factors[line]
            self.wrong[chain] += member.misses[line] != 0

    cdef inline void learn(self, int chain) noexcept nogil:
        """A chain feels a miss with a Lagrange multiplier added, which grows while the miss keeps its sign."""
        cdef const Member* member = self.members + chain
        cdef double energy = 0
        cdef int line
        for line in range(self.equations):
            energy += member.misses[line] * (2 * member.felt[line] - member.misses[line])
            member.felt[line] += self.learning * member.misses[line]
        self.burdens[chain] += self.penalty * energy + self.weight * self.scores[chain]
        self.burdens[chain] -= self.toll * self.admitted[chain]


cdef inline void place(const Member* member, int item, int slot) noexcept nogil:
    member.slot_of[item], member.item_in[slot] = slot, item
