"""Real passports, with nothing enrolled: a regression test, not an accuracy figure."""

from pathlib import Path

import pytest

import intaglio

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the real captures are not here")


@pytest.mark.parametrize("state", ["AZE", "GRC", "LVA", "SRB"])
def test_a_passport_that_is_not_enrolled_is_named_by_its_zone(state):
    result = intaglio.verify(min((DATA / "dlc2021_gray" / f"{state.lower()}_passport").glob("01.*")))

    assert (result.document.type, result.document.kind, result.document.country) == (None, "passport", state)
    assert all(result.checks["mrz"].details["check_digits"].values())


@pytest.mark.parametrize("frame", ["01.cg0001_000051", "01.cg0001_000156", "01.cg0002_000343"])
def test_stripes_of_shadow_do_not_cut_a_passport_short(frame):
    result = intaglio.verify(DATA / "dlc2021_gray" / "aze_passport" / f"{frame}.jpg")

    assert len(result.captures) == 1
    assert all(result.checks["mrz"].details["check_digits"].values())


def test_a_card_without_a_zone_on_its_front_is_skipped():
    result = intaglio.verify(min((DATA / "dlc2021_gray" / "est_id").glob("01.*")))

    assert result.document is not None
    assert result.checks["mrz"].outcome == "skipped"


def test_a_reflection_on_the_optional_data_alone_does_not_spoil_the_zone():
    zone = intaglio.verify(DATA / "midv500" / "mda_passport" / "34_03.jpg").checks["mrz"]

    assert (zone.details["number"], zone.details["check_digits"]["composite"]) == ("AA0000000", None)


@pytest.mark.parametrize("frame", ["41_02", "41_07"])
def test_digits_that_a_reflection_has_erased_are_not_guessed(frame):
    zone = intaglio.verify(DATA / "midv500" / "srb_passport" / f"{frame}.jpg").checks["mrz"]

    assert (zone.outcome, zone.details["country"]) == ("inconclusive", "SRB")
