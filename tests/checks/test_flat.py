import numpy as np
import pytest

from intaglio.checks.recapture import CHECK as RECAPTURE
from intaglio.checks.recapture.flat import unevenness
from intaglio.documents import geometry
from intaglio.documents.types import Template
from intaglio.simulator.camera import compressed
from intaglio.simulator.noise import to_bytes
from tests.rig.documents import PASSPORT, artwork, shoot, subject


def signals(image, release, cropped=True):
    return RECAPTURE.measure(subject(image, release, cropped)).signals


@pytest.mark.parametrize("quality", [95, 70])
def test_the_artwork_itself_is_a_flat_file_whoever_it_shows(sample_release, quality):
    assert signals(compressed(artwork(holder=30), quality), sample_release)["scanned_copy"] > 0.95


@pytest.mark.parametrize(
    "edit",
    [lambda x: x * 0.93, lambda x: x * (1, 0.96, 0.9), lambda x: 255 * (x / 255) ** 1.3],
    ids=["darker", "warmer", "gamma"],
)
def test_shrinking_artwork_and_changing_its_tones_does_not_make_it_a_photo(sample_release, edit):
    edited = to_bytes(edit(geometry.shrink(artwork(holder=30), 700)))
    assert signals(compressed(edited, 80), sample_release)["scan_suspected"] > 0.5


@pytest.mark.parametrize("seed", range(6))
def test_a_photo_is_no_flat_file(sample_release, seed):
    assert signals(shoot(artwork(), seed=seed)[0], sample_release, cropped=False)["scan_suspected"] < 0.5


@pytest.mark.parametrize("percent", [0, 2, 6])
def test_the_light_is_measured_through_another_holders_entries(sample_release, percent):
    flat = artwork(holder=30)
    template = sample_release.catalog.template(PASSPORT.name, "front")
    ramp, inner = np.indices(flat.shape[:2])[1] / flat.shape[1] - 0.5, (0.06, 0.06, 0.94, 0.94)
    design = geometry.cut(template.impersonal(flat.shape[1::-1]), inner) > 0
    light = np.exp(ramp / geometry.cut(ramp, inner)[design].std() * percent / 100)
    measured = unevenness(to_bytes(0.8 * flat * light[..., None]), template)
    assert measured == pytest.approx(percent, rel=0.15, abs=0.4)


def test_nothing_is_said_of_a_specimen_that_is_nearly_all_portrait(sample_release):
    enrolled = sample_release.catalog.template(PASSPORT.name, "front")
    template = Template(enrolled.facts, enrolled.folder)
    template.features["personal"] = np.array([[0.05, 0.05, 0.95, 0.95]])
    assert unevenness(artwork(), template) is None


@pytest.mark.parametrize(
    ("level", "falloff", "suspected"),
    [(245, 0, True), (245, 0.1, False), (0, 0, False)],
    ids=["a lid", "paper under a lamp", "a black desk"],
)
def test_an_even_white_all_round_is_a_scanners_lid(sample_release, level, falloff, suspected):
    # In tones far from the specimen's, so that only its surroundings can give it away.
    document = geometry.shrink(artwork(), 600)
    document = to_bytes(document * np.linspace(0.65, 0.85, 600)[:, None])
    page = np.zeros((900, 1100, 3)) + level * np.linspace(1, 1 - falloff, 1100)[:, None]
    page[200 : 200 + len(document), 250:850] = document
    page[:40] = 90
    measured = signals(compressed(to_bytes(page), 80), sample_release, cropped=False)
    assert (measured["scan_suspected"] > 0.5) == suspected
