"""An evolving population of squares. The fittest are copied with mutations, and the fittest of all survive."""

from basics cimport address
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free, llabs, malloc
from libc.string cimport memcpy

cdef enum:
    PARENTS = 4
    CHILDREN = 8
    POPULATION = PARENTS + CHILDREN
    # A swap can spoil two rows and two columns by as much as it mends a diagonal. Above 4 it still pays,
    # so the diagonals come right first, and the exchanges between rows and columns then avoid them.
    DIAGONAL_WEIGHT = 5
    PATIENCE = 40  # Generations without progress, beyond the order, before the population is replaced.

cdef struct Individual:
    int32_t* cells
    int32_t* excess  # Each line's sum less the magic sum: rows, then columns, then the two diagonals.
    int64_t distance  # From magic; the fitness, where less is better.

cdef struct World:
    int n
    uint64_t random_state
    Individual members[POPULATION]  # The fittest first.
    int32_t* gains  # Scratch, as is `places`.
    int32_t* places
    int stale


cdef inline int below(World* world, int bound) noexcept nogil:
    """A random number from 0 to bound - 1, by SplitMix64: a seed gives the same square on every machine."""
    world.random_state += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = world.random_state
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return ((bits >> 32) * bound) >> 32


cdef inline void add_to_cell(Individual* square, int n, int cell, int amount) noexcept nogil:
    cdef int row = cell // n, column = cell % n
    square.cells[cell] += amount
    square.excess[row] += amount
    square.excess[n + column] += amount
    if row == column:
        square.excess[2 * n] += amount
    if row + column == n - 1:
        square.excess[2 * n + 1] += amount


cdef inline void swap(Individual* square, int n, int first, int second) noexcept nogil:
    cdef int gain = square.cells[second] - square.cells[first]
    add_to_cell(square, n, first, gain)
    add_to_cell(square, n, second, -gain)


cdef void score(Individual* square, int n) noexcept nogil:
    cdef int line
    square.distance = DIAGONAL_WEIGHT * (llabs(square.excess[2 * n]) + llabs(square.excess[2 * n + 1]))
    for line in range(2 * n):
        square.distance += llabs(square.excess[line])


