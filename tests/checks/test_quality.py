from typing import get_args

import pytest

from intaglio.checks import quality
from intaglio.simulator.photos import Flaw
from tests.rig.documents import CARD, PASSPORT, UNKNOWN, artwork, shoot, subject


def advice(image, release):
    return [
        reason for reason, value in quality.measure(subject(image, release)).signals.items() if value >= 0.5
    ]


@pytest.mark.parametrize("flaw", get_args(Flaw))
@pytest.mark.parametrize(("design", "seed"), [(PASSPORT, 1), (CARD, 2)])
def test_a_photo_that_cannot_be_judged_gets_the_right_advice(sample_release, design, seed, flaw):
    assert flaw in advice(shoot(artwork(design), seed=seed, flaw=flaw)[0], sample_release)


@pytest.mark.parametrize("design", [PASSPORT, CARD, UNKNOWN])
@pytest.mark.parametrize("harsh", [False, True])
def test_an_ordinary_photo_gets_none_even_in_poor_light(sample_release, design, harsh):
    assert advice(shoot(artwork(design), seed=design.seed, harsh=harsh)[0], sample_release) == []
