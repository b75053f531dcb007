import numpy as np
import pytest

from intaglio.checks.recapture.standing import coherence
from intaglio.documents import geometry
from intaglio.documents.tracking.windows import cut_windows, gathered
from intaglio.media import open_media
from intaglio.settings import Settings
from intaglio.simulator import scene
from intaglio.simulator.noise import to_bytes
from tests.media import forms
from tests.rig.documents import PASSPORT, artwork
from tests.rig.judging import gist, verify

SIZE, WIDTH = (640, 480), 500


def wave(shape, cycles=(0.23, 0.04)):
    down, across = np.indices(shape[:2])
    return np.sin(2 * np.pi * (cycles[0] * across + cycles[1] * down))[..., None]


def measured(document, path, rng, over=0, room=120):
    """Of a document that slides along `path`, with `over` added to each frame."""
    cut, quads = [], []
    for place in path:
        quad = (geometry.corners(WIDTH, WIDTH / PASSPORT.aspect) + place + 60).astype(np.float32)
        frame = to_bytes(np.zeros((*SIZE[::-1], 3)) + room)
        scene.lay(frame, document, quad, shadow=0)
        cut.append(cut_windows(to_bytes(frame + over + rng.normal(0, 2, (*SIZE[::-1], 1))), quad))
        quads.append(quad)
    return coherence(gathered(cut, quads))


@pytest.fixture(scope="module")
def document():
    return geometry.shrink(artwork(), WIDTH)


@pytest.mark.parametrize("seed", range(3))
def test_a_wave_below_the_noise_is_found_because_it_stands_still(document, seed):
    rng = np.random.default_rng(seed)
    path, faint = rng.uniform(-20, 20, (20, 2)), wave(SIZE[::-1], rng.uniform(0.1, 0.4, 2))
    assert measured(document, path, rng, faint) > 10 > 6 > measured(document, path, rng)


@pytest.mark.parametrize("swing", [(20, 20), (30, 0)], ids=["anywhere", "along the lines"])
def test_lines_printed_on_the_document_are_no_standing_wave(document, swing):
    rng, ruled = np.random.default_rng(0), to_bytes(0.9 * document + 15 * wave(document.shape, (0, 0.21)))
    assert measured(ruled, rng.uniform(-1, 1, (20, 2)) * swing, rng) < 6


def test_a_striped_cloth_behind_the_document_is_none_either(document):
    rng = np.random.default_rng(0)
    assert measured(document, rng.uniform(-50, 50, (30, 2)), rng, room=120 + 60 * wave(SIZE[::-1])) < 6


@pytest.mark.parametrize("period", [2, 4, 8])
def test_the_pattern_of_a_codecs_blocks_is_none_either(document, period):
    rng = np.random.default_rng(0)
    rows = np.cos(2 * np.pi / period * np.arange(SIZE[1]))[:, None, None] * (2, -1, 2)
    assert measured(document, rng.uniform(-20, 20, (20, 2)), rng, rows) < 6


def test_nothing_is_said_of_a_document_that_does_not_move(document):
    rng = np.random.default_rng(0)
    assert measured(document, rng.uniform(-1, 1, (20, 2)), rng, wave(SIZE[::-1])) is None


def test_a_genuine_clip_under_a_faint_grid_goes_to_review(clip, sample_release):
    frames = [frame.rgb() for frame in next(open_media(clip, Settings())).frames(5)]
    grid = 1 + 0.006 * wave(frames[0].shape, (0.07, 0.03))
    result = verify(forms.video([to_bytes(frame * grid) for frame in frames]), release=sample_release)
    assert gist(result) == (PASSPORT.name, "review", ["replay_suspected"])