cdef void randomise(World* world, Individual* square) noexcept nogil:
    cdef int n = world.n, cell, line
    for line in range(2 * n + 2):
        square.excess[line] = -(n * (n * n + 1) // 2)
    for cell in range(n * n):
        square.cells[cell] = 0
        add_to_cell(square, n, cell, cell + 1)
        swap(square, n, cell, below(world, cell + 1))
    score(square, n)


cdef void mend_diagonal(World* world, Individual* square, int diagonal) noexcept nogil:
    """Swap a random cell of the diagonal for the value that mends it, or failing that for a better one."""
    cdef int n = world.n, row = below(world, n), other = 0
    cdef int cell = row * n + (n - 1 - row if diagonal else row)
    cdef int value = square.cells[cell], wanted = value - square.excess[2 * n + diagonal]
    if wanted < 1:  # Not 1 itself, which may be on this diagonal already.
        wanted = 1 + below(world, value)
    elif wanted > n * n:
        wanted = value + below(world, n * n + 1 - value)
    while square.cells[other] != wanted:
        other += 1
    swap(square, n, cell, other)


cdef int pick_line(World* world, const int32_t* excess, int sign) noexcept nogil:
    """One of n parallel lines whose excess has this sign, if there is one."""
    cdef int n = world.n, line = below(world, n), _
    for _ in range(n):
        if excess[line] * sign > 0:
            break
        line = (line + 1) % n
    return line


cdef void exchange(World* world, Individual* square, bint columns) noexcept nogil:
    """Two parallel lines trade the one or two facing cells that bring the first nearest to the magic sum.

    No line across them changes. Among about n²/2 choices, one that mends the line exactly is likely.
    """
    cdef int n = world.n, sign = 2 * below(world, 2) - 1, count = 0, place, i, j
    cdef int between = 1 if columns else n, along = n if columns else 1
    cdef const int32_t* excess = square.excess + (n if columns else 0)
    cdef int first = pick_line(world, excess, sign)
    # Passing the excess to any line at all is no worse, and leads out of dead ends.
    cdef int second = pick_line(world, excess, -sign) if below(world, 4) else below(world, n)
    cdef const int32_t* taker = square.cells + first * between
    cdef const int32_t* giver = square.cells + second * between
    cdef int32_t* gains = world.gains
    for place in range(n):
        if place != first and place != second and place != n - 1 - first and place != n - 1 - second:
            world.places[count] = place * along
            gains[count] = giver[place * along] - taker[place * along]
            count += 1
    if count == 0 or first == second:
        return
    gains[count] = 0  # In place of a second cell.

    cdef int32_t least = 0x7FFFFFFF, miss, rest
    cdef int best = 0
    for i in range(count):
        rest, miss = excess[first] + gains[i], least
        for j in range(i + 1, count + 1):  # Only a minimum, so that it vectorises.
            miss = min(miss, max(rest + gains[j], -rest - gains[j]))
        if miss < least:
            least, best = miss, i
            if miss == 0:
                break
    j = best + 1
    while llabs(excess[first] + gains[best] + gains[j]) != least:
        j += 1
    if least + llabs(excess[second] - gains[best] - gains[j]) > llabs(excess[first]) + llabs(excess[second]):
        return  # In a large square, nearly every child would otherwise carry some harm.
    swap(square, n, first * between + world.places[best], second * between + world.places[best])
    if j < count:
        swap(square, n, first * between + world.places[j], second * between + world.places[j])


cdef void mutate(World* world, Individual* square) noexcept nogil:
    cdef int n = world.n, diagonal = below(world, 2), cell
    if below(world, n) == 0:  # Blind swaps matter only in small squares, where exchanges are few.
        cell = below(world, n * n)
        swap(square, n, cell, below(world, n * n))
    elif square.excess[2 * n + diagonal]:
        mend_diagonal(world, square, diagonal)
    else:
        exchange(world, square, below(world, 2))


cdef void rank(World* world) noexcept nogil:
    """Sort by fitness. Children go ahead of equally fit parents, so that the population drifts."""
    cdef Individual* members = world.members
    cdef Individual moving
    cdef int i, place
    for i in range(1, POPULATION):
        moving, place = members[i], i
        while place and members[place - 1].distance >= moving.distance:
            members[place] = members[place - 1]
            place -= 1
        members[place] = moving


cdef void populate(World* world) noexcept nogil:
    cdef int i
    for i in range(POPULATION):
        randomise(world, &world.members[i])
    rank(world)
    world.stale = 0


cdef void breed(World* world) noexcept nogil:
    """One generation: children of parents chosen by tournaments of two replace the least fit."""
    cdef int n = world.n, i, rival, parent, _
    cdef int64_t record = world.members[0].distance
    cdef Individual* child
    for i in range(PARENTS, POPULATION):
        child = &world.members[i]
        rival = below(world, PARENTS)
        parent = min(rival, below(world, PARENTS))
        memcpy(child.cells, world.members[parent].cells, (n * n + 2 * n + 2) * sizeof(int32_t))
        for _ in range(1 + below(world, 3 + n // 8)):
            mutate(world, child)
        score(child, n)
    rank(world)
    world.stale = 0 if world.members[0].distance < record else world.stale + 1
    if world.stale > PATIENCE + n:
        populate(world)


cdef class Population:
    """Random squares of one order, from 3 to 1,000: sums must fit 32 bits."""

    cdef World world
    cdef int32_t* memory

    def __cinit__(self, int order, uint64_t seed):
        cdef Py_ssize_t size = order * order + 2 * order + 2, i
        self.memory = <int32_t*>malloc((POPULATION * size + 2 * (order + 1)) * sizeof(int32_t))
        if self.memory == NULL:
            raise MemoryError
        self.world.n = order
        self.world.random_state = seed
        self.world.gains = self.memory + POPULATION * size
        self.world.places = self.world.gains + order + 1
        for i in range(POPULATION):
            self.world.members[i].cells = self.memory + i * size
            self.world.members[i].excess = self.memory + i * size + order * order
        with nogil:
            populate(&self.world)

    def __dealloc__(self):
        free(self.memory)

    def evolve(self, int generations):
        """Breed until a square is magic or the generations are over. Returns the fittest's wrong lines."""
        cdef int line, wrong = 0
        with nogil:
            while generations and self.world.members[0].distance:
                breed(&self.world)
                generations -= 1
        for line in range(2 * self.world.n + 2):
            wrong += self.world.members[0].excess[line] != 0
        return wrong

    def copy_fittest(self, square):
        """Into a contiguous int64 array."""
        cdef int64_t* cells = <int64_t*>address(square)
        cdef int cell
        for cell in range(self.world.n * self.world.n):
            cells[cell] = self.world.members[0].cells[cell]
