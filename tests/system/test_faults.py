"""Every case answered with 202 ends with one machine decision, equal to the undisturbed one, and a webhook.

One cluster on each database lives through all of these, one after another.
"""

import os
import signal
from contextlib import contextmanager

import pytest
from sqlalchemy import select

from db import tampering
from db.database import now
from db.tables import StepRun
from intaglio.pipeline import STEPS
from queue_config.broker import Broker
from tests.rig.cluster import IMPATIENT, Cluster
from tests.rig.servers import Postgres, Redis, eventually


@pytest.fixture(scope="module")
def broker():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def database():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module", params=["postgresql", "sqlite"])
def cluster(request, tmp_path_factory, sample_release, broker, database):
    broker.client.flushall()
    environment = IMPATIENT | {"INTAGLIO_BROKER_URL": broker.url, "INTAGLIO_SWEEP_GRACE_SECONDS": "20"}
    if request.param == "postgresql":
        environment["INTAGLIO_DATABASE_URL"] = database.new_database()
    with Cluster(tmp_path_factory.mktemp("cluster"), sample_release, environment) as running:
        eventually(running.ready)
        yield running
        assert list(tampering.breaks(running.records.database)) == []


def step(cluster, case, name):
    with cluster.records.database.read() as session:
        return session.scalar(select(StepRun).where(StepRun.case_id == case, StepRun.name == name))


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_undisturbed_a_clip_gives_the_same_result_as_in_process(cluster, clip):
    cluster.assert_promise_kept([cluster.submit(clip)], clip)
    assert cluster.undisturbed((clip,))["checks"]["hologram"]["outcome"] != "skipped"


def test_a_child_is_killed(cluster, photo):
    with cluster.switched("hold-recapture"):
        case = cluster.submit(photo)
        os.kill(cluster.held_child(), signal.SIGKILL)
    cluster.assert_promise_kept([case], photo)


def test_workers_api_and_reconciler_are_killed_and_come_back_with_wrong_clocks(cluster, photo):
    with cluster.switched("hold-deepqd"):
        cases = [cluster.submit(photo) for _ in range(2)]
        cluster.held_child()
        for name, hours in {"cpu": -30, "gpu": 2, "api": 30, "reconciler": 5}.items():
            cluster.restart(name, SKEW=str(hours * 3600))
    cases.append(cluster.submit(photo))
    cluster.assert_promise_kept(cases, photo)
    with cluster.records.database.read() as session:
        assert 0 < (now(session) - cluster.ended(cases[-1]).submitted_at).total_seconds() < 3600


def test_redis_is_flushed(cluster, broker, photo):
    with cluster.switched("hold-classify"):
        cases = [cluster.submit(photo) for _ in range(3)]
        cluster.held_child()
        broker.client.flushall()
    cluster.assert_promise_kept(cases, photo)


def test_redis_is_frozen_and_then_killed_and_cases_are_still_accepted(cluster, broker, photo):
    with frozen(broker.process.pid):
        answers = [cluster.post(photo)]
    broker.kill()
    answers.append(cluster.post(photo))
    broker.start()
    assert [answer.status_code for answer in answers] == [202, 202]
    cluster.assert_promise_kept([answer.json()["id"] for answer in answers], photo)


def test_messages_are_duplicated(cluster, photo):
    case, sender = cluster.submit(photo), Broker(cluster.settings)
    repeats = [(case, each.name, each.queue, False) for each in STEPS]
    eventually(lambda: sender.wake(repeats) or step(cluster, case, "decide") is None)
    sender.wake(repeats)
    cluster.assert_promise_kept([cluster.submit(photo), case], photo)


