import pytest

from construct.properties import is_normal, magic
from magicenum import TimeLimitError
from magicenum.verbs.make import make


def test_progress_rises_to_the_whole():
    heard = []
    rows = make(120, "genetic", seed=1, progress=heard.append).tolist()
    assert is_normal(rows) and magic(rows)
    assert heard == sorted(heard) and heard[0] < 0.5 and heard[-1] == 1


def test_running_out_of_time_is_an_error():
    with pytest.raises(TimeLimitError, match=r"order 500 .* 0\.01 seconds"):
        make(500, "genetic", seed=1, timeout=0.01)


def test_without_a_seed_each_run_differs():
    assert make(10, "genetic").tolist() != make(10, "genetic").tolist()


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3, 4))])
def test_a_diagonal_that_starts_further_out_than_one_swap_can_reach_is_mended(seed):
    assert magic(make(200, "genetic", seed=seed, timeout=20).tolist())
