import numpy as np
import pytest

from db import observations
from db.settings import RecordSettings
from db.store import MediaStore
from intaglio.documents.observing import observe


@pytest.fixture
def store(tmp_path):
    return MediaStore(RecordSettings(home=tmp_path))


@pytest.mark.parametrize("capture", ["photo", "clip"])
def test_observations_come_back_as_they_were_stored(store, sample_release, capture, request):
    seen = observe(request.getfixturevalue(capture), 0, False, sample_release, RecordSettings())
    without_patches = seen[0].stills[0].model_copy(update={"patches": seen[0].stills[0].patches[:0]})
    seen.append(seen[0].model_copy(update={"stills": (without_patches,)}))
    observations.put(store, "work", seen)
    restored = observations.get(store, "work")
    np.testing.assert_equal([each.model_dump() for each in restored], [each.model_dump() for each in seen])


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: bytes(len(data)), lambda data: bytes(4)]
)
def test_what_a_power_cut_left_is_never_judged(store, damage):
    observations.put(store, "work", [])
    store.put("work", damage(bytes(store.get("work"))))
    with pytest.raises(ValueError, match="damaged"):
        observations.get(store, "work")
