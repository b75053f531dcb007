from collections import Counter
from pathlib import Path

import pytest

from intaglio.errors import InputError
from intaglio.evaluation.labels import LabelledCapture
from intaglio.evaluation.selection import for_calibration, for_evaluation, trained_groups
from intaglio.evaluation.splits import fingerprints, folds, split_of
from intaglio.inference.bundle import Bundle, ModelRecord

GROUPS = [f"holder/{number}" for number in range(2000)]
CAPTURES = [LabelledCapture(path=Path("a.jpg"), label="genuine", group=group) for group in GROUPS[:40] * 2]
TRAINED, CALIBRATED = (fingerprints(g for g in GROUPS if split_of(g) == s) for s in ("train", "calibration"))


def parts(selection):
    return {split_of(capture.group) for capture in selection.captures}


def test_half_the_groups_train():
    shares = {part: count / len(GROUPS) for part, count in Counter(map(split_of, GROUPS)).items()}
    assert shares == pytest.approx({"train": 0.5, "calibration": 0.25, "test": 0.25}, abs=0.03)


def test_spelling_does_not_make_another_group():
    assert len(fingerprints(["holder/a b", "Holder\\A  B "])) == 1


def test_folds_are_even_and_keep_groups_whole():
    assigned = folds(GROUPS[:23] * 2, 5)
    assert assigned[:23] == assigned[23:]
    assert sorted(Counter(assigned[:23]).values()) == [4, 4, 5, 5, 5]
    assert folds(GROUPS[:23] * 2, 5, seed=1) != assigned
    with pytest.raises(InputError, match="5 folds need 5 groups"):
        folds(GROUPS[:4] * 9, 5)


def test_a_bundle_knows_the_groups_of_all_its_models(tmp_path):
    for name, training in {"a": {"groups": ["1"]}, "b": {"groups": ["2"]}, "c": {}}.items():
        ModelRecord(training=training).write(tmp_path, name)
    assert trained_groups(Bundle(tmp_path)) == {"1", "2"}


def test_evaluation_leaves_out_what_the_release_has_seen_and_says_so():
    selection = for_evaluation(CAPTURES, TRAINED, CALIBRATED)
    assert parts(selection) == {"test"}
    trained = sum(split_of(group) == "train" for group in GROUPS[:40])
    assert f"{2 * trained} captures in {trained} groups that trained" in selection.notes[0]
    assert "set the thresholds" in selection.notes[1]


def test_figures_on_seen_groups_must_be_asked_for_and_are_marked():
    with pytest.raises(InputError, match="--include-seen"):
        for_evaluation(CAPTURES, TRAINED, CALIBRATED, "calibration")
    selection = for_evaluation(CAPTURES, TRAINED, CALIBRATED, "calibration", include_seen=True)
    assert selection.seen == len(selection.captures) > 0
    assert "NOT A FAIR MEASUREMENT" in selection.notes[0]


def test_calibration_spares_the_test_part_and_never_uses_training_groups():
    assert parts(for_calibration(CAPTURES, TRAINED)) == {"calibration"}
    assert parts(for_calibration(CAPTURES, ())) == {"train", "calibration"}
    assert parts(for_calibration(CAPTURES, TRAINED, "all")) == {"calibration", "test"}
    with pytest.raises(InputError, match="trained the bundle"):
        for_calibration(CAPTURES, TRAINED, "train")
