import numpy as np
import pytest

import magicenum as me
from construct.properties import is_normal_cube


def is_associative(cube):
    return (cube + np.flip(cube) == cube.size + 1).all()


@pytest.mark.parametrize("seed", [None, 1])
def test_every_small_side(seed):
    for side, dimensions in [*((side, 3) for side in range(3, 15)), (3, 4), (4, 4), (5, 4), (3, 5), (4, 5), (3, 6)]:
        cube = me.make(figure=f"cube:{side},{dimensions}", seed=seed)
        assert cube.shape == (side,) * dimensions and is_normal_cube(cube) and is_associative(cube)


@pytest.mark.slow
def test_every_side():
    assert all(is_normal_cube(me.make(figure=f"cube:{side}")) for side in range(15, 101))


@pytest.mark.parametrize("figure", ["cube:4", "cube:5", "cube:7", "cube:8", "cube:9", "cube:4,4"])
def test_pandiagonal_cubes_stay_magic_when_they_are_rolled(figure):
    cube = me.make(figure=figure, family="pandiagonal", threads=1)
    shifts = np.random.default_rng(1).integers(len(cube), size=(20, cube.ndim))
    assert all(is_normal_cube(np.roll(cube, shift, range(cube.ndim))) for shift in shifts)


def test_a_seed_and_other_values():
    assert len({me.make(figure="cube:6", seed=seed).tobytes() for seed in range(8)}) > 1
    assert (me.make(figure="cube:4", first=3, increment=2) == 2 * me.make(figure="cube:4") + 1).all()
    assert (me.make(figure="cube:3", sum=45) == me.make(figure="cube:3") + 1).all()


def test_other_figures_are_searched_for():
    assert me.check(me.make(figure="hexagon:3"), problem=me.Problem(figure="hexagon:3"))
    for arguments in ({"figure": "star:5"}, {"figure": "cube:2"}, {"figure": "cube:3", "family": "pandiagonal"}):
        with pytest.raises(me.ImpossibleError, match="There is no"):
            me.make(**arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "Give an order"),
        ({"order": 3, "figure": "cube:3"}, "takes no order"),
        ({"figure": "cube:101"}, "up to 1,000,000 cells"),
        ({"figure": "cube:5", "method": "siamese"}, "are for squares"),
        ({"figure": "cube:3", "sum": 43}, "nearest sums are 42 and 45"),
        ({"figure": "star:6", "sum": 26}, "use `complete --values`"),
        ({"figure": "cube:30", "family": "pandiagonal"}, "No method is known here for a cube:30 that is pandiagonal"),
        ({"order": 5, "family": "lozenge", "first": 2}, "cannot go with the lozenge family"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(me.InputError, match=cause):
        me.make(**arguments)
