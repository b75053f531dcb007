import json
import subprocess
import sys

import pytest

from db import outcomes, releases
from intaglio.evaluation.labels import read_labels
from intaglio.inference.runtime import resolve
from intaglio.samples import SAMPLES
from queue_config.broker import Broker
from tests.rig.cases import OPERATOR, decide, fail, shown, submit
from tests.rig.commands import assert_refused

pytestmark = pytest.mark.parametrize("backend", ["sqlite"])


def test_help_imports_nothing_heavy(backend):
    heavy = "{'numpy', 'cv2', 'sqlalchemy', 'celery', 'pydantic', 'fastapi'}"
    subprocess.run(
        [sys.executable, "-c", f"import sys, service.cli; assert not {heavy} & set(sys.modules)"], check=True
    )


def test_mistakes_get_one_line(intaglio, records, photo, monkeypatch):
    assert_refused(intaglio("verify", "no\nsuch.jpg"), "does not exist")
    assert_refused(intaglio("verify", photo, "--policy", "lenient"), "choose from")
    assert_refused(intaglio("verify", photo, "--kind", "visa"), "kinds")
    assert_refused(intaglio("verify", "--report", photo, photo), ".html")
    assert_refused(intaglio("verify", *[photo] * 9), "INTAGLIO_MAX_CAPTURES")
    assert_refused(intaglio("cases", "--since", "yesterday"), "since")
    assert_refused(intaglio("cases", "--tenant", "acme", "purge"), "options go after")
    assert_refused(intaglio("cases", "show", "nothing"), "no such case")
    (records.settings.home / "broker-url").write_text("left by a killed `up`")
    assert_refused(intaglio("reconciler"), "there is no broker")
    monkeypatch.setenv("INTAGLIO_BROKER_URL", "redis://host:port")
    assert_refused(intaglio("reconciler"), "INTAGLIO_BROKER_URL: ")
    monkeypatch.delenv("INTAGLIO_BROKER_URL")
    monkeypatch.setenv("PATH", "")
    assert_refused(intaglio("up"), "sudo apt-get install redis-server")
    (damaged := records.settings.home / "damaged").write_text("no database " * 100)
    monkeypatch.setenv("INTAGLIO_DATABASE_URL", f"sqlite:///{damaged}")
    assert_refused(intaglio("cases"), "not a database")
    monkeypatch.setenv("INTAGLIO_DATABASE_URL", "mysql://user:hunter2@host/name")
    assert_refused(done := intaglio("cases"), "INTAGLIO_DATABASE_URL")
    assert "hunter2" not in done.err


def test_a_worker_that_must_have_a_gpu_does_not_start_without_one(intaglio):
    if resolve("auto") == "cuda":
        pytest.skip("this machine has a GPU")
    assert_refused(intaglio("worker", "--queue", "gpu", "--device", "cuda"), "finds no GPU")


@pytest.mark.parametrize(
    ("options", "device"),
    [("", "cpu"), ("--queue cpu", "cpu"), ("--queue gpu", "cuda"), ("--device cuda", "cuda")],
)
def test_a_gpu_does_not_reduce_the_cpu_queue_to_one_process_unasked(intaglio, monkeypatch, options, device):
    chosen = []
    monkeypatch.setattr("intaglio.inference.runtime.resolve", lambda device: "cuda")
    monkeypatch.setattr("workers.tasks.serve", lambda settings, queues, device, *_: chosen.append(device))
    intaglio("worker", *options.split())
    assert chosen == [device]


def test_each_capture_gets_its_line_in_order_and_a_default_install_accepts_no_sample(
    intaglio, clip, tmp_path, monkeypatch
):
    (empty := tmp_path / "empty.jpg").touch()
    done = intaglio("verify", "--each", "--json", empty, clip)
    unreadable, sample = map(json.loads, done.out.splitlines())
    assert (done.status, unreadable["reasons"], sample["verdict"]) == (0, ["unreadable_media"], "review")
    assert "unknown_document" in sample["reasons"]

    monkeypatch.setenv("INTAGLIO_MAX_FILE_MB", "0.001")
    done = intaglio("verify", "--each", "--json", clip, empty)
    assert (done.status, [json.loads(line)["verdict"] for line in done.out.splitlines()]) == (
        1,
        [None, "retry"],
    )


