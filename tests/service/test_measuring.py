import json
import re
import shutil

import pytest

from db import releases
from intaglio.decision.policy import read_policies
from intaglio.evaluation import examining
from intaglio.evaluation.labels import read_labels
from intaglio.samples import FOLDER
from tests.rig.commands import assert_refused

pytestmark = pytest.mark.parametrize("backend", ["sqlite"])

ROWS = {"genuine.jpg": "genuine", "print_gray.jpg": "print_gray", "screen.jpg": "screen"}
MARKUP = "<script>[red]"


@pytest.fixture
def run(intaglio):
    """The measuring commands, in this process."""
    return lambda command, *arguments: intaglio(command, *arguments, "--jobs", 1)


@pytest.fixture
def data(tmp_path, records, sample_release):
    """Three sample photos, with their types enrolled."""
    for part in sample_release.parts():
        records.shelf.folders.put(sample_release.folders.path(part))
    releases.activate(records, lambda _: records.shelf.release(sample_release.id), "test", "samples")
    for name in ROWS:
        shutil.copy(FOLDER / name, tmp_path)
    rows = [f"{name},{label},{name},{MARKUP}" for name, label in ROWS.items()]
    (tmp_path / "captures.csv").write_text("\n".join(["path,label,group,document_type", *rows]))
    return tmp_path / "captures.csv"


def test_evaluate_gives_a_table_json_and_a_page_from_one_examination(run, data, records, monkeypatch):
    done = json.loads(run("evaluate", data, "--json", "--policy", "photo").out)
    assert [row["verdict"] for row in done["results"]] == ["accept", "reject", "reject"]
    verdict = done["metrics"]["verdict"]
    assert (verdict["worst_apcer"]["value"], verdict["bpcer"]["value"], done["groups"]) == (0, 0, 3)
    cached = [file.read_text() for file in (records.settings.home / "cache").rglob("*.json")]
    assert len(cached) == 3
    assert all(f["measurement"]["personal"] == {} for text in cached for f in json.loads(text)["findings"])

    monkeypatch.setattr(examining, "examine", None)
    data.write_text(data.read_text().replace("jpg,screen", "jpg,genuine"))
    shown = run("evaluate", data, "--report", data.with_name("report.html"))
    assert re.search(r"genuine +0 +1 +0 +1", shown.out)
    assert MARKUP in shown.out
    page = data.with_name("report.html").read_text()
    assert "<polyline" in page
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(.{10})', page)) == {"data:image"}
    assert_refused(run("evaluate", data, "--no-cache"), "no capture could be processed")


def test_several_processes_measure_the_same_and_survive_a_capture_past_a_limit(data, records):
    data.with_name("screen.jpg").write_bytes(bytes(3_000_000))
    settings = records.settings.model_copy(update={"max_file_mb": 2})
    arguments = read_labels(data), releases.active(records), settings
    alone, together = (examining.examine_all(*arguments, jobs=jobs, reuse=False) for jobs in (1, 2))
    assert [t.measured.captures for t in alone] == [t.measured.captures for t in together]
    assert [bool(trial.measured.findings) for trial in together] == [True, True, False]
    assert "MAX_FILE_MB" in together[2].measured.error


def test_calibrate_changes_nothing_until_it_is_told_to(run, intaglio, data, records, tmp_path):
    before = releases.active(records)
    refused = run("calibrate", data, "--split", "all", "--apcer", "10%")
    assert (refused.status, "--best-effort" in refused.err) == (1, True)
    assert re.search(r"print_gray +1 +29 +28", refused.out)

    done = run("calibrate", data, "--split", "all", "--best-effort", "--out", tmp_path / "policies")
    assert releases.active(records) == before
    command = done.out.splitlines()[-1].split()[1:]
    assert intaglio(*command).status == 0
    after = releases.active(records)
    assert after.policies == read_policies(tmp_path / "policies") != before.policies
    assert (after.policies.bundle, after.manifest.catalog) == (
        before.manifest.bundle,
        before.manifest.catalog,
    )

    assert_refused(run("evaluate", data), "3 captures in 3 groups that set the thresholds")
    assert json.loads(run("evaluate", data, "--include-seen", "--json").out)["seen_captures"] == 3
    run("calibrate", data, "--split", "all", "--best-effort", "--apcer", "0.2", "--activate")
    assert releases.active(records).policy("photo").target.apcer == 0.2


def test_mistakes_get_one_line_before_anything_is_examined(run, data, tmp_path):
    assert_refused(run("evaluate", tmp_path / "absent.csv"), "cannot read")
    assert_refused(run("evaluate", data, "--policy", "lenient"), "choose from")
    assert_refused(run("evaluate", data, "--report", tmp_path / "absent/page.html"), "no folder")
    assert_refused(run("calibrate", data, "--release", "none"), "no release")
    assert run("calibrate", data, "--apcer", "5").status == 2


def test_convert_replaces_labels_only_when_forced(intaglio, tmp_path):
    frame = tmp_path / "set/01_alb_id/images/CA/CA01_01.tif"
    frame.parent.mkdir(parents=True)
    frame.touch()
    command = "convert", "midv-500", tmp_path / "set"
    assert intaglio(*command).status == 0
    assert [capture.path for capture in read_labels(tmp_path / "set")] == [frame]
    assert_refused(intaglio(*command), "--force")
    assert intaglio(*command, "--force").status == 0
