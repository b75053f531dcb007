import numpy as np
import pytest

from intaglio.documents import geometry
from intaglio.simulator import scene
from intaglio.simulator.devices import device_showing
from intaglio.simulator.moire import moire
from intaglio.simulator.pose import Pose
from intaglio.simulator.replays import replayed

SIZE = (320, 240)


@pytest.mark.parametrize("seed", range(30))
def test_a_device_surrounds_its_picture_and_hides_none_of_it(seed):
    rng = np.random.default_rng(seed)
    aspect = rng.choice([0.56, 1.5])
    quad = Pose.random(rng).quad(aspect, SIZE)
    device = device_showing(quad, aspect, SIZE, rng)
    inner, outer = (scene.polygon(device.paint, geometry.expand(quad, margin)) for margin in (-0.06, 0.04))
    assert (device.picture[inner == 255] == 255).all()
    assert not device.picture[outer == 0].any()
    assert (device.picture <= device.panel).all()
    assert (device.body[device.panel == 255] == 255).all()


@pytest.mark.parametrize("seed", range(10))
def test_moire_leaves_the_brightness_as_it_was(seed):
    gains = moire((128, 96), np.random.default_rng(seed))
    assert gains.shape == (96, 128, 3)
    assert abs(gains.mean() - 1) < 0.01 < 4 * gains.std()


def test_a_replay_follows_its_clip_on_a_screen_that_stays_put():
    dark, bright = (np.full((180, 320, 3), level, np.uint8) for level in (40, 200))
    first, second, third = (
        frame.astype(int) for frame in replayed([dark, bright, dark], SIZE, np.random.default_rng(0))
    )
    assert np.median(second - first) > 60
    assert np.median(np.abs(third - first)) < 6
