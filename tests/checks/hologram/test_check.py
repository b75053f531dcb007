import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest

from intaglio.checks.hologram import CHECK
from intaglio.checks.hologram.embedding import cumulative_distances
from intaglio.simulator.designs import Design
from intaglio.simulator.hologram import hologram_of
from tests.checks.hologram.filmed import DESIGN, checked, observed, subject, with_frames


@pytest.mark.parametrize("cropped", [True, False])
def test_a_genuine_clip_passes_and_shows_its_evidence(bundle, cropped):
    case = subject(bundle, observed(cropped=cropped))
    result = checked(case)
    assert result.outcome == "pass"
    assert result.details["embedding_distance"] > 0
    red, green, blue = np.moveaxis(case.evidence["hologram_heat_map"].astype(int), 2, 0)
    seen = (green > 200) & (red < 100) & (blue < 130)
    expected = cv2.dilate(cv2.resize(hologram_of(DESIGN).mask, seen.shape[::-1]), np.ones((25, 25))) > 0
    assert seen.sum() > 300
    assert expected[seen].mean() > 0.95
    assert {"hologram_frame_1", "hologram_frame_3"} <= set(case.evidence)


def test_a_silvery_hologram_passes(bundle):
    design = next(design for design in map(Design, itertools.count(21)) if hologram_of(design).silvery)
    assert checked(subject(bundle, observed(design=design), design)).outcome == "pass"


@pytest.mark.parametrize(
    ("label", "reasons"),
    [
        ("hologram_none", {"hologram_absent"}),
        ("hologram_static", {"hologram_static"}),
        ("hologram_photocopy", {"hologram_static", "hologram_absent"}),
        ("portrait_replaced", {"portrait_not_covered"}),
        ("hologram_other", {"hologram_mismatch"}),
        ("hologram_foil", {"hologram_mismatch", "hologram_absent"}),
        ("hologram_flashing", {"hologram_static", "hologram_absent"}),
        ("hologram_swapped", {"hologram_static"}),
    ],
)
def test_an_attack_fails_for_its_own_reason_even_when_cropped(bundle, label, reasons):
    result = checked(subject(bundle, observed(label)))
    assert result.outcome == "fail"
    assert result.reasons[0] in reasons


def test_a_hologram_that_ignores_the_tilt_fails(bundle):
    result = checked(subject(bundle, observed("hologram_animated", cropped=False)))
    assert (result.outcome, result.reasons) == ("fail", ["hologram_mismatch"])


@pytest.mark.parametrize(
    ("label", "cropped"), [("genuine", False), ("hologram_none", False), ("hologram_none", True)]
)
def test_a_document_held_still_is_asked_for_again_and_not_accused(bundle, label, cropped):
    result = checked(subject(bundle, observed(label, cropped, tilting=0)))
    assert (result.outcome, result.reasons) == ("inconclusive", ["insufficient_tilt"])


def test_absence_is_not_claimed_from_frames_too_blurred_to_show_a_hologram(bundle):
    seen = observed("hologram_none")
    stills = [
        s.model_copy(update={"quality": s.quality.model_copy(update={"blur": 20})}) for s in seen.stills
    ]
    assert checked(subject(bundle, seen.model_copy(update={"stills": stills}))).outcome == "inconclusive"


def test_a_portrait_whose_side_of_the_page_never_lit_is_neither_accused_nor_passed(bundle):
    frames = observed().stack.frames.copy()
    unlit = np.s_[:, :, : int((DESIGN.portrait[2] + 0.25) * frames.shape[2])]
    frames[unlit] = observed("hologram_none").stack.frames[unlit]
    result = checked(subject(bundle, with_frames(observed(), frames)))
    assert result.details["shape_match"] > 13
    assert result.reasons == ["insufficient_tilt"]


def test_the_embedding_moves_the_score_but_cannot_pass_a_copy(bundle):
    case = subject(bundle, observed("hologram_other"))
    changing, constant = (
        checked(case, lambda frames, make=make: make((len(frames), 64)))
        for make in (np.random.default_rng(0).standard_normal, np.ones)
    )
    assert 0.5 < changing.score < constant.score


@pytest.mark.parametrize("shift", [(0.04, 0), (-0.03, 0.03)])
def test_the_foil_may_sit_a_little_off_its_mask(bundle, shift):
    mask = hologram_of(DESIGN).mask
    moved = cv2.warpAffine(mask, np.c_[np.eye(2), np.multiply(shift, mask.shape[1])], mask.shape[::-1])
    assert checked(subject(bundle, observed(), mask=moved)).outcome == "pass"


def test_a_mask_may_be_painted_with_a_broad_brush(bundle):
    mask = cv2.dilate(hologram_of(DESIGN).mask, np.ones((70, 70)))
    outcomes = [
        checked(subject(bundle, observed(label), mask=mask)).outcome
        for label in ("genuine", "hologram_static")
    ]
    assert outcomes == ["pass", "fail"]


def test_another_holder_in_the_middle_of_a_clip_is_a_swap(bundle):
    frames = observed().stack.frames.copy()
    frames[15:20] = observed(holder=2).stack.frames[15:20]
    assert "document_swapped" in checked(subject(bundle, with_frames(observed(), frames))).reasons


def test_the_captures_of_a_case_must_show_one_portrait(bundle):
    same, other = (checked(subject(bundle, observed(), others=(observed(holder=n, take=1),))) for n in (1, 2))
    assert same.outcome == "pass"
    assert other.reasons == ["document_swapped"]


def test_a_type_without_a_mask_gets_generic_evidence_and_no_pass(bundle):
    masked = subject(bundle, observed(), hologram="unknown")
    for case in (masked, replace(masked, template=None, evidence={})):
        result = checked(case)
        assert (result.outcome, result.reasons) == ("inconclusive", ["hologram_not_checked"])
        assert result.details["page_lit"] > 0.002
        assert "hologram_heat_map" in case.evidence


def test_photos_and_types_without_a_hologram_are_skipped(bundle):
    assert CHECK.inputs["hologram"](subject(bundle, observed("hologram_none"), hologram="none")) is None
    assert CHECK.inputs["hologram"](subject(bundle, observed().model_copy(update={"stack": None}))) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("levels", [(0, 1), (255, 256), (0, 256)])
def test_blank_or_random_frames_are_measured_and_never_pass(bundle, count, levels):
    frames = np.random.default_rng(count).integers(*levels, (count, 204, 512, 3), np.uint8)
    result = checked(subject(bundle, with_frames(observed(), frames)))
    assert result.outcome != "pass"
    assert result.details["shape_match"] is not None


def test_the_papers_score_is_the_mean_pairwise_cosine_distance():
    embeddings = np.array([[1.0, 0], [2, 0], [0, 3], [-1, 0]])
    assert cumulative_distances(embeddings) == pytest.approx([0, 0, 2 / 3, 7 / 6], abs=1e-6)
