import numpy as np
import pytest

from intaglio.documents import geometry, vocabulary
from intaglio.documents.pyramid import Pyramid
from intaglio.simulator.designs import Design
from tests.rig.documents import CARD, PASSPORT, artwork, observed, shoot


@pytest.mark.parametrize("design", [PASSPORT, CARD])
@pytest.mark.parametrize(("label", "seed"), [("genuine", 1), ("print_gray", 2), ("screen", 3), ("scan", 4)])
def test_another_holders_document_is_recognized_and_outlined(sample_release, design, label, seed):
    image, quad = shoot(artwork(design, holder=seed + 20), label, seed)
    facts = observed(image, sample_release).facts
    assert facts.type.name == design.name
    assert np.linalg.norm(facts.quad - quad, axis=1).max() < 0.03 * geometry.side_lengths(quad)[0]


@pytest.mark.parametrize("seed", range(40, 46))
def test_a_design_that_is_not_enrolled_is_located_and_gets_no_type(sample_release, seed):
    image, quad = shoot(artwork(Design(seed), holder=0), seed=seed)
    facts = observed(image, sample_release).facts
    assert facts.type is None
    assert geometry.iou(np.array(facts.quad), quad) > 0.9


def test_the_specimens_own_face_and_text_on_blank_paper_are_not_the_type(sample_release):
    specimen, other = artwork(holder=0), artwork(holder=9)
    differs = np.abs(specimen.astype(int) - other).max(axis=2) > 0
    personal = differs | (specimen.max(axis=2) < 70)
    forged = np.where(personal[..., None], specimen, np.uint8(235))
    assert observed(specimen, sample_release, cropped=True).facts.type.name == PASSPORT.name
    assert observed(forged, sample_release, cropped=True).facts.type is None


def test_a_cropped_document_is_recognized_without_being_declared_cropped(sample_release):
    assert observed(artwork(CARD), sample_release).facts.type.name == CARD.name


@pytest.mark.parametrize("flip", vocabulary.FLIPS[1:])
def test_flipping_keypoints_equals_describing_the_flipped_picture(flip):
    picture = Pyramid(artwork())
    quad = picture.quad
    computed = vocabulary.describe(picture, quad).flipped(*flip)
    described = vocabulary.describe(picture, vocabulary.flipped_quad(quad, *flip))
    similarity = computed.unit_descriptors @ described.unit_descriptors.T
    distance = np.linalg.norm(computed.points - described.points[similarity.argmax(axis=1)], axis=1)
    assert np.mean((similarity.max(axis=1) > 0.95) & (distance < 0.005)) > 0.7
