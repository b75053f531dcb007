import json
from math import nan

import pytest

from intaglio.decision.messages import MESSAGES
from intaglio.findings import CaptureFacts
from intaglio.reasons import Reason
from tests.decision.made_up import BACK, FRONT, PASSPORT, changed, clip, decided, photo

UNREADABLE = CaptureFacts(file=1, unreadable="the file is empty"), {}
SELFIE = CaptureFacts(file=1, medium="photo", size=(800, 600)), {}
UNPROVEN = changed(PASSPORT, hologram_proven=False)
NO_MASK = changed(UNPROVEN, hologram="unknown")
ABSENT = {"hologram_absent": 0.95}
SCREEN = {"screen_recapture": 0.9}
UNTILTED = {"insufficient_tilt": 1, "reliable": False}
GENERIC = {"hologram_not_checked": 1}
UNREAD = {"mrz_unreadable": 1}


def answer(*captures, **asked):
    result = decided(*captures, **asked)
    return " ".join([result.verdict, *result.reasons])


CASES = {
    "a clean clip": ([clip()], "accept"),
    "a clean photo": ([photo()], "review hologram_not_checked"),
    "a clip vouches for a photo of its side": ([photo(), clip()], "accept"),
    "a type not enrolled": ([photo(None)], "review unknown_document hologram_not_checked"),
    "a copy of a type not enrolled": (
        [photo(None, deepqd=SCREEN)],
        "reject screen_recapture unknown_document",
    ),
    "a score between the thresholds": ([clip(color={"grayscale_copy": 0.5})], "review uncertain"),
    "a score on the upper threshold": ([clip(color={"grayscale_copy": 0.8})], "reject grayscale_copy"),
    "the strongest signal": ([clip(deepqd=SCREEN | {"printed_copy": 0.95})], "reject printed_copy"),
    "a gray copy": (
        [clip(color={"grayscale_copy": 0.8}, deepqd={"printed_copy": 1}, hologram=ABSENT)],
        "reject grayscale_copy printed_copy hologram_absent",
    ),
    "a good capture beside a bad one": ([clip(), photo(recapture=SCREEN)], "reject screen_recapture"),
    "a blurred attack": ([clip(quality={"blurred": 1}, deepqd=SCREEN)], "reject screen_recapture blurred"),
    "frames too poor to accuse": (
        [clip(quality={"blurred": 1}, deepqd=SCREEN | {"reliable": False})],
        "retry blurred",
    ),
    "frames too poor to vouch": ([clip(deepqd={"reliable": False})], "review uncertain"),
    "a check that did not run": ([clip(), photo(deepqd=None)], "review uncertain"),
    "no captures": ([], "retry no_document"),
    "an unreadable file among good ones": ([clip(), UNREADABLE], "retry unreadable_media"),
    "a selfie among good ones": ([clip(), SELFIE], "retry no_document"),
    "no hologram": ([clip(hologram=ABSENT)], "reject hologram_absent"),
    "no hologram, type not proven": ([clip(UNPROVEN, hologram=ABSENT)], "review hologram_absent"),
    "retry outranks an unproven hologram": (
        [clip(UNPROVEN, hologram=ABSENT, quality={"glare": 1})],
        "retry glare hologram_absent",
    ),
    "a hologram that passes, type not proven": ([clip(UNPROVEN)], "accept"),
    "a clip held still": ([clip(hologram=UNTILTED | ABSENT)], "retry insufficient_tilt"),
    "a second clip that was tilted": ([clip(hologram=UNTILTED), clip()], "accept"),
    "a hologram check that could not judge": (
        [clip(hologram={"reliable": False})],
        "review hologram_not_checked",
    ),
    "generic evidence only": ([clip(NO_MASK, hologram=GENERIC)], "review hologram_not_checked"),
    "no mask, whatever the check says": ([clip(NO_MASK)], "review hologram_not_checked"),
    "a type without a hologram": (
        [clip(changed(UNPROVEN, hologram="none"), hologram=None)],
        "review hologram_not_checked",
    ),
    "one side of two": ([clip(FRONT)], "retry side_missing"),
    "both sides": ([photo(BACK), clip(FRONT)], "accept"),
    "a back without a mask needs no tilt": ([clip(FRONT), clip(BACK, hologram=UNTILTED | GENERIC)], "accept"),
    "a back with a mask needs its clip": (
        [clip(FRONT), photo(changed(BACK, hologram="masked"))],
        "review hologram_not_checked",
    ),
    "sides of two types": (
        [clip(FRONT), photo(changed(BACK, name="other"))],
        "retry side_missing mixed_documents",
    ),
    "two whole documents": ([clip(), clip(changed(PASSPORT, name="other"))], "retry mixed_documents"),
    "a zone that was not read": ([clip(mrz=UNREAD)], "retry mrz_unreadable"),
    "a zone that was not found": ([clip(mrz=None)], "retry mrz_unreadable"),
    "a zone read in another capture": ([clip(mrz=UNREAD), photo()], "accept"),
    "a type without a zone": ([clip(changed(PASSPORT, has_mrz=False), mrz=UNREAD)], "accept"),
    "an invalid, expired zone": (
        [clip(mrz={"mrz_invalid": 1, "document_expired": 1})],
        "review mrz_invalid document_expired",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_standard_policy_answers(case):
    captures, expected = CASES[case]
    assert answer(*captures) == expected


def test_the_photo_policy_says_when_it_accepts_without_a_hologram():
    result = decided(photo(), policy="photo")
    assert result.verdict == "accept"
    assert "hologram" in result.caveat
    assert decided(clip(), policy="photo").caveat is None


def test_the_photo_policy_asks_for_no_tilt_but_heeds_a_missing_hologram():
    assert answer(clip(hologram=UNTILTED), policy="photo") == "accept"
    assert answer(clip(hologram=ABSENT), policy="photo") == "reject hologram_absent"
    assert answer(clip(hologram={"hologram_absent": 0.6}), policy="photo") == "review uncertain"


@pytest.mark.parametrize(
    ("size", "fps", "verdict"),
    [
        ((720, 1280), 24.9, "accept"),
        ((1280, 720), 24, "retry"),
        ((1920, 700), 30, "retry"),
        ((1920, 1080), None, "retry"),
    ],
)
def test_the_strict_policy_has_a_video_floor(size, fps, verdict):
    assert decided(clip(size=size, fps=fps), policy="strict").verdict == verdict


def test_a_submission_can_limit_kinds_and_countries():
    assert answer(clip(), kinds=("passport",), countries=("UTO", "DEU")) == "accept"
    assert answer(clip(), kinds=("id_card",)) == "retry document_not_allowed"
    assert answer(clip(), countries=("DEU",)) == "retry document_not_allowed"
    assert answer(clip(changed(PASSPORT, country=None)), countries=("DEU",)) == "retry document_not_allowed"


def test_the_zone_names_a_document_that_is_not_enrolled():
    back = photo(None, mrz={"details": {"kind": "id_card", "country": "DEU"}})
    document = decided(photo(None), back).document
    assert (document.type, document.kind, document.country) == (None, "id_card", "DEU")
    assert "document_not_allowed" in decided(back, countries=("UTO",)).reasons
    assert decided(photo(None), countries=("UTO",)).verdict == "review"


def test_a_duplicate_goes_to_review():
    assert answer(clip(), duplicate_of="earlier") == "review duplicate_capture"


def test_the_case_shows_its_front_and_the_worst_of_each_check():
    back, measured = photo(BACK, deepqd={"printed_copy": 0.6})
    result = decided((changed(back, quad=back.quad[::-1]), measured), clip(FRONT))
    assert result.document.quad == result.captures[1].quad
    assert [capture.side for capture in result.captures] == ["back", "front"]
    assert result.checks["hologram"].outcome == "pass"
    deepqd = result.checks["deepqd"]
    assert (deepqd.outcome, deepqd.score, deepqd.details["signals"]["printed_copy"]) == (
        "inconclusive",
        0.6,
        0.6,
    )
    assert deepqd.details["thresholds"] == {"pass_below": 0.5, "fail_from": 0.8}


def test_risk_is_the_strongest_reliable_sign_of_an_attack():
    assert decided(clip(deepqd=SCREEN, quality={"glare": 1})).risk == 0.9
    unreliable = decided(clip(deepqd=SCREEN | {"reliable": False}))
    assert (unreliable.risk, unreliable.checks["deepqd"].score) == (0, 0.9)
    assert decided(SELFIE).risk is None


def test_a_nan_does_not_reach_the_result():
    result = decided(clip(color={"grayscale_copy": nan, "details": {"chroma": [nan]}}))
    assert result.checks["color"].details["chroma"] == [None]
    assert "NaN" not in json.dumps(result.model_dump())


def test_every_reason_has_messages_and_no_applicant_learns_what_gave_an_attack_away():
    assert set(MESSAGES) == set(Reason)
    telling = [r for r in Reason if r.verdict == "reject"] + [
        Reason.UNCERTAIN,
        Reason.DUPLICATE_CAPTURE,
        Reason.REPLAY_SUSPECTED,
        Reason.PRINT_SUSPECTED,
        Reason.SCAN_SUSPECTED,
    ]
    assert len({MESSAGES[reason].applicant for reason in telling}) == 1
    assert len({message.compliance for message in MESSAGES.values()}) == len(Reason)
