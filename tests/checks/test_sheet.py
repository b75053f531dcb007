import numpy as np
import pytest

from intaglio.checks.recapture.sheet import misalignment
from intaglio.documents import geometry
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import make_still
from intaglio.encoding import jpeg
from intaglio.simulator import scene
from intaglio.simulator.camera import Camera
from intaglio.simulator.pose import Pose
from tests.media import forms
from tests.rig.documents import CARD, PASSPORT, artwork
from tests.rig.judging import verify

SIZE, WOOD, WHITE = (1280, 960), (130, 85, 50), (240, 240, 240)


def on_sheet(degrees=0, *, seed=0, picture=None, margins=(0.1, 0.1, 0.9, 0.9), paper=WHITE, desk=WOOD):
    """A frame and the document's quad. The margins, from the left clockwise, are in document widths."""
    picture = artwork(CARD) if picture is None else picture
    rng, height = np.random.default_rng(seed), picture.shape[0] / picture.shape[1]
    pose = Pose(tilt=tuple(rng.uniform(-15, 15, 2)), roll=rng.uniform(-20, 20), fill=0.55)
    quad, (left, top, right, bottom) = pose.quad(1 / height, SIZE), margins
    sheet = geometry.corners(left + 1 + right, top + height + bottom) - (left, top)
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    to_frame = geometry.homography(geometry.corners(1, height), quad)
    image = np.full((*SIZE[::-1], 3), desk, np.uint8)
    outline = geometry.project(sheet @ [[cosine, sine], [-sine, cosine]], to_frame)
    scene.blend(image, paper, scene.polygon(image, outline))
    scene.lay(image, (picture * (240 / 255)).astype(np.uint8), quad, shadow=0)
    return Camera.random(rng).record(scene.illuminate(image, scene.lighting(rng, SIZE)), SIZE, rng), quad


def paint(image, quad, points, color):
    outline = geometry.project(points, geometry.homography(geometry.UNIT_SQUARE, quad))
    scene.blend(image, color, scene.polygon(image, outline))


def measured(image, quad):
    return misalignment(make_still(image, Sighting(quad, CARD.aspect)))


@pytest.mark.parametrize("degrees", [0, 1, -2, 4])
@pytest.mark.parametrize("seed", range(4))
def test_the_angle_to_the_sheet_is_measured_in_any_pose(degrees, seed):
    assert measured(*on_sheet(degrees, seed=seed)) == pytest.approx(abs(degrees), abs=0.25)


def test_a_mirrored_or_upright_frame_gives_the_same_angle():
    image, quad = on_sheet(2)
    mirrored = measured(image[:, ::-1].copy(), (SIZE[0], 0) + quad * (-1, 1))
    turned = measured(np.rot90(image).copy(), (0, SIZE[0]) + quad[:, ::-1] * (1, -1))
    assert [mirrored, turned] == pytest.approx([2, 2], abs=0.25)


def test_fingers_on_the_edge_do_not_hide_it():
    image, quad = on_sheet(margins=(3, 0.15, 3, 3))
    finger = np.array([[0.1, -0.6], [0.35, -0.6], [0.35, -0.1], [0.1, -0.1]])
    paint(image, quad, finger, (190, 130, 110))
    assert measured(image, quad) < 0.25


@pytest.mark.parametrize(
    "staging",
    [
        {"desk": WHITE},
        {"margins": (0.06,) * 4},
        {"margins": (0.025, 3, 0.025, 0.025)},
    ],
    ids=["a white table", "a white border", "a passport's facing page"],
)
def test_other_surroundings_are_no_sheet(staging):
    assert measured(*on_sheet(**staging)) is None


def test_a_folder_that_is_darker_than_the_document_is_no_sheet():
    image, quad = on_sheet(paper=WOOD, desk=(30, 30, 30))
    assert measured(image, geometry.expand(quad, 0.02)) is None


def test_the_rim_of_an_open_passport_on_a_white_table_is_no_sheet():
    image, quad = on_sheet(desk=WHITE)
    rim = np.array([[0, -0.43], [1, -0.43], [1, -0.4], [0, -0.4]])
    paint(image, quad, rim, (90, 20, 30))
    assert measured(image, quad) is None


def test_yellow_ink_is_as_light_as_the_paper_in_red_and_green():
    assert measured(*on_sheet(picture=np.full((100, 158, 3), (255, 255, 60), np.uint8))) < 0.25


def test_a_cropped_capture_shows_no_sheet():
    assert measured(artwork(CARD), geometry.frame_quad(artwork(CARD))) is None


@pytest.mark.parametrize(("degrees", "suspected"), [(0, True), (2, False)])
def test_only_a_document_that_lies_straight_on_its_sheet_goes_to_review(sample_release, degrees, suspected):
    result = verify(jpeg(on_sheet(degrees)[0], 90), sample_release)
    assert (result.verdict, "print_suspected" in result.reasons) == ("review", suspected)


def test_a_clip_of_a_type_with_a_hologram_is_left_to_that_check(sample_release):
    image, _ = on_sheet(picture=artwork(PASSPORT))
    assert "print_suspected" in verify(jpeg(image, 90), sample_release).reasons
    filmed = verify(forms.video([image] * 5), sample_release)
    assert filmed.document.type == PASSPORT.name
    assert "print_suspected" not in filmed.reasons
