import cv2
import numpy as np
import pytest

from intaglio.checks import color
from intaglio.documents.enrollment import Description, Enrollment, enroll, prepare
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.simulator.camera import compressed
from tests.rig.documents import PASSPORT, UNKNOWN, artwork, save, shoot, subject


def grayness(image, release, cropped=False):
    return color.measure(subject(image, release, cropped)).signals["grayscale_copy"]


def drained(image, kept=0.0):
    gray = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(image, kept, gray, 1 - kept, 0)


@pytest.mark.parametrize("design", [PASSPORT, UNKNOWN])
@pytest.mark.parametrize("light", [(1, 1, 1), (1, 0.55, 0.95), (0.65, 0.9, 1), (1, 0.85, 0.5)])
def test_colored_light_neither_hides_a_gray_copy_nor_accuses_the_document(sample_release, design, light):
    for label, verdict in (
        ("print_gray", lambda signal: signal > 0.8),
        ("genuine", lambda signal: signal < 0.5),
    ):
        image = shoot(artwork(design), label, seed=3)[0]
        gains = np.linspace(1, light, image.shape[1])[None] ** 0.5 * np.sqrt(light)
        assert verdict(grayness((image * gains).astype(np.uint8), sample_release)), label


def test_the_fringes_that_jpeg_leaves_under_strongly_colored_light_are_not_ink(sample_release):
    copy = cv2.resize(drained(artwork(UNKNOWN)), (520, 330), interpolation=cv2.INTER_AREA)
    lit = compressed((copy * np.array([0.8, 0.25, 0.75])).astype(np.uint8), 50)
    assert grayness(lit, sample_release, cropped=True) > 0.8


def test_a_genuine_photo_turned_gray_is_flagged(sample_release):
    assert grayness(drained(shoot(artwork())[0]), sample_release) > 0.8


def test_a_type_that_really_is_gray_is_not_accused(tmp_path):
    shelf = Shelf(tmp_path)
    specimen = save(tmp_path / "gray.png", drained(artwork(holder=0), 0.04))
    side = prepare(Enrollment("gray", (specimen,), Description()), shelf, shelf.default(), Settings())
    release = enroll(shelf, shelf.default(), [side])
    assert grayness(shoot(drained(artwork(), 0.04))[0], release) < 0.5


def test_a_picture_too_dark_to_show_color_decides_nothing(sample_release):
    assert not color.measure(subject(drained(artwork()) // 14, sample_release, cropped=True)).reliable
