import io
import threading

import pytest
from PIL import Image

from db import search
from tests.rig.cases import SURNAME, decide, fail, submit

pytestmark = pytest.mark.parametrize("backend", ["postgresql"])
FILE = {"captures": ("photo.jpg", b"pixels")}


def refusal(response):
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


def test_a_submission_is_stored_and_announced_before_it_is_answered(client, records, redis):
    files = [("captures", ("../é <b>.JPG", b"front")), ("captures", ("back", b"back" * 100_000))]
    fields = {"reference": "ü-1", "policy": "photo", "cropped": "true", "countries": "deu, FRA"}
    answer = (platform := client("platform")).post("/v1/cases", files=files, data=fields)
    case = answer.json()
    assert (answer.status_code, case["status"], case["reference"], case["policy"]) == (
        202,
        "queued",
        "ü-1",
        "photo",
    )
    assert platform.get(answer.headers["location"]).json() == case
    assert redis.client.llen("cpu:1") == 1
    assert "ü".encode() not in redis.client.lindex("cpu:1", 0)
    evidence = platform.get(f"/v1/cases/{case['id']}/evidence").json()
    assert [platform.get(file["url"]).content for file in evidence] == [b"front", b"back" * 100_000]
    assert [event["action"] for event in platform.get(f"/v1/cases/{case['id']}/history").json()] == [
        "media.viewed"
    ] * 2
    assert list((records.settings.home / "scratch").iterdir()) == []


def test_a_wait_ends_with_the_verdict_or_with_its_time(client, records):
    platform, case = client("platform"), submit(records)
    assert platform.get(f"/v1/cases/{case}?wait=0.1").json()["status"] == "queued"
    threading.Timer(0.2, decide, (records, case, "retry", ["glare", "uncertain"])).start()
    decided = platform.get(f"/v1/cases/{case}?wait=50").json()
    assert (decided["verdict"], len(decided["advice"])) == ("retry", 1)
    assert decided["checks"]["mrz"]["details"]["surname"] == SURNAME


def test_the_same_request_gives_the_same_case_and_another_under_its_key_is_refused(client):
    platform, headers = client("platform"), {"Idempotency-Key": "once"}
    first, second = (platform.post("/v1/cases", files=FILE, headers=headers) for _ in range(2))
    assert (second.status_code, second.json()["id"]) == (202, first.json()["id"])
    other = platform.post("/v1/cases", files=FILE, data={"reference": "x"}, headers=headers)
    assert refusal(other) == (409, "idempotency_key_reused")


def test_bad_submissions_get_a_stable_code_and_leave_nothing(client, records):
    records.settings.max_file_mb, records.settings.max_megapixels = 0.1, 1
    Image.new("1", (2000, 2000)).save(huge := io.BytesIO(), "PNG")
    cut_short = b'--b\r\nContent-Disposition: form-data; name="captures"; filename="a"\r\n\r\nhalf a file'
    multipart, platform = {"Content-Type": "multipart/form-data; boundary=b"}, client("platform")
    for request, expected in [
        ({"json": {}}, (415, "unsupported_media_type")),
        ({"content": cut_short, "headers": multipart}, (400, "bad_request")),
        ({"content": b"nonsense", "headers": multipart}, (400, "bad_request")),
        ({"files": {"reference": (None, "x")}}, (422, "invalid_request")),
        ({"files": {"capture": ("a.jpg", b"x")}}, (422, "invalid_request")),
        ({"files": FILE, "data": {"polcy": "strict"}}, (422, "invalid_request")),
        ({"files": FILE, "data": {"policy": "lenient"}}, (422, "invalid_request")),
        ({"files": FILE, "data": {"policy": ["strict", "photo"]}}, (422, "invalid_request")),
        ({"files": FILE, "data": {"reference": "a\0b"}}, (422, "invalid_request")),
        ({"files": FILE, "data": {"reference": "x" * 100_000}}, (413, "limit_exceeded")),
        ({"files": {"captures": bytes(200_000)}}, (413, "limit_exceeded")),
        ({"files": {"captures": huge.getvalue()}}, (413, "limit_exceeded")),
        ({"files": [("captures", b"x")] * 9}, (413, "limit_exceeded")),
    ]:
        assert refusal(platform.post("/v1/cases", **request)) == expected, request
    assert list(records.store.names("cases")) == []
    assert list(search.every(records.database, None, search.Filters())) == []


@pytest.fixture
def room_for_one(records):
    records.settings.max_backlog = 1


def test_a_full_backlog_refuses_new_cases_of_that_tenant_only(room_for_one, client, records):
    platform, headers = client("platform"), {"Idempotency-Key": "once"}
    assert [platform.post("/v1/cases", files=FILE, headers=headers).status_code for _ in range(2)] == [
        202,
        202,
    ]
    refused = platform.post("/v1/cases", files=FILE)
    assert (refusal(refused), refused.headers["retry-after"]) == ((429, "backlog_full"), "30")
    assert client("platform", "other").post("/v1/cases", files=FILE).status_code == 202
    decide(records, platform.get("/v1/cases").json()["cases"][0]["id"])
    assert platform.post("/v1/cases", files=FILE).status_code == 202


def test_lists_follow_a_cursor_and_refuse_a_filter_that_does_not_exist(client, records):
    cases, auditor = [submit(records) for _ in range(3)], client("auditor")
    first = auditor.get("/v1/cases", params={"limit": 2}).json()
    last = auditor.get("/v1/cases", params={"cursor": first["next_cursor"]}).json()
    assert [case["id"] for case in first["cases"] + last["cases"]] == cases[::-1]
    assert last["next_cursor"] is None
    assert refusal(auditor.get("/v1/cases?verdikt=reject")) == (422, "invalid_request")
    assert len(auditor.get("/v1/exports/cases?status=queued").text.splitlines()) == 4


def test_a_case_is_reviewed_kept_held_and_erased_by_the_right_roles(client, records):
    platform, reviewer, admin = map(client, ("platform", "reviewer", "admin"))
    case = f"/v1/cases/{decide(records, submit(records, reference='r'))}"
    assert refusal(reviewer.post(f"{case}/review", json={"verdict": "accept", "note": " "}))[0] == 422
    assert reviewer.post(f"{case}/review", json={"verdict": "accept", "note": "ok"}).json()["revision"] == 2
    assert refusal(platform.post(f"{case}/erasure")) == (409, "no_retention_date")
    platform.put(f"{case}/retention", json={"retain_until": "2200-01-01"})
    assert refusal(admin.post(f"{case}/erasure")) == (409, "retention_applies")
    platform.put(f"{case}/retention", json={"retain_until": "2020-01-01"})
    assert admin.put(f"{case}/hold", json={"reason": "an inquiry"}).json()["legal_hold"]
    assert refusal(platform.post(f"{case}/erasure")) == (409, "legal_hold")
    admin.delete(f"{case}/hold")
    tombstone = platform.post(f"{case}/erasure")
    assert tombstone.json()["erased_at"]
    assert SURNAME not in tombstone.text
    assert refusal(platform.get(f"{case}/files/captures/0")) == (404, "not_found")
    assert [(event["actor"], event["action"]) for event in admin.get(f"{case}/history").json()][-3:] == [
        ("admin", "hold.placed"),
        ("admin", "hold.lifted"),
        ("platform", "case.erased"),
    ]


def test_an_admin_runs_a_failed_case_again(client, records, redis):
    answer = client("admin").post(f"/v1/cases/{fail(records, submit(records))}/rerun")
    assert (answer.json()["status"], redis.client.llen("cpu:1")) == ("queued", 1)
