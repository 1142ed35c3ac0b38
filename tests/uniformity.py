import math

import numpy as np


def assert_uniform(drawn, population):
    """Every draw is one of the population, and chi-squared is within five deviations of its mean."""
    places = {square.tobytes(): place for place, square in enumerate(population)}
    seen = np.bincount([places[square.tobytes()] for square in drawn], minlength=len(population))
    expected, freedom = len(drawn) / len(population), len(population) - 1
    assert seen.min() > 0
    assert abs(((seen - expected) ** 2).sum() / expected - freedom) <= 5 * math.sqrt(2 * freedom)