def test_a_case_replays_to_the_same_result_under_its_own_release(intaglio, records, sample_release, photo):
    releases.share(records, sample_release)
    assert "Active" in intaglio("releases", "activate", sample_release.id[:8], "--with-its-types").out
    case = json.loads(intaglio("verify", photo, "--json").out)
    assert case["document"]["type"]
    assert "0 enrolled" in intaglio("releases", "rollback").out
    assert intaglio("cases", "replay", case["id"]).out == "The same result: reject.\n"


def test_a_replay_shows_what_differs(intaglio, records):
    done = intaglio("cases", "replay", decide(records, submit(records), "accept", ()))
    assert done.status == 1
    assert ["verdict", "accept", "retry"] in [line.split() for line in done.out.splitlines()]


def test_text_from_a_platform_stays_text_in_the_terminal(intaglio, records):
    submit(records, reference="[/bold]\x1b[2J")
    assert "[/bold]\\x1b[2J" in intaglio("cases").out


def test_failed_cases_are_listed_and_run_again_in_bulk(intaglio, records):
    failed = {fail(records, submit(records)) for _ in range(3)}
    submit(records)
    listed = intaglio("cases", "--status", "failed", "--json").out
    assert {json.loads(line)["id"] for line in listed.splitlines()} == failed
    assert set(intaglio("cases", "rerun", "--all").out.split()) == failed
    assert {shown(records, case).status for case in failed} == {"decided"}


def test_keys_and_retention_changes_are_in_the_log_with_who_made_them(intaglio, records):
    case = decide(records, submit(records))
    assert intaglio("keys", "create", "shop", "--role", "platform").out.count("\n") == 1
    assert_refused(intaglio("keys", "create", "shop", "--role", "admin"), "choose another name")
    head = intaglio("audit", "head").out.strip()
    intaglio("keys", "revoke", "shop")
    intaglio("cases", "retain", case, "--until", "2020-01-01")
    assert intaglio("cases", "purge").out.split() == [case]
    events = [json.loads(line) for line in intaglio("audit", "log").out.splitlines()[1:]]
    assert [event["action"] for event in events] == [
        "key.created",
        "key.revoked",
        "retention.set",
        "case.erased",
    ]
    assert all(event["actor"].startswith("shell:") for event in events)
    assert intaglio("audit", "verify", "--head", head).status == 0
    assert intaglio("audit", "verify", "--head", head.replace("2:", "3:")).status == 1


def test_doctor_notices_a_queue_that_nobody_serves(intaglio, records, redis, monkeypatch):
    assert intaglio("doctor").status == 0
    monkeypatch.setenv("INTAGLIO_BROKER_URL", redis.url)
    for duty in ("cpu", "reconciler"):
        Broker(records.settings).report_for(duty)
    done = intaglio("doctor")
    assert done.status == 1
    assert [line.split()[:2] for line in done.out.splitlines() if "fault" in line.split()] == [
        ["gpu", "queue"]
    ]


def test_reviewed_cases_become_labelled_data(intaglio, records, tmp_path):
    for content, reference, verdict, attack in [
        (b"a", "one", "accept", None),
        (b"b", "one", "reject", "screen_recapture"),
        (b"c", "two", "accept", None),
        (b"d", "three", "reject", None),
    ]:
        case = decide(records, submit(records, content, reference=reference))
        outcomes.review(
            records, OPERATOR, case, outcomes.Judgment(verdict=verdict, note="seen", attack=attack)
        )
    decide(records, submit(records))
    assert "Left out 1" in intaglio("cases", "dataset", tmp_path / "data").out
    rows = read_labels(tmp_path / "data")
    assert [(row.path.read_bytes(), row.label) for row in rows] == [
        (b"a", "genuine"),
        (b"b", "screen"),
        (b"c", "genuine"),
    ]
    assert rows[0].group == rows[1].group != rows[2].group


def test_a_report_draws_no_passing_scale_beside_a_failed_check(intaglio, monkeypatch, tmp_path):
    photo = next(sample.path for sample in SAMPLES if sample.reason == "hologram_not_checked")

    def recapture_row():
        intaglio("verify", photo, "--report", tmp_path / "case.html")
        return (tmp_path / "case.html").read_text().partition("<td>Recapture")[2].partition("</tr>")[0]

    assert "passes below" in recapture_row()
    monkeypatch.setattr("intaglio.checks.recapture.sheet.misalignment", lambda still: 0.0)
    assert "print suspected" in (row := recapture_row())
    assert "passes below" not in row
