# Random descents: the table kernel's walk, but a node goes on only with a probability that follows its promise.
# A survivor's weight is divided by that probability, so weighted totals are unbiased whatever the promise is.
# magicenum/engines/loops/descents.py explains the promise and sets the thresholds.

cdef struct Stage:  # the nodes that have `level` loops behind them
    # Set beforehand.
    double threshold  # weight * promise at which a node is sure to go on; 0 keeps all
    const double* line  # the next loop adds (line . (x1, ..., x, 1))**2 to the least sum of squares
    int blanks, slack_power, spread_power
    # The current node. Values are measured from the pool's mean.
    double weight, least_squares, known_squares, known_sum, line_so_far
    # Totals.
    double credit, promised, arrived, entered
    uint64_t seen, kept

cdef struct Roulette:
    Stage stages[MAX_CELLS + 1]
    double mean, variance
    bint guided


cdef inline double power(double base, int exponent) noexcept nogil:
    cdef double result = 1
    while exponent:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


cdef inline double promise(const Interpreter* state, int level) noexcept nogil:
    cdef Roulette* roulette = <Roulette*>state.roulette
    cdef Stage* stage = &roulette.stages[level]
    cdef const Stage* parent = stage - 1
    cdef const Step* step = &state.steps[level - 1]
    cdef double value = state.cells[step.cell] - roulette.mean
    cdef double miss = parent.line_so_far + parent.line[level - 1] * value
    cdef int i
    stage.least_squares = parent.least_squares + miss * miss
    stage.known_sum, stage.known_squares = parent.known_sum + value, parent.known_squares + value * value
    for i in range(step.forced_count):
        value = state.cells[step.forced[i].cell] - roulette.mean
        stage.known_sum += value
        stage.known_squares += value * value
    cdef double usual = stage.blanks * roulette.variance
    cdef double off_centre = stage.known_sum * stage.known_sum / stage.blanks
    cdef double needed = stage.least_squares - stage.known_squares - off_centre
    cdef double spread = max(state.size * roulette.variance - stage.known_squares - off_centre, usual / 16)
    cdef double slack = min(max(1 - needed / spread, 0.125), 1.0)
    return sqrt(power(slack, stage.slack_power) * power(usual / spread, stage.spread_power))


cdef bint descend_from(Interpreter* state, int level, Unused unused) noexcept nogil:
    cdef Roulette* roulette = <Roulette*>state.roulette
    cdef Stage* stage = &roulette.stages[level]
    cdef double chance
    cdef int i
    stage.weight = (stage - 1).weight * state.stride if level else 1
    stage.arrived += stage.weight
    stage.seen += 1
    if level and stage.threshold:
        chance = stage.weight * (promise(state, level) if roulette.guided else 1)
        stage.promised += chance
        chance /= stage.threshold
        if chance < 1:
            stage.credit += chance  # Evenly spaced survivors vary less than independent ones.
            if not roulette.guided:  # But equal steps could pick the same child of every parent.
                stage.credit += <int64_t>next_random(&state.random) * 2.0**-63 * min(chance, 1 - chance)
            if stage.credit < 1:
                return False
            stage.credit -= 1
            stage.weight /= chance
    stage.kept += 1
    if level == state.depth:
        return False
    if (stage + 1).threshold:
        stage.line_so_far = stage.line[state.depth]
        for i in range(level):
            stage.line_so_far += stage.line[i] * (state.cells[state.steps[i].cell] - roulette.mean)
    cdef uint64_t before = state.search.entered[level]
    if walk(state, level, unused):
        return True
    stage.entered += (state.search.entered[level] - before) * stage.weight * state.stride
    return False


cdef void prepare_roulette(Roulette* roulette, guide, thresholds, credits) except *:
    cdef Stage* stage
    cdef int level, depth = len(thresholds) - 1
    cdef const double* lines = <double*>address(guide.lines)
    memset(roulette, 0, sizeof(Roulette))
    roulette.mean, roulette.variance = guide.mean, guide.variance
    roulette.guided = guide.guided
    stage = roulette.stages
    stage.least_squares, stage.known_squares, stage.known_sum = guide.start
    for level in range(depth + 1):
        stage = &roulette.stages[level]
        stage.threshold, stage.credit = thresholds[level], credits[level]
        stage.line = lines + level * (depth + 1)
        stage.blanks, stage.slack_power, stage.spread_power = guide.shapes[level]
