# The table kernel's scalar loops: those of any Plan, read from a table instead of being compiled.

cdef inline bint work_out(const Form* form, Value base, Value x, Value* value) noexcept nogil:
    value[0] = base + form.slope * x
    if form.divisor == 1:
        return True
    if value[0] % form.divisor:
        return False
    value[0] //= form.divisor
    return True


cdef inline Mask where_unused(const Form* form, Unused unused, Value base) noexcept nogil:
    return where_plus(unused, base) if form.slope > 0 else where_minus(unused, base)


cdef inline bint can_go_on(const Step* step, Unused unused, const Value* cells) noexcept nogil:
    cdef Mask possible = unused.bits
    cdef bint passed = True
    cdef int i
    for i in range(step.partner_count):
        possible &= where_unused(&step.partners[i], unused, base_of(&step.partners[i], cells))
        if step.partners[i].closes:
            passed &= possible != 0
            possible = unused.bits
    return passed


cdef inline bint is_excluded(const Step* step, const Value* cells, Value x) noexcept nogil:
    cdef int i
    for i in range(step.exclusion_count):
        if not base_of(&step.exclusions[i], cells) + step.exclusions[i].slope * x:
            return True
    return False


cdef bint arrive(Interpreter* state) noexcept nogil:
    cdef Search* search = state.search
    cdef int cell
    search.found += 1
    if search.row == NULL:
        return False
    state.credit += state.keep
    while state.credit >= state.among:
        state.credit -= state.among
        if state.masks:
            for cell in range(state.size):
                (<Cell*>search.row)[cell] = state.cells[cell]
        else:
            memcpy(search.row, state.cells, state.size * sizeof(Value))
        if row_written(search, state.size * (sizeof(Cell) if state.masks else sizeof(Value))):
            return True
    return False


cdef inline Mask where_all_differ(const Step* step, const Value* bases) noexcept nogil:
    """The x for which no two cells of the step are equal, but for x and those that fall as it rises."""
    cdef const Form* forced = step.forced
    cdef Mask apart = <Mask>-1
    cdef int i, j
    for i in range(step.forced_count):
        if forced[i].slope > 0 and not bases[i]:
            return 0
        for j in range(i):
            if forced[i].slope != forced[j].slope:
                apart &= where_apart((bases[i] - bases[j]) * forced[j].slope, -2)
            elif bases[i] == bases[j]:
                return 0
    return apart


cdef bint walk_masks(Interpreter* state, int level, Unused unused) noexcept nogil:
    if level == state.depth:
        return arrive(state)
    cdef Search* search = state.search
    cdef const Step* step = &state.steps[level]
    cdef Value* cells = state.cells
    cdef Value bases[MAX_CELLS]
    cdef Value x, value
    cdef Unused left
    cdef int i
    cdef Mask candidates = unused.bits & search.allowed[step.cell]
    if state.halvings != NULL:
        for i in range(state.halvings[level]):
            candidates &= next_random(&state.random)
        if not candidates:
            return False
    for i in range(step.gap_count):
        candidates &= where_positive(base_of(&step.gaps[i], cells), step.gaps[i].slope)
    for i in range(step.exclusion_count):
        candidates &= where_nonzero(base_of(&step.exclusions[i], cells), step.exclusions[i].slope)
    for i in range(step.forced_count):
        bases[i] = base_of(&step.forced[i], cells)
        if step.forced[i].is_shift:
            candidates &= where_unused(&step.forced[i], unused, bases[i])
    if not candidates:
        return False
    if state.lanes != NULL and level == state.lanes.start:
        return state.lanes.enter(state, candidates, unused.bits)
    if step.adds_up and search.row == NULL:
        search.entered[level] += count_in(candidates)
        i = count_in(candidates & where_all_differ(step, bases))
        search.survived[level] += i
        search.found += i
        return False
    while candidates:
        if must_stop(search, 1):
            return True
        search.entered[level] += 1
        x = cells[step.cell] = pop_lowest(&candidates)
        left = without(unused, x)
        for i in range(step.forced_count):
            if not work_out(&step.forced[i], bases[i], x, &value):
                break
            if not has(left.bits & search.allowed[step.forced[i].cell], value):
                break
            cells[step.forced[i].cell] = value
            left = without(left, value)
        else:
            if can_go_on(step, left, cells):
                search.survived[level] += 1
                if walk_masks(state, level + 1, left) if state.roulette == NULL else descend_from(state, level + 1, left):
                    return True
    return False


