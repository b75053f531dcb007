import json

import pytest

from intaglio.evaluation.labels import read_labels
from intaglio.folders import SHIPPED
from tests.rig.commands import assert_refused
from tests.rig.documents import CARD, artwork, save, shoot

pytestmark = pytest.mark.parametrize("backend", ["sqlite"])


def listed(intaglio):
    return [json.loads(line) for line in intaglio("types", "--json").out.splitlines()]


def test_a_type_is_enrolled_recognized_retired_and_brought_back(intaglio, tmp_path):
    specimen = save(tmp_path / "specimen.png", artwork(CARD, holder=1))
    capture = save(tmp_path / "capture.jpg", shoot(artwork(CARD, holder=2))[0])

    def named():
        return json.loads(intaglio("verify", capture, "--json").out)["document"]["type"]

    assert intaglio("enroll", "my_card", specimen, "--country", "uto", "--kind", "id_card").status == 0
    (facts,) = (facts for facts in listed(intaglio) if facts["name"] == "my_card")
    assert (facts["country"], facts["kind"], facts["required_sides"]) == ("UTO", "id_card", ["front"])
    assert named() == "my_card"
    assert "specimen.png" in intaglio("types", "show", "my_card").out
    assert intaglio("types", "retire", "my_card").status == 0
    assert named() is None
    intaglio("releases", "rollback")
    assert named() == "my_card"


def test_a_simulated_set_is_labelled_and_its_types_import(intaglio, tmp_path):
    out = tmp_path / "set"
    assert intaglio("simulate", out, "--types", "1", "--holders", "1", "--no-clips").status == 0
    captures = read_labels(out)
    assert {capture.label for capture in captures} == {
        "genuine",
        "screen",
        "print_gray",
        "print_color",
        "scan",
    }
    assert_refused(intaglio("simulate", out), "not empty")
    assert intaglio("types", "import", out / "specimens").status == 0
    assert [(facts["name"], facts["hologram"]) for facts in listed(intaglio)] == [
        (captures[0].document_type, "masked")
    ]


def test_mistakes_enroll_nothing_and_get_one_line(intaglio, tmp_path):
    (folder := tmp_path / "specimens").mkdir()
    good = save(folder / "a.png", artwork(CARD))
    (folder / "b.jpg").write_bytes(b"not a picture")
    assert_refused(intaglio("types", "import", folder), "b.jpg cannot be read")
    assert_refused(intaglio("enroll", "a", tmp_path / "missing.png"), "does not exist")
    assert_refused(intaglio("enroll", "a", good, "--portrait", "1,2"), "four numbers")
    assert_refused(intaglio("types", "retire", "a"), "no type named")
    assert listed(intaglio) == []


def test_training_makes_a_release_that_must_be_calibrated_before_it_is_activated(intaglio, tmp_path):
    done = intaglio(
        "train", "--model", "deepqd", "--effort", "0.001", "--credit", "Our bank", "--out", tmp_path / "b"
    )
    release = done.out.split()[-1]
    assert "- Our bank" in (tmp_path / "b" / "MODEL_CARD.md").read_text()
    assert_refused(intaglio("releases", "activate", release), "calibrate")


def test_training_renews_the_locator_the_vocabulary_and_the_ridge_classifier(intaglio, tmp_path):
    models = ("locator", "vocabulary", "recapture")
    done = intaglio(
        "train", *(f"--model={name}" for name in models), "--effort", "0.001", "--out", tmp_path / "b"
    )
    assert done.status == 0, done.err
    for name in ("locator.safetensors", "vocabulary.npz", "recapture.npz"):
        assert (tmp_path / "b" / name).read_bytes() != (SHIPPED / "bundle" / name).read_bytes()


def test_training_from_scratch_without_the_weights_is_refused_before_any_work(
    intaglio, tmp_path, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    done = intaglio("train", "--scratch", "--model", "vocabulary", "--model", "hologram", "--effort", "0.001")
    assert done.status == 1
    assert "timm/mobilenetv3_small_050.lamb_in1k from Hugging Face" in done.err
    assert not list(tmp_path.glob("home/training/*/*"))
