import pytest

from intaglio.checks.hologram.masks import learn_mask
from intaglio.errors import InputError
from tests.checks.hologram.filmed import checked, observed, subject


def test_a_mask_learned_from_other_documents_tells_the_hologram_from_fakes(bundle):
    mask = learn_mask([observed(holder=2).stack, observed(holder=2, take=1).stack])
    labels = ("genuine", "hologram_other", "hologram_static", "portrait_replaced")
    outcomes = [checked(subject(bundle, observed(label), mask=mask)).outcome for label in labels]
    assert outcomes == ["pass", "fail", "fail", "fail"]


@pytest.mark.parametrize("label", ["hologram_none", "hologram_static"])
def test_nothing_is_learned_from_clips_without_a_hologram(label):
    with pytest.raises(InputError, match="show no hologram"):
        learn_mask([observed(label).stack])


def test_nothing_is_learned_from_clips_of_different_holograms():
    with pytest.raises(InputError, match="not show the same hologram"):
        learn_mask([observed().stack, observed("hologram_other").stack])
