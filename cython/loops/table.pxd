# The table kernel's data, which its scalar loops (interpreter.pxi) and its lanes (sweeps.pxi) share.
from libc.stdint cimport uint8_t, uint64_t
from search cimport *

cdef struct Term:
    Value coefficient
    int cell

cdef struct Form:  # cell = (constant + terms + slope * x) / divisor
    Value constant, slope, divisor
    Term* terms
    int term_count, cell
    bint is_shift
    bint closes  # the last partner of a lookahead

cdef struct Step:
    int cell, forced_count, gap_count, exclusion_count, partner_count
    Form* forced
    Form* gaps
    Form* exclusions
    Form* partners
    bint adds_up  # A count does not try its candidates; see Plan.collisions.

ctypedef bint (*Enter)(Interpreter* state, Mask candidates, Mask unused) noexcept nogil

cdef struct LaneTable:  # see compiler/lane_table.py
    Enter enter  # Takes a node into the lanes. With no candidates, it finishes all that it has taken.
    int start, rows, sum_count, window_count
    bint drains, exact
    const uint8_t* moves
    Form* sums
    Form* windows
    const void** sweeps

cdef struct Interpreter:
    Search* search
    const Step* steps
    int depth, size
    bint masks
    Value cells[MAX_CELLS]
    # Sampling: keep `keep` of every `among` squares, evenly spaced, and try one value in `stride`.
    uint64_t keep, among, credit
    int stride
    uint64_t random
    void* roulette  # for random descents, or NULL
    const uint8_t* halvings  # for a thinned search, or NULL: a loop tries each value with a chance of 2**-this
    const LaneTable* lanes  # or NULL
    void* queues


cdef inline Value base_of(const Form* form, const Value* cells) noexcept nogil:
    cdef Value total = form.constant
    cdef const Term* term = form.terms
    cdef const Term* end = term + form.term_count
    while term < end:  # padded to fours: most lines then take one pass, which the CPU predicts
        total += (
            term[0].coefficient * cells[term[0].cell] + term[1].coefficient * cells[term[1].cell]
            + term[2].coefficient * cells[term[2].cell] + term[3].coefficient * cells[term[3].cell]
        )
        term += 4
    return total
