"""A depth-first search for the blanks of a grid, which chooses its next cell as it goes and can be paused."""

cimport cython
from libc.math cimport INFINITY, ceil, fabs, log, sqrt
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport calloc, free, llabs
from libc.string cimport memcmp, memcpy, memset

from basics cimport address, lowest_bit, next_random, popcount

cdef extern from * nogil:
    int leading_zeros "__builtin_clzll" (uint64_t bits)

include "completion_rules.pxi"
include "completion_algebra.pxi"
include "completion_state.pxi"
include "completion_narrow.pxi"
include "completion_kinds.pxi"
include "completion_choice.pxi"
include "completion_cost.pxi"

cdef enum:
    PATIENCE = 1000  # Dead ends in the shortest run between restarts.
    LONG_PATH = 40_000_000  # In work.
    FEW_TRIES = 8


@cython.no_gc
cdef class Tree(Model):
    """Without a seed it meets every completion once.

    With a seed it tries likely values first and restarts when stuck, so it may meet a completion again.
    Either way, it has met them all once it is `finished`. With a `cost`, that is all those which cost at most the `limit`.
    """

    cdef State state
    cdef Cost cost
    cdef Node* nodes
    cdef size_t node_bytes
    cdef int depth
    cdef bint guided
    cdef uint64_t random
    cdef int64_t patience, runs, stretch

    def __init__(self, grid, seed=None, cost=None, int64_t limit=0):
        """A grid of None has no completion, and one without blanks has itself."""
        if grid is None or not grid.blanks:
            self.nodes, self.depth = <Node*>self.take(sizeof(Node)), 0 if grid else -1
            self.nodes.cell = -1
            return
        Model.__init__(self, grid)
        cdef State* state = &self.state
        cdef int cells = self.board.cells, rules = self.board.rule_count, cell
        self.guided, self.random = seed is not None, seed or 0
        self.patience, self.runs, self.stretch = PATIENCE, 1, 1
        state.board, state.stride = self.board, FACTORS + cells
        state.order, state.position = self.integers(cells), self.integers(cells)
        state.singles, state.members = self.integers(cells + 1), self.integers(cells + 1)
        state.followers = self.integers(cells)
        state.ring_mask = (2 << int(rules).bit_length()) - 1
        state.queue, state.queued = self.integers(state.ring_mask + 1), <char*>self.take(rules)
        state.masks = <uint64_t*>self.take(2 * self.board.words * sizeof(uint64_t))
        for cell in range(cells):
            state.order[cell] = state.position[cell] = cell
        self.node_bytes = ((cells + 1) * self.board.words + rules) * 8 + cells * sizeof(Range) + rules * sizeof(int)
        self.nodes = <Node*>self.take((cells + 1) * sizeof(Node))
        if cost is not None:
            self.take_cost(cost, limit, max(grid.copies) == 1)
        self.allocate(self.nodes)
        self.depth = 0 if self.settle_root() else -1

    @property
    def finished(self):
        return self.depth < 0

    @property
    def work(self):
        return self.state.work

    @property
    def floor(self):
        """No completion within the limit costs less."""
        return self.nodes[0].floor

    def lower_limit(self, int64_t limit):
        self.cost.limit = min(self.cost.limit, limit)

    @property
    def done(self):
        """The share of the tree that lies behind, if sibling branches are alike in size."""
        cdef double done = self.depth < 0, share = 1
        cdef int depth
        for depth in range(self.depth + 1):
            if self.nodes[depth].cell >= 0:
                share /= self.nodes[depth].choices
                done += share * (self.nodes[depth].tried - (depth < self.depth))
        return done

    def run(self, int64_t work, int64_t limit, found=None):
        """Search until the work is done or `limit` completions are met, and return how many were.

        The indices of their values go into the int32 array `found`, a row for each.
        """
        cdef int* rows = NULL if found is None else <int*>address(found)
        cdef int64_t count = 0
        cdef int cell
        cdef Node* node
        work += self.state.work
        with nogil:
            while self.depth >= 0 and count < limit and self.state.work < work:
                node = self.state.node = &self.nodes[self.depth]
                if node.placed < self.board.cells:
                    if not node[1].candidates:
                        with gil:
                            self.allocate(node + 1)
                    self.step(node)
                    continue
                for cell in range(self.board.cells if rows else 0):
                    rows[count * self.board.cells + cell] = node.range[cell].low
                count += 1
                self.depth -= 1
        return count

    def probe(self, uint64_t seed):
        """Knuth's estimates of the whole search's work and of its completions, from one random path; its own work;
        and the logarithm of the second, which may be too large for a double.

        The tree must not be `finished` at the outset, and is good for nothing but more probes afterwards.
        """
        cdef double weight = 1, work = 0, logarithm = 0, alive, level_work
        cdef int64_t start = self.state.work, before
        cdef int value, stride, chosen = 0
        cdef Node* node = self.nodes
        memset(self.state.followers, 0, self.board.cells * sizeof(int))
        with nogil:
            while weight and node.placed < self.board.cells:
                if not node[1].candidates:
                    with gil:
                        self.allocate(node + 1)
                self.state.node, before, alive, stride = node, self.state.work, 0, 1
                choose_cell(&self.state, NULL)
                level_work = self.state.work - before
                while node.tried < node.choices:
                    # With very many values a path could take hours. Once it is long, each value tried stands for several.
                    if stride == 1 and self.state.work - start > LONG_PATH:
                        stride = (node.choices - node.tried + FEW_TRIES - 1) // FEW_TRIES
                        pass_over(node, next_random(&seed) % stride)
                    before, value = self.state.work, least_value(node)
                    if self.enter(node, value):
                        alive += stride
                        chosen = value if fraction(&seed) * alive < stride else chosen
                    level_work += (self.state.work - before) * stride
                    pass_over(node, stride - 1)
                work += weight * level_work
                # Propagation may get further on a second try, as it depends on the order of the cells.
                weight = weight * alive if alive and self.enter(node, chosen) else 0
                logarithm = logarithm + log(alive) if weight else -INFINITY
                node += 1
        return work, weight, self.state.work - start, logarithm

    cdef int* integers(self, int count) except NULL:
        return <int*>self.take(count * sizeof(int))

    cdef double* doubles(self, int count) except NULL:
        return <double*>self.take(count * sizeof(double))

    cdef int take_cost(self, given, int64_t limit, bint distinct) except -1:
        cdef Cost* cost = &self.cost
        cdef int cells = self.board.cells, rules = self.board.rule_count, columns = self.board.values + 1
        self.state.cost, cost.limit, cost.step, cost.distinct, cost.root = cost, limit, given.step, distinct, self.nodes
        cost.addend, self.nodes[0].floor = <int64_t*>address(self.arrays[0]), -(1LL << 62)
        cost.slopes, cost.weights, cost.aims = self.copy_of(given.slopes), self.copy_of(given.weights), self.copy_of(given.aims)
        cost.hints, cost.misses, cost.waits = self.integers(cells), self.integers(cells + 1), self.integers(cells + 1)
        cost.least, cost.pulls, cost.dues = <int64_t*>self.take(cells * 8), self.doubles(cells), self.doubles(cells)
        cost.excesses, cost.best_multipliers = self.doubles(rules), self.doubles(rules)
        cost.columns, cost.owners, cost.before = self.integers(columns), self.integers(columns), self.integers(columns)
        cost.visited, cost.rebates, cost.gaps = self.integers(columns), self.doubles(columns), self.doubles(columns)
        return 0

    cdef int allocate(self, Node* node) except -1:
        node.multipliers = self.doubles(self.board.rule_count if self.state.cost else 0)
        node.untried = <uint64_t*>self.take(self.board.words * sizeof(uint64_t))
        node.formulas = <uint64_t*>self.take((self.board.cells + 1) * self.state.stride * sizeof(uint64_t))
        node.candidates = <uint64_t*>self.take(self.node_bytes)
        node.unused = node.candidates + self.board.cells * self.board.words
        node.rest = <int64_t*>(node.unused + self.board.words)
        node.range = <Range*>(node.rest + self.board.rule_count)
        node.open = <int*>(node.range + self.board.cells)
        return 0

    cdef bint settle_root(self) noexcept:
        cdef State* state = &self.state
        cdef Node* root = self.nodes
        cdef int index
        state.node, root.cell = root, -1
        memcpy(root.candidates, self.board.allowed, self.board.cells * self.board.words * sizeof(uint64_t))
        for index in range(self.board.values):
            root.unused[index >> 6] |= bit(index)
        for index in range(self.board.rule_count):
            root.rest[index], root.open[index] = self.board.rules[index].target, self.board.rules[index].length
            enqueue(state, index)
        for index in range(self.board.cells):
            # Wider than one value, so that a cell with one candidate is seen to move.
            root.range[index] = Range(0, 64 * self.board.words - 1)
            if not shrunk(state, index):
                return False
        root.width = solve_rules(&self.board, root.formulas, state.order)
        return root.width and settle(state, root.formulas)

    cdef void step(self, Node* node) noexcept nogil:
        """Try the node's next value, or go back if it has none."""
        cdef State* state = &self.state
        if node.cell < 0:
            choose_cell(state, &self.random if self.guided else NULL)
        if node.tried == node.choices:
            self.depth -= 1
            return
        cdef int value
        # Every other guided run heeds the cost, and the rest only the rules.
        if state.cost and not (self.guided and self.runs & 1):
            value = hinted_value(state)
        else:
            value = promising_value(state, &self.random) if self.guided else least_value(node)
        if self.enter(node, value):
            self.depth += 1
        elif self.guided:
            self.patience -= 1
            if not self.patience:
                self.restart()

    cdef inline bint enter(self, Node* node, int value) noexcept nogil:
        """Make the child in which the node's cell has this value. False if that is a dead end."""
        cdef Node* child = node + 1
        node.untried[value >> 6] ^= bit(value)
        node.tried += 1
        memcpy(child.candidates, node.candidates, self.node_bytes)
        child.width, child.placed, child.solved, child.cell = node.width, node.placed, node.solved, -1
        if self.state.cost:
            memcpy(child.multipliers, node.multipliers, self.board.rule_count * sizeof(double))
        self.state.node = child
        self.state.work += 20 + self.node_bytes // 64
        keep_between(&self.state, node.cell, value, value)
        return settle(&self.state, node.formulas)

    cdef void restart(self) noexcept nogil:
        """The runs' lengths follow Luby's sequence, 1 1 2 1 1 2 4 ..., so that some run is long enough."""
        if self.runs & -self.runs == self.stretch:
            self.runs, self.stretch = self.runs + 1, 1
        else:
            self.stretch *= 2
        self.depth, self.nodes[0].cell, self.patience = 0, -1, self.stretch * PATIENCE
        memset(self.state.followers, 0, self.board.cells * sizeof(int))  # They describe the last node.
