import re

import pytest

from db import keys, outbox
from service.api.access import RateLimit
from service.api.problems import Refusal
from tests.rig.cases import OPERATOR, decide, submit

pytestmark = pytest.mark.parametrize("backend", ["sqlite"])

BODIES = {
    "review": {"verdict": "accept", "note": "ok"},
    "retention": {"retain_until": None},
    "hold": {"reason": "why"},
    "webhooks": {"url": "nonsense"},
}


def calls(admin, **places):
    """A request for every operation of the API."""
    for path, methods in admin.get("/openapi.json").json()["paths"].items():
        url = re.sub(r"{(\w+)}", lambda match: places.get(match[1], "1"), path)
        for method in methods:
            yield path, {"method": method, "url": url, "json": BODIES.get(path.rpartition("/")[2])}


def test_nothing_but_health_is_open_without_a_key(client):
    stranger = client()
    served = {path for path, call in calls(client("admin")) if stranger.request(**call).status_code != 401}
    assert served == {"/healthz", "/readyz"}
    assert stranger.get("/openapi.json").status_code == 401
    for page in ("/docs", "/console", "/console/cases", "/console/export", "/console/cases/1/captures/0"):
        assert stranger.get(page).headers["location"] == "/console/sign-in"


def test_no_operation_reaches_another_tenants_things(client, records):
    endpoint = outbox.register(records.database, OPERATOR, "default", "https://platform.example/hook")
    case, outsider = decide(records, submit(records)), client("admin", "other")
    for path, call in calls(outsider, case_id=case, endpoint_id=endpoint.id, folder="captures", name="0"):
        answer = outsider.request(**call)
        assert answer.status_code == 404 or "{" not in path, path
        assert not any(secret in answer.text for secret in (case, endpoint.id, 'tenant="default"')), path


def test_each_role_can_change_only_what_it_is_for(client):
    changes = [(path, call) for path, call in calls(client("admin")) if call["method"] != "get"]

    def allowed(role):
        own = client(role)
        return {path.rpartition("/")[2] for path, call in changes if own.request(**call).status_code != 403}

    assert allowed("platform") == {"cases", "retention", "erasure"}
    assert allowed("reviewer") == {"cases", "review"}
    assert allowed("auditor") == allowed("monitor") == set()


def test_a_key_is_stored_hashed_and_stops_working_when_revoked(client, records):
    platform = client("platform")
    secret = platform.headers["authorization"].removeprefix("Bearer ").encode()
    assert not [
        file for file in records.settings.home.glob("intaglio.sqlite*") if secret in file.read_bytes()
    ]
    assert platform.get("/v1/cases").status_code == 200
    keys.revoke(records.database, OPERATOR, "default", "platform")
    assert platform.get("/v1/cases").status_code == 401


def test_a_body_that_is_no_upload_is_capped_before_it_is_read(client):
    assert client().post("/v1/webhooks", json={"url": "x" * 100_000}).status_code == 413


def test_a_key_past_its_rate_is_told_when_to_come_back_and_others_go_on(backend):
    limit = RateLimit(per_minute=3)
    for key in "aaab":
        limit.spend(key)
    with pytest.raises(Refusal) as refused:
        limit.spend("a")
    assert (refused.value.status_code, refused.value.code) == (429, "rate_limited")
    assert 1 <= int(refused.value.headers["Retry-After"]) <= 20
