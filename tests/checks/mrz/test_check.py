from datetime import date
from importlib.resources import files
from itertools import product

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from intaglio.checks.contract import Subject
from intaglio.checks.mrz import CHECK, find_zone
from intaglio.checks.mrz.recognition import Pose
from intaglio.documents.geometry import frame_quad, rectify
from intaglio.findings import CaptureFacts, TypeFacts
from intaglio.inference.bundle import Bundle
from intaglio.observation import Observation, Still
from intaglio.reasons import Reason
from intaglio.simulator import artwork
from intaglio.simulator.designs import Design, Holder
from tests.checks.mrz import zones

BUNDLE = Bundle(files("intaglio") / "default" / "bundle")
SIZES_MM = {30: (85.6, 54), 36: (105, 74), 44: (125, 88)}


def page(lines):
    """A document 900 pixels wide, with a zone where ICAO 9303 puts it."""
    width, height = SIZES_MM[len(lines[0])]
    mm = 900 / width
    picture = Image.new("RGB", (900, round(height * mm)), (226, 220, 205))
    font = ImageFont.truetype(files("intaglio.simulator") / "fonts" / "OCRB.otf", 3.6 * mm)
    for row, line in enumerate(reversed(lines)):
        for column, character in enumerate(line):
            x = width / 2 + (column + 0.5 - len(line) / 2) * 2.54
            y = height - 5 - row * (4.23 if len(lines) == 3 else 6.35)
            ImageDraw.Draw(picture).text((x * mm, y * mm), character, (30, 30, 35), font, "ms")
    return cv2.GaussianBlur(np.asarray(picture), (0, 0), 0.9)


def measure(*documents, today=date(2027, 1, 2), **enrolled):
    facts = CaptureFacts(file=0, type=TypeFacts(name="uto", aspect=1.42, **enrolled) if enrolled else None)
    stills = tuple(Still.model_construct(document=document) for document in documents)
    return CHECK.measure(
        Subject(Observation.model_construct(facts=facts, stills=stills), None, BUNDLE, today)
    )


def fired(measurement):
    return {reason for reason, value in measurement.signals.items() if value >= 0.5}


@pytest.mark.parametrize(
    ("lines", "format", "kind"),
    [(zones.TD1, "TD1", "id_card"), (zones.TD2, "TD2", "id_card"), (zones.TD3, "TD3", "passport")],
)
def test_all_three_formats_are_read_with_nothing_enrolled(lines, format, kind):
    found = measure(page(lines), today=date(2010, 1, 1))

    assert fired(found) == set()
    assert [found.details[key] for key in ("format", "kind", "issuing_state")] == [format, kind, "UTO"]
    assert all(found.details["check_digits"].values())
    assert (found.personal["surname"], found.personal["birth_date"]) == ("ERIKSSON", "1974-08-12")


def test_the_holder_is_only_in_the_personal_fields():
    found = measure(page(zones.TD3))

    assert not any(
        value in str(found.details) for value in ("ERIKSSON", "L898902C3", "1974", "2012", "ZE184226B")
    )


@pytest.mark.parametrize("pose", list(product((False, True), repeat=3)))
def test_an_unknown_document_is_read_whichever_way_round_it_lies(pose):
    upright = page(zones.passport())
    lying = Pose(*pose).apply(upright)

    zone = find_zone(lying, BUNDLE)

    assert measure(lying).personal["number"] == "L898902C3"
    assert (zone.pose.apply(lying) == upright).all()
    assert zone.icao
    assert zone.box == pytest.approx((0.04, 0.83, 0.96, 0.96), abs=0.015)


def test_an_open_passport_on_its_side_and_a_quad_that_is_off_are_read():
    data_page = page(zones.passport())
    both_pages = np.rot90(np.vstack([np.full_like(data_page, 200), data_page]))
    off = frame_quad(both_pages) + np.float32([[-30, 10], [25, -20], [10, 25], [15, -15]])

    assert measure(rectify(both_pages, off, 1024, 690)).personal["number"] == "L898902C3"


@pytest.mark.parametrize(("column", "field"), [(2, "number"), (14, "birth_date"), (26, "expiry_date")])
def test_an_altered_digit_is_reported_and_not_repaired(column, field):
    found = measure(page(zones.altered(zones.passport(), 1, column, "6")))

    assert fired(found) == {Reason.MRZ_INVALID}
    assert {name for name, holds in found.details["check_digits"].items() if not holds} == {
        field,
        "composite",
    }


def test_a_document_expires_the_day_after_its_expiry_date():
    document = page(zones.passport(expires="270102"))

    assert fired(measure(document, today=date(2027, 1, 2))) == set()
    assert fired(measure(document, today=date(2027, 1, 3))) == {Reason.DOCUMENT_EXPIRED}


def test_the_state_must_be_the_recognized_types_and_germany_is_d():
    german = page(zones.passport(state="D<<"))

    assert (measure(german).details["issuing_state"], measure(german).details["country"]) == ("D", "DEU")
    assert fired(measure(german, country="DEU")) == set()
    assert fired(measure(german, country="AUT")) == {Reason.MRZ_INVALID}


def with_glare(document, left):
    return cv2.circle(document.copy(), (left, 595), 24, (255, 255, 255), -1)


def test_a_partly_hidden_zone_is_unreadable_but_still_names_its_state():
    found = measure(with_glare(page(zones.passport()), 150))

    assert fired(found) == {Reason.MRZ_UNREADABLE}
    assert found.details["issuing_state"] == "UTO"
    assert found.personal == {}


def test_a_reflection_on_the_optional_data_is_reported_but_asks_for_no_other_photo():
    found = measure(with_glare(page(zones.passport()), 690))

    assert fired(found) == set()
    assert (found.personal["number"], found.details["check_digits"]["composite"]) == ("L898902C3", None)
    assert set(found.personal["optional_data"]) == {"?"}


def test_digits_that_a_reflection_leaves_in_one_channel_alone_are_read():
    clean = page(zones.passport())
    burnt = 255 - (1 - clean / 226) * (2, 0, 0)
    veil = np.exp(-(((np.arange(900) - 140) / 90) ** 4))[:, None]

    document = np.round(clean + veil * (burnt - clean)).astype(np.uint8)

    assert measure(document).personal["number"] == "L898902C3"


def test_the_frames_of_a_clip_vote():
    found = measure(*(with_glare(page(zones.passport()), left) for left in (150, 330)))

    assert fired(found) == set()
    assert found.personal["number"] == "L898902C3"


@pytest.mark.parametrize("layout", zones.NOT_ICAO)
def test_a_national_layout_is_found_but_skipped(layout):
    document = page(zones.NOT_ICAO[layout])

    assert measure(document) is None
    assert find_zone(document, BUNDLE).icao is False


def test_a_side_without_a_zone_is_skipped_unless_its_type_has_one():
    front = artwork.draw(Design(1), Holder.from_seed(1), "front")

    assert measure(front) is None
    assert measure(front, has_mrz=False) is None
    assert fired(measure(front, has_mrz=True)) == {Reason.MRZ_UNREADABLE}


@pytest.mark.parametrize("shape", [(1, 1), (9, 14), (8, 1024), (1024, 30), (640, 1024)])
def test_noise_and_blank_pictures_of_any_shape_hold_no_zone(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)

    assert find_zone(noise, BUNDLE) is None
    assert find_zone(0 * noise, BUNDLE) is None
