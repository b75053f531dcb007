import numpy as np
import pytest

from intaglio.documents import edges, geometry
from intaglio.documents.pyramid import Pyramid
from intaglio.simulator import scene
from intaglio.simulator.pose import Pose
from tests.rig.documents import artwork

SIZE = (1280, 960)


@pytest.mark.parametrize("seed", range(20))
def test_the_aspect_is_recovered_from_any_pose(seed):
    rng = np.random.default_rng(seed)
    aspect = rng.uniform(1.2, 1.7)
    assert geometry.estimate_aspect(Pose.random(rng).quad(aspect, SIZE), SIZE) == pytest.approx(aspect, 1e-3)


@pytest.mark.parametrize("width", [120, 600])
def test_rectifying_undoes_perspective_at_any_scale(width):
    picture, image = artwork(), np.zeros((*SIZE[::-1], 3), np.uint8)
    quad = Pose((12, -9), 20, 0.6).quad(picture.shape[1] / picture.shape[0], SIZE)
    scene.lay(image, picture, quad, radius=0, shadow=0)
    size = (width, round(width / 1.42))
    difference = geometry.rectify(image, quad, *size).astype(int) - geometry.resize(picture, *size)
    assert np.abs(difference[2:-2, 2:-2]).mean() < 6


@pytest.mark.parametrize("seed", range(5))
def test_a_rough_quad_moves_onto_the_edges(seed):
    rng = np.random.default_rng(seed)
    image, quad = np.full((*SIZE[::-1], 3), 90, np.uint8), Pose.random(rng).quad(1.42, SIZE)
    scene.lay(image, artwork(), quad, shadow=0)
    rough = (quad + rng.uniform(-10, 10, (4, 2))).astype(np.float32)
    assert np.abs(edges.refine(Pyramid(image), rough, 0.015) - quad).max() < 4


def test_a_twisted_or_collapsed_quad_is_not_plausible():
    square = geometry.corners(100, 70)
    assert geometry.is_plausible(square)
    assert not geometry.is_plausible(square[[0, 2, 1, 3]])
    assert not geometry.is_plausible(square * (1, 0))
    assert not geometry.is_plausible(square * np.nan)


@pytest.mark.parametrize("size", [(301, 203), (1001, 703), (2403, 1701)])
def test_a_view_shows_the_same_place_from_whichever_level_it_is_cut(size):
    across, down = np.meshgrid(*((np.arange(side, dtype=np.float32) + 0.5) / side for side in size))
    frame = Pyramid(np.dstack([across, down, across]))

    view = frame.rectify((geometry.UNIT_SQUARE * 0.8 + 0.1) * size, 200, 100)

    assert view[[0, -1], [0, -1], :2] == pytest.approx(np.array([[0.102, 0.104], [0.898, 0.896]]), abs=1e-4)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 3)])
def test_a_sliver_of_a_picture_has_views_too(shape):
    frame = Pyramid(np.full((*shape, 3), 9, np.uint8))

    assert (frame.gray(frame.quad, 40, 30) == 9).all() and frame.resize(8, 8).shape == (8, 8, 3)
