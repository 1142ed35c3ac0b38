"""Random small problems, aimed at where symmetry meets clues and repeats."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from brute_force import Case
from famous import all_of_order_4


@st.composite
def cases(draw):
    """Rules are drawn around a planted square, so that most problems have solutions."""
    kind = draw(st.sampled_from(["normal", "normal", "pool", "pool", "listed", "repeats", "few values"]))
    if kind in ("normal", "few values"):
        order, planted = 4, all_of_order_4()[draw(st.integers(0, 7039))].ravel()
        family = draw(st.sampled_from(["magic", "magic", "magic", "pandiagonal", "associative"]))
        planted = planted if kind == "normal" else (planted - 1) // 4
        values = sorted(planted.tolist())
    else:
        order, family = 3, draw(st.sampled_from(["magic", "semimagic", "associative"]))
        a, b = (1, draw(st.integers(3, 5))) if kind == "pool" else (draw(st.integers(0, 2)), draw(st.integers(1, 2)))
        planted = np.array([-b, a + b, -a, b - a, 0, a - b, a, -a - b, b])
        extra = draw(st.lists(st.integers(-9, 9), max_size=5))
        values = [*planted.tolist(), *extra, *([-value for value in extra] if draw(st.booleans()) else [])]
        values = sorted(values if kind == "listed" else set(values))[-12 if kind == "repeats" else None :]
        far = draw(st.sampled_from([[], [], [30], [200]])) if kind != "repeats" else []
        scale, shift = draw(st.sampled_from([(1, 0), (1, 10), (3, -7)]))
        planted, values = planted * scale + shift, [value * scale + shift for value in values + far]
    case = Case(order, family, values, repeats=kind == "repeats")
    if order == 3 and (case.repeats or draw(st.booleans())):
        case.total = int(planted[:3].sum())

    grid = np.arange(order**2).reshape(order, order)
    images = [turn.ravel() for turn in (grid, grid.T, grid[::-1], grid[::-1, ::-1], grid[::-1, ::-1].T)]
    cells = st.integers(0, order**2 - 1)
    for cell in draw(st.lists(cells, max_size=2, unique=True)):
        pair = {cell, int(draw(st.sampled_from(images))[cell])}
        some = {int(planted[one]) for one in pair} | set(draw(st.lists(st.sampled_from(values), max_size=6)))
        some |= {values[0] + values[-1] - value for value in some} if draw(st.booleans()) else set()
        case.clues |= dict.fromkeys(pair, sorted(some))
    for _ in range(draw(st.integers(0, 2))):
        terms = draw(st.dictionaries(cells, st.sampled_from([1, 1, -1, 2, 3]), min_size=1, max_size=3))
        if draw(st.booleans()):
            image = draw(st.sampled_from(images))
            terms |= {int(image[cell]): coefficient for cell, coefficient in terms.items()}
        case.equations.append((terms, int(sum(k * planted[cell] for cell, k in terms.items()))))
    return case


def collect(count):
    collected = []

    @settings(max_examples=count)
    @given(cases())
    def gather(case):
        collected.append(case)

    gather()
    return collected