def test_a_worker_wakes_after_its_lease_has_passed(cluster, photo):
    with cluster.switched("hold-classify"):
        case = cluster.submit(photo)
        sleeper = cluster.held_child()
        # Just after a renewal: on SQLite, a process frozen inside a transaction would stop every writer.
        lease = step(cluster, case, "classify").due_at
        eventually(lambda: step(cluster, case, "classify").due_at != lease)
        os.kill(sleeper, signal.SIGSTOP)
    cluster.commands["spare"] = cluster.commands["cpu"]
    cluster.ended(case)
    del cluster.commands["spare"]
    cluster.kill("spare")
    os.kill(sleeper, signal.SIGCONT)
    cluster.assert_promise_kept([cluster.submit(photo), case], photo)
    eventually(lambda: not list(cluster.records.store.names(f"cases/{case}/work")))


def test_the_database_crashes_and_restarts(cluster, database, photo):
    if cluster.records.database.is_sqlite:
        pytest.skip("SQLite has no server; its crash is that of the processes, which are killed above")
    with cluster.switched("hold-classify"):
        cases = [cluster.submit(photo) for _ in range(2)]
        cluster.held_child()
        database.kill()
    refused = cluster.post(photo)
    database.start()
    assert (refused.status_code, refused.json()["code"]) == (503, "unavailable")
    cluster.assert_promise_kept(cases, photo)


def test_the_store_is_down_for_more_tries_than_a_case_has(cluster, photo):
    media, log = cluster.folder / "media", cluster.folder / "cpu.log"
    with cluster.switched("hold-classify"):
        case = cluster.submit(photo)
        cluster.held_child()
        media.rename(away := media.with_name("away"))
        media.touch()
    assert cluster.post(photo).status_code == 503
    eventually(lambda: sum(case in line and "outage" in line for line in log.read_text().splitlines()) > 3)
    media.unlink()
    away.rename(media)
    cluster.assert_promise_kept([case], photo)


def test_the_store_is_full_and_the_orphaned_upload_is_swept(cluster, photo):
    with cluster.switched("hold-classify"):
        case = cluster.submit(photo)
    with cluster.switched("store-full"):
        refused = cluster.post(photo)
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
    cluster.assert_promise_kept([case], photo)
    eventually(lambda: len(list((cluster.folder / "media/cases").iterdir())) == cluster.count_cases())


def test_the_replies_to_commits_are_lost(cluster, photo):
    before = cluster.count_cases()
    with cluster.switched("lose-replies"):
        cases = [cluster.submit(photo) for _ in range(2)]
        eventually((cluster.switches / "lost-a-reply").exists)
        eventually(
            lambda: step(cluster, cases[0], "classify") is None or step(cluster, cases[0], "classify").output
        )
    cluster.assert_promise_kept(cases, photo)
    assert cluster.count_cases() == before + 2


def test_an_input_that_kills_its_batch_fails_alone(cluster, photo):
    with cluster.switched("hold-deepqd"):
        innocent = [cluster.submit(photo)]
        cluster.held_child()
        poisoned, mate = cluster.submit(photo, countries="GPU"), cluster.submit(photo)
        eventually(lambda: all(step(cluster, case, "deepqd").state == "queued" for case in (poisoned, mate)))
    cluster.assert_promise_kept([*innocent, mate], photo)
    assert (cluster.switches / "killed-batch-of-2").exists()
    assert (cluster.ended(poisoned).failure, cluster.announced(poisoned)) == ("worker_lost", {"case.failed"})


def test_inputs_that_hang_or_exhaust_their_worker_fail_alone(cluster, photo):
    cluster.restart("reconciler", INTAGLIO_MAX_TRIES="2")
    cluster.restart("cpu", INTAGLIO_STEP_SECONDS="6")
    hanging, greedy, innocent = (cluster.submit(photo, countries=poison) for poison in ("HNG", "MEM", ""))
    cluster.assert_promise_kept([innocent], photo)
    for case, failure in ((hanging, "worker_lost"), (greedy, "processing_error")):
        ended = cluster.ended(case)
        assert (ended.status, ended.verdict, ended.failure) == ("failed", None, failure)
        assert cluster.announced(case) == {"case.failed"}
