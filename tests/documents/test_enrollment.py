import numpy as np
import pytest

from intaglio.documents import geometry
from intaglio.documents.enrollment import Description, Enrollment, enroll, prepare
from intaglio.documents.importing import read_folder
from intaglio.errors import InputError
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.simulator.designs import Design
from tests.rig.documents import CARD, PASSPORT, artwork, observed, save, shoot


@pytest.fixture
def enrolled(tmp_path):
    shelf = Shelf(tmp_path / "home")

    def add(*pictures, base=None, name="some_type", mask=None, **said):
        base = base or shelf.default()
        paths = tuple(save(tmp_path / f"{index}.png", picture) for index, picture in enumerate(pictures))
        mask = None if mask is None else save(tmp_path / "mask.png", mask)
        side = prepare(Enrollment(name, paths, Description(**said), mask), shelf, base, Settings())
        return enroll(shelf, base, [side])

    return add


def test_nothing_is_enrolled_by_default(tmp_path):
    release = Shelf(tmp_path).active()
    assert observed(artwork(), release, cropped=True).facts.type is None


def test_the_portrait_is_found_and_neither_it_nor_the_zone_is_stored(enrolled):
    template = enrolled(artwork()).catalog.template("some_type", "front")
    x0, y0, x1, y1 = PASSPORT.portrait
    face = (x0 + (x1 - x0) / 4, y0 + (y1 - y0) / 4, x1 - (x1 - x0) / 4, y1 - (y1 - y0) / 4)
    assert template.facts.has_mrz
    for box in (face, (0.1, 0.85, 0.9, 0.94)):
        assert geometry.cut(artwork(), box).std(axis=(0, 1)).max() > 10
        assert geometry.cut(template.specimen, box).std(axis=(0, 1)).max() == 0


def test_a_phone_photo_serves_as_a_specimen(enrolled):
    release = enrolled(shoot(artwork(CARD, holder=1), seed=1, size=(1600, 1200))[0])
    facts = observed(shoot(artwork(CARD, holder=2), seed=2)[0], release).facts
    assert facts.type.name == "some_type"
    assert facts.type.aspect == pytest.approx(CARD.aspect, 0.01)


def test_a_document_that_is_taller_than_wide_keeps_its_own_top_left(enrolled):
    release = enrolled(np.rot90(artwork(CARD, holder=1)), portrait=(0.1, 0.65, 0.9, 0.98))
    image, quad = shoot(np.ascontiguousarray(np.rot90(artwork(CARD, holder=2))), seed=2, size=(900, 1200))
    assert np.abs(observed(image, release).facts.quad - quad).max() < 20


def test_several_specimens_leave_out_what_differs_between_them(enrolled):
    one = enrolled(artwork(holder=1)).catalog.template("some_type", "front")
    release = enrolled(artwork(holder=1), artwork(holder=2))
    assert len(release.catalog.template("some_type", "front").features["places"]) < len(
        one.features["places"]
    )
    assert observed(shoot(artwork(holder=3))[0], release).facts.type.name == "some_type"


def test_a_back_joins_its_front_and_both_become_required(enrolled):
    front = enrolled(artwork(CARD), country="uto", kind="id_card")
    both = enrolled(artwork(CARD, side="back"), base=front, side="back")
    for side in ("front", "back"):
        facts = observed(shoot(artwork(CARD, 3, side))[0], both).facts.type
        assert (facts.side, facts.country, facts.kind) == (side, "UTO", "id_card")
        assert facts.required_sides == ("front", "back")
    assert front.catalog.template("some_type", "front").facts.required_sides == ("front",)


def test_enrolling_again_makes_a_new_version_and_the_same_specimen_the_same_one(enrolled):
    first = enrolled(artwork())
    assert enrolled(artwork()).id == first.id
    second = enrolled(artwork(CARD), base=first)
    assert second.catalog.versions["some_type"] != first.catalog.versions["some_type"]
    assert observed(artwork(), second, cropped=True).facts.type is None


@pytest.mark.parametrize(
    ("pictures", "options", "cause"),
    [
        ([artwork()], {"name": "../up"}, "cannot name a type"),
        ([artwork()], {"country": "Germany"}, "three-letter"),
        ([artwork()], {"portrait": (10, 20, 300, 400)}, "fractions"),
        ([artwork()], {"mask": np.zeros((704, 1000), np.uint8)}, "white where the hologram is"),
        ([artwork()], {"mask": np.eye(500, dtype=np.uint8) * 255}, "not framed like the specimen"),
        ([np.full((600, 900, 3), 200, np.uint8)], {}, "too little print"),
        ([geometry.shrink(artwork(), 200)], {}, "under 300 pixels"),
        ([artwork(), artwork(Design(40))], {}, "specimen 2 does not show the same design"),
    ],
)
def test_a_bad_enrollment_names_its_cause(enrolled, pictures, options, cause):
    with pytest.raises(InputError, match=cause):
        enrolled(*pictures, **options)


def test_a_folder_gives_names_sides_masks_and_descriptions(tmp_path):
    for name in ("a_front.JPG", "a_back.png", "a_front.mask.png", "b.jpg", ".hidden.jpg", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "b.json").write_text('{"country": "UTO"}', "utf-8-sig")
    read = [
        (e.name, e.description.side, bool(e.hologram_mask), e.description.country)
        for e in read_folder(tmp_path)
    ]
    assert read == [("a", "back", False, None), ("a", "front", True, None), ("b", "front", False, "UTO")]
    (tmp_path / "b.json").write_text('{"kind": "visa"}')
    with pytest.raises(InputError, match=r"b\.json: kind"):
        read_folder(tmp_path)
