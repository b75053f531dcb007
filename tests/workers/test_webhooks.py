import asyncio
import threading
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import ip_address, ip_network

import httpx
import pytest
from sqlalchemy import update
from standardwebhooks import Webhook

from db import outbox, outcomes
from db.database import now
from db.tables import Delivery
from tests.rig.cases import OPERATOR, SURNAME, decide, fail, submit
from tests.rig.receiver import Receiver
from tests.rig.servers import HOST, eventually
from workers import addresses, webhooks


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@contextmanager
def courier(records):
    stop = threading.Event()
    delivering = webhooks.deliver_until(stop, records.database, [ip_network(HOST)])
    (thread := threading.Thread(target=asyncio.run, args=(delivering,))).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def register(records, url, tenant="default"):
    return outbox.register(records.database, OPERATOR, tenant, url)


def deliveries(records):
    with records.database.read() as session:
        return outbox.deliveries(session, OPERATOR)


def make_due(records, **waited):
    with records.database.write() as session:
        session.execute(
            update(Delivery).values(due_at=now(session), pending_since=now(session) - timedelta(**waited))
        )


def test_events_are_signed_carry_a_rising_revision_and_nothing_personal(records, receiver):
    secret = register(records, receiver.url).secret
    decided, failed = decide(records, submit(records, reference="r-1")), fail(records, submit(records))
    outcomes.review(records, OPERATOR, decided, outcomes.Judgment(verdict="reject", note=SURNAME))
    decide(records, submit(records, tenant="other"))
    with courier(records):
        eventually(lambda: all(row.state == "delivered" for row in deliveries(records)))
    events = [Webhook(secret).verify(body, headers) for headers, body in receiver.requests]
    fields = ("id", "revision", "verdict", "reference")
    assert {(event["type"], *(event["data"][field] for field in fields)) for event in events} == {
        ("case.decided", decided, 1, "review", "r-1"),
        ("case.reviewed", decided, 2, "reject", "r-1"),
        ("case.failed", failed, 1, None, None),
    }
    assert SURNAME not in str(receiver.requests)


def test_a_refused_event_is_retried_for_a_day_under_one_id_and_can_then_be_resent(records, receiver):
    register(records, receiver.url)
    decide(records, submit(records))
    receiver.status = 500

    def after_attempt(number):
        return eventually(
            lambda: next((row for row in deliveries(records) if len(row.attempts) == number), None)
        )

    with courier(records):
        after_attempt(1)
        make_due(records, minutes=10)
        second = after_attempt(2)
        assert second.state == "pending"
        assert second.due_at - second.pending_since >= timedelta(minutes=20)
        make_due(records, hours=25)
        assert after_attempt(3).state == "abandoned"
        receiver.status = 200
        outbox.resend(records.database, OPERATOR, second.id)
        assert [attempt["answer"] for attempt in after_attempt(4).attempts] == ["HTTP 500"] * 3 + ["HTTP 200"]
    assert len({(headers["webhook-id"], body) for headers, body in receiver.requests}) == 1


@pytest.mark.parametrize("backend", ["postgresql"])
def test_a_receiver_that_hangs_holds_up_no_other(records, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "AT_ONCE", 2)
    monkeypatch.setattr(webhooks, "ATTEMPT_SECONDS", 600)
    with courier(records), Receiver() as hanging:
        hanging.awake.clear()
        register(records, hanging.url)
        register(records, receiver.url)
        for _ in range(5):
            decide(records, submit(records))
        eventually(lambda: (len(receiver.requests), len(hanging.requests)) == (5, 2))


@pytest.mark.parametrize("backend", ["sqlite"])
def test_the_vetted_address_is_used_and_neither_a_redirect_nor_a_changed_name_is_followed(
    records, monkeypatch
):
    """Over a transport that connects nowhere."""
    register(records, "https://platform.example:8443/hook")
    decide(records, submit(records))
    (parcel,) = outbox.collect(records.database, {}, 1)
    answers, requests = iter(["93.184.215.14", "10.0.0.7"]), []
    monkeypatch.setattr(addresses, "resolve", lambda host: [ip_address(next(answers))])

    def redirect(request):
        requests.append(request)
        return httpx.Response(307, headers={"location": "https://elsewhere.example/"})

    client = webhooks.new_client(httpx.MockTransport(redirect))
    assert asyncio.run(webhooks.send(client, parcel, ())) == (False, "HTTP 307")
    assert "not public" in asyncio.run(webhooks.send(client, parcel, ()))[1]
    (request,) = requests
    assert (str(request.url), request.headers["host"]) == (
        "https://93.184.215.14:8443/hook",
        "platform.example:8443",
    )
    assert request.extensions["sni_hostname"] == "platform.example"
