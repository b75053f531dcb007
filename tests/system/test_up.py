"""`intaglio up` as a newcomer meets it: from a folder with a `db` of its own, with nothing configured."""

import json
import os
import re
import runpy
import signal
import stat
import subprocess
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect
from standardwebhooks import WebhookVerificationError

from db import keys, releases
from db.records import Records
from service.settings import ServiceSettings
from service.supervisor import free_port
from tests.rig.cases import OPERATOR
from tests.rig.cluster import PROGRAM
from tests.rig.receiver import Receiver
from tests.rig.servers import HOST, eventually, program

guide = SimpleNamespace(**runpy.run_path("docs/client.py"))


def descendants(pid):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,args="], capture_output=True, text=True).stdout
    rows = [line.split(maxsplit=2) for line in listed.splitlines()]
    found = {}
    for _ in range(3):
        found |= {int(own): command for own, parent, command in rows if int(parent) in (pid, *found)}
    return found


@pytest.fixture(scope="module")
def up(tmp_path_factory, sample_release):
    folder, port = tmp_path_factory.mktemp("up"), free_port(HOST)
    (folder / "db").mkdir()
    (folder / "db/__init__.py").write_text("raise SystemExit('the wrong db')")
    records = Records.open(ServiceSettings(home=folder / "home"))
    releases.activate(records, lambda _: sample_release, "tests", "")
    environment = os.environ | {
        "INTAGLIO_HOME": "home",
        "INTAGLIO_WEBHOOK_NETWORKS": HOST,
        "PATH": f"{Path(program('redis-server')).parent}:{os.environ['PATH']}",
    }

    def intaglio(*arguments):
        return subprocess.run(
            [*PROGRAM, *arguments], cwd=folder, env=environment, capture_output=True, text=True
        )

    command = [*PROGRAM, "up", "--port", str(port), "--flower-port", str(free_port(HOST))]
    with (folder / "out").open("w") as out, (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=log)
    try:
        eventually(lambda: process.poll() or "curl" in (folder / "out").read_text())
        assert process.poll() is None, (folder / "log").read_text()
        admin = guide.connect(
            f"http://{HOST}:{port}", keys.create(records.database, OPERATOR, "default", "a", "admin")
        )
        yield SimpleNamespace(
            folder=folder, process=process, said=(folder / "out").read_text(), admin=admin, run=intaglio
        )
    finally:
        process.terminate()
        process.wait()


def test_the_printed_curl_line_gets_a_verdict(up):
    line = up.said.splitlines()[-1]
    case = json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout)
    assert guide.wait(up.admin, case["id"])["verdict"]


def test_the_guides_client_submits_waits_and_checks_a_webhook(up, photo):
    with Receiver() as receiver:
        secret = up.admin.post("/v1/webhooks", json={"url": receiver.url}).json()["secret"]
        case = guide.wait(up.admin, guide.submit(up.admin, [photo], "applicant-1042"))
        up.admin.post(f"/v1/cases/{case['id']}/review", json={"verdict": "accept", "note": "seen"})
        eventually(lambda: len(receiver.requests) == 2)
    assert case["verdict"] == "reject"
    known = {}
    for headers, body in sorted(
        receiver.requests, key=lambda request: request[0]["webhook-id"], reverse=True
    ):
        guide.receive(secret, headers, body, known)
    assert (known[case["id"]]["verdict"], known[case["id"]]["reference"]) == ("accept", "applicant-1042")
    with pytest.raises(WebhookVerificationError):
        guide.receive(secret, headers, body.replace(b"reject", b"accept"), known)


def test_flower_needs_its_login_and_shows_the_tasks_by_id_alone(up, browser, clip):
    address, password = re.search(r"Flower +(\S+) .*password (\w+)", up.said).groups()
    eventually(lambda: subprocess.run(["curl", "-s", address], capture_output=True).returncode == 0)
    assert [httpx.get(address + path).status_code for path in ("/", "/api/tasks", "/metrics")] == [
        401,
        401,
        404,
    ]
    page = browser.new_page(http_credentials={"username": "admin", "password": password})
    page.goto(address)
    expect(page.locator("#workers-table").get_by_text("Online")).to_have_count(2, timeout=30_000)
    page.get_by_text(re.compile("^gpu-")).click()
    expect(page.get_by_text("Pool").first).to_be_visible(timeout=30_000)
    assert httpx.URL((up.folder / "home/broker-url").read_text()).password not in page.content()
    case = guide.wait(up.admin, guide.submit(up.admin, [clip], "applicant-7"))["id"]

    def tasks():
        every = httpx.get(f"{address}/api/tasks", auth=("admin", password)).json().values()
        return {task["name"] for task in every if case in str(task["args"]) and task["state"] == "SUCCESS"}

    steps = {f"intaglio.{step}" for step in ("classify", "recapture", "deepqd", "hologram", "decide")}
    eventually(lambda: tasks() == steps)
    page.goto(f"{address}/tasks")
    expect(page.get_by_role("row").filter(has_text=case).filter(has_text="intaglio.decide")).to_be_visible()
    assert "applicant" not in page.content()


def test_doctor_is_content_and_a_second_up_is_refused(up):
    assert up.run("doctor").returncode == 0
    assert "already running" in up.run("up").stderr


def test_a_part_that_dies_is_started_again(up, photo):
    for pid, command in descendants(up.process.pid).items():
        if "redis-server" in command or command.endswith("reconciler"):
            os.kill(pid, signal.SIGKILL)
    assert guide.wait(up.admin, guide.submit(up.admin, [photo], "applicant-1042"))["verdict"] == "reject"


def test_ctrl_c_stops_everything_and_leaves_private_state_and_clean_logs(up):
    children, key = descendants(up.process.pid), re.search(r"itg_[\w-]+", up.said)[0]
    up.process.send_signal(signal.SIGINT)
    assert up.process.wait() == 0
    eventually(lambda: not children.keys() & descendants(1).keys())
    assert keys.by_secret(Records.open(ServiceSettings(home=up.folder / "home")).database, key) is None
    private = [
        up.folder / "home",
        *(up.folder / "home/media/cases").rglob("*"),
        up.folder / "home/intaglio.sqlite",
    ]
    assert [path for path in private if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    log = (up.folder / "log").read_text()
    assert [line for line in log.splitlines() if not line.startswith("{")] == ["Starting..."]
    assert "applicant" not in log
    assert any(json.loads(line).get("case_id") for line in log.splitlines()[1:])
