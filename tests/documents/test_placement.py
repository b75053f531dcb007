"""However a document lies in the picture, it is judged like one that lies flat and upright."""

from functools import partial

import cv2
import numpy as np
import pytest

from intaglio.documents import geometry
from intaglio.simulator import scene
from intaglio.simulator.backgrounds import background
from intaglio.simulator.camera import Camera
from intaglio.simulator.designs import Design, word
from intaglio.simulator.portraits import draw_portrait
from intaglio.simulator.pose import Pose
from tests.media.forms import encoded
from tests.rig.documents import CARD, PASSPORT, UNKNOWN, artwork, observed
from tests.rig.judging import gist, verify

SIZE = (1200, 1600)
CLEAN = "review", ["hologram_not_checked"]
TURNS = {
    "upright": lambda pixels: pixels,
    "90": np.rot90,
    "180": partial(np.rot90, k=2),
    "270": partial(np.rot90, k=3),
    "mirrored": np.fliplr,
    "mirrored and turned": lambda pixels: pixels.swapaxes(0, 1),
}


@pytest.fixture
def judge(sample_release):
    return lambda pixels: verify(encoded(pixels), sample_release)


def on_a_table(*pages, fingers=False, seed=0):
    """Each page is a picture and how far below the frame's center it lies."""
    rng = np.random.default_rng(seed)
    camera, image = Camera.random(rng), background(rng, SIZE)
    gains = scene.lighting(rng, SIZE)
    for picture, drop in pages:
        quad = Pose((6, -4), 2, 0.78, (0, drop)).quad(picture.shape[1] / picture.shape[0], SIZE)
        scene.lay(image, picture, quad)
        if fingers:
            scene.hold(image, quad, rng)
    lit = geometry.resize(scene.illuminate(image, gains), *camera.sensor_size(SIZE))
    return camera.record(lit, SIZE, rng, None)


@pytest.mark.parametrize("turn", TURNS)
def test_a_turned_or_mirrored_document_is_the_same_and_mirroring_is_only_recorded(turn, judge):
    result = judge(TURNS[turn](on_a_table((artwork(PASSPORT), 0))))

    assert gist(result) == (PASSPORT.name, *CLEAN)
    assert result.captures[0].mirrored == ("mirrored" in turn)


@pytest.mark.parametrize("turn", TURNS)
def test_the_zone_tells_which_way_round_an_unknown_document_lies(turn, judge):
    image = on_a_table((artwork(UNKNOWN, side=UNKNOWN.zone_side), 0))
    rows, columns = map(TURNS[turn], np.indices(image.shape[:2]))

    result = judge(TURNS[turn](image))

    x, y = map(round, result.document.quad[0])
    assert (result.document.type, result.document.country) == (None, "UTO")
    assert columns[y, x] < SIZE[0] / 2 and rows[y, x] < SIZE[1] / 2
    assert result.captures[0].mirrored == ("mirrored" in turn)


@pytest.mark.parametrize("seed", range(3))
def test_an_open_passport_is_judged_by_its_data_page(seed, judge):
    page = artwork(PASSPORT)
    visa_page = cv2.GaussianBlur(page[::-1], (0, 0), 40)

    opened = judge(on_a_table((np.vstack([visa_page, page]), 0), seed=seed))

    assert opened.document.type == PASSPORT.name
    assert gist(opened) == gist(judge(on_a_table((page, 0.2), seed=seed)))


@pytest.mark.parametrize(("turn", "seed"), [("90", 2), ("270", 6), ("mirrored and turned", 10)])
def test_an_open_passport_with_a_printed_facing_page_is_recognized_on_its_side(turn, seed, sample_release):
    page = artwork(PASSPORT)
    facing = cv2.resize(artwork(Design(50 + seed))[:, 400:], page.shape[1::-1])
    image = np.ascontiguousarray(TURNS[turn](on_a_table((np.vstack([facing, page]), 0), seed=seed)))

    assert observed(image, sample_release).facts.type.name == PASSPORT.name


def test_a_slightly_curved_page_is_the_same(judge):
    flat = on_a_table((artwork(PASSPORT), 0))
    rows, columns = np.indices(flat.shape[:2], np.float32)
    bow = 20 * np.cos(np.pi * (columns / SIZE[0] - 0.5))

    curved = cv2.remap(flat, columns, rows + bow, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)

    assert gist(judge(curved)) == (PASSPORT.name, *CLEAN)


@pytest.mark.parametrize("seed", range(3))
def test_fingers_on_the_edge_change_nothing(seed, judge):
    held = judge(on_a_table((artwork(CARD), 0), fingers=True, seed=seed))

    assert held.document.type == CARD.name
    assert gist(held) == gist(judge(on_a_table((artwork(CARD), 0), seed=seed)))


def test_front_and_back_in_one_picture_are_two_captures(judge):
    result = judge(on_a_table((artwork(CARD), -0.22), (artwork(CARD, side="back"), 0.22)))

    front, back = result.captures
    assert (result.document.type, front.side) == (CARD.name, "front")
    assert back.checks["mrz"].outcome == "pass"


def selfie(rng):
    return cv2.resize(draw_portrait(1), SIZE)


def wall(rng):
    return scene.illuminate(np.full((*SIZE[::-1], 3), 210, np.uint8), scene.lighting(rng, SIZE))


def page_of_text(rng):
    page = np.full((1280, 905, 3), 240, np.uint8)
    for row in range(100, 1200, 32):
        cv2.putText(page, " ".join(word(rng).lower() for _ in range(7)), (80, row), 0, 0.7, (30, 30, 30))
    return on_a_table((page, 0))


@pytest.mark.parametrize("picture", [selfie, wall, page_of_text])
def test_a_picture_of_something_else_gets_retry(picture, judge):
    assert gist(judge(picture(np.random.default_rng(0)))) == (None, "retry", ["no_document"])
