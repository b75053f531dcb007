import cv2
import numpy as np
import pytest
from skimage.filters import meijering, sato

from intaglio.checks.recapture.ridges import histogram, ridge_responses
from intaglio.simulator.artwork import draw
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.photos import photograph

BORDER = 50
INNER = np.s_[BORDER:-BORDER, BORDER:-BORDER]


def page():
    return cv2.resize(draw(Design(11), Holder.from_seed(3)), (561, 355), interpolation=cv2.INTER_AREA)


def screen():
    return photograph(page(), "screen", np.random.default_rng(0), (480, 320)).image


def noise():
    return np.random.default_rng(0).integers(0, 256, (201, 240, 3), np.uint8)


@pytest.mark.parametrize("picture", [page, screen, noise])
def test_99_percent_of_pixels_are_within_half_a_percent_of_scikit_image(picture):
    gray = cv2.cvtColor(picture(), cv2.COLOR_RGB2GRAY)
    for ours, theirs in zip(ridge_responses(gray), (meijering(gray / 255), sato(gray / 255)), strict=True):
        errors = np.abs(ours - theirs)[INNER] / np.ptp(theirs[INNER])
        assert np.mean(errors <= 0.005) >= 0.99


def test_a_dark_line_is_a_ridge_and_a_bright_one_is_not():
    gray = np.full((200, 300), 128, np.uint8)
    gray[:, 80:83], gray[:, 220:223] = 28, 228
    for response in ridge_responses(gray):
        assert response[100].argmax() == 81
        assert response[100, 221] < 0.01 * response[100, 81]


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_has_a_histogram_too(level):
    for response in ridge_responses(np.full((120, 160), level, np.uint8)):
        assert histogram(response, 16, BORDER).sum() == pytest.approx(1)


def test_the_histogram_leaves_out_the_border_and_ends_at_the_largest_value_inside():
    response = np.full((6, 6), 100, np.float32)
    response[2:4, 2:4] = [[0, 1], [1.5, 4]]
    assert histogram(response, 2, border=2).tolist() == [0.75, 0.25]