cdef bint walk_sorted(Interpreter* state, int level) noexcept nogil:
    if level == state.depth:
        return arrive(state)
    cdef Search* search = state.search
    cdef const Step* step = &state.steps[level]
    cdef const Form* form
    cdef Value* cells = state.cells
    cdef Value bases[MAX_CELLS]
    cdef Value x
    cdef int i, place, held = search.taken_count, stride = state.stride
    cdef Span span = search.span[step.cell]
    for i in range(step.gap_count):
        span = span_positive(search, span, base_of(&step.gaps[i], cells), step.gaps[i].slope)
    for i in range(step.forced_count):
        form = &step.forced[i]
        bases[i] = base_of(form, cells)
        span = narrowed(search, span, form.cell, bases[i], form.slope, form.divisor)
    if state.halvings != NULL:
        stride = 1 << state.halvings[level]
        span.first += next_random(&state.random) & (stride - 1)
    elif stride > 1:
        state.random = state.random * 6364136223846793005ULL + 1442695040888963407ULL
        span.first += (state.random >> 33) % stride
    place = span.first
    while place < span.end:
        if must_stop(search, 1):
            return True
        if not is_excluded(step, cells, search.values[place]) and take_place(search, step.cell, place):
            search.entered[level] += 1
            x = cells[step.cell] = search.values[place]
            for i in range(step.forced_count):
                form = &step.forced[i]
                if not (work_out(form, bases[i], x, &cells[form.cell]) and take_value(search, form.cell, cells[form.cell])):
                    break
            else:
                search.survived[level] += 1
                if walk_sorted(state, level + 1) if state.roulette == NULL else descend_from(state, level + 1, search.unused):
                    return True
            give_back(search, held)
        place += stride
    return False


cdef inline bint walk(Interpreter* state, int level, Unused unused) noexcept nogil:
    return walk_masks(state, level, unused) if state.masks else walk_sorted(state, level)


@cython.final
cdef class Table:
    """Levels of a Plan, in a form that the loops can read without the GIL.

    With `adds_up`, a count does not go through the last level. With `lanes`, the deep levels run in those.
    """

    cdef Step* steps
    cdef int depth
    cdef LaneTable lanes
    cdef Py_ssize_t queue_bytes
    cdef list memory

    def __init__(self, levels, adds_up=False, lanes=None):
        cdef Step* step
        self.memory = []
        self.depth = len(levels)
        self.steps = <Step*>self.allocate(self.depth * sizeof(Step))
        for index, level in enumerate(levels):
            step = &self.steps[<int>index]
            step.cell = level.cell
            gaps, exclusions = level.gaps, level.exclusions
            step.forced_count, step.gap_count, step.exclusion_count = len(level.forced), len(gaps), len(exclusions)
            step.forced = self.forms(level.forced, step.cell)
            step.gaps, step.exclusions = self.forms(gaps, step.cell), self.forms(exclusions, step.cell)
            step.partners = <Form*>self.allocate(sum([len(ahead.partners) for ahead in level.lookaheads]) * sizeof(Form))
            for ahead in level.lookaheads:
                for partner in ahead.partners:
                    self.fill(&step.partners[step.partner_count], partner, ahead.cell)
                    step.partner_count += 1
                step.partners[step.partner_count - 1].closes = True
        if adds_up:
            self.steps[self.depth - 1].adds_up = True
        if lanes is not None:
            self.read_lanes(&self.lanes, lanes)

    cdef read_lanes(self, LaneTable* table, lanes):
        self.memory.append(lanes)
        self.queue_bytes = lanes.queue_bytes
        table.enter = <Enter><size_t>lanes.enter
        table.start, table.drains, table.exact = lanes.lanes.start, lanes.lanes.drains, lanes.lanes.exact
        table.rows, table.moves = lanes.rows, <uint8_t*>address(lanes.moves)
        table.sum_count, table.sums = len(lanes.sums), self.forms(lanes.sums, -1)
        table.window_count, table.windows = len(lanes.windows), self.forms(lanes.windows, -1)
        table.sweeps = <const void**>self.allocate(len(lanes.sweeps) * sizeof(void*))
        for index, operations in enumerate(lanes.sweeps):
            table.sweeps[<int>index] = address(operations)

    cdef void* allocate(self, size_t size) except NULL:
        block = bytearray(size + 1)
        self.memory.append(block)
        return address(block)

    cdef Form* forms(self, formulas, int x) except NULL:
        cdef Form* forms = <Form*>self.allocate(len(formulas) * sizeof(Form))
        cdef int i
        for i in range(len(formulas)):
            self.fill(&forms[i], formulas[i], x)
        return forms

    cdef fill(self, Form* form, formula, int x):
        cdef int cell
        form.cell, form.constant, terms, form.divisor = formula[:4]
        form.terms = <Term*>self.allocate((len(terms) + 3) * sizeof(Term))
        for cell, coefficient in terms:
            if cell == x:
                form.slope = coefficient
            else:
                form.terms[form.term_count] = Term(coefficient, cell)
                form.term_count += 1
        form.is_shift = form.divisor == 1 and (form.slope == 1 or form.slope == -1)
