import numpy as np
import pytest

from intaglio.documents import geometry
from intaglio.simulator import scene
from intaglio.simulator.photos import photograph
from tests.rig.documents import artwork


def shot(label, seed):
    return photograph(artwork(), label, np.random.default_rng(seed), (480, 360))


@pytest.mark.parametrize("label", ["screen", "print_gray", "print_color"])
@pytest.mark.parametrize("seed", range(4))
def test_size_pose_and_compression_do_not_give_the_label_away(label, seed):
    genuine, attack = shot("genuine", seed), shot(label, seed)
    assert (attack.image.shape, attack.quality) == (genuine.image.shape, genuine.quality)
    assert np.array_equal(attack.quad, genuine.quad)
    assert not np.array_equal(attack.image, genuine.image)


@pytest.mark.parametrize("seed", range(4))
def test_a_print_lies_on_the_same_background_in_the_same_light(seed):
    genuine, copy = shot("genuine", seed), shot("print_color", seed)
    outside = scene.polygon(genuine.image, geometry.expand(genuine.quad, 0.08)) == 0
    assert np.median(np.abs(genuine.image.astype(int) - copy.image)[outside]) <= 1


def test_a_seed_fixes_the_picture():
    assert np.array_equal(shot("screen", 5).image, shot("screen", 5).image)
