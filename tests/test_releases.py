import shutil
from datetime import date

import pytest

from intaglio.errors import InputError
from intaglio.findings import Submission
from intaglio.folders import Folders
from intaglio.releases import Shelf
from intaglio.samples import SAMPLES
from intaglio.settings import Settings
from intaglio.steps import Job
from intaglio.verification import examine


def examined(path, release):
    return examine(Job(Submission(id="case", submitted_on=date(2030, 1, 1)), release, Settings(), (path,)))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.path.name)
def test_each_sample_gets_its_verdict_for_the_right_reason(sample_release, sample):
    result = examined(sample.path, sample_release).result
    assert (result.verdict, result.reasons[:1]) == (sample.verdict, [sample.reason] if sample.reason else [])


def test_a_default_install_does_not_accept_the_genuine_sample(tmp_path, clip):
    result = examined(clip, Shelf(tmp_path).active()).result
    assert result.verdict == "review"
    assert "unknown_document" in result.reasons


def test_the_shipped_policies_were_calibrated_for_the_shipped_bundle_which_is_small(tmp_path):
    release = Shelf(tmp_path).default()
    assert release.policies.bundle == release.manifest.bundle
    files = list(release.bundle.path.iterdir())
    assert sum(path.stat().st_size for path in files) <= 25e6
    assert {path.suffix for path in files} <= {".json", ".onnx", ".safetensors", ".npz", ".md"}


def test_a_folder_is_fetched_once_and_refused_if_it_was_changed(tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "file").write_text("content")
    name, fetched = Folders(tmp_path / "first").put(source), []

    def fetch(wanted, into):
        fetched.append(wanted)
        shutil.copytree(source, into, dirs_exist_ok=True)

    second = Folders(tmp_path / "second", fetch)
    assert [(second.path(name) / "file").read_text() for _ in range(2)] == ["content"] * 2
    assert fetched == [name]
    (source / "file").write_text("changed")
    with pytest.raises(OSError, match="was changed"):
        Folders(tmp_path / "third", fetch).path(name)
    with pytest.raises(InputError):
        second.path("../source")
