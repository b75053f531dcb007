"""Delivering the outbox as Standard Webhooks, apart from the queues that decide cases."""

import asyncio
import logging
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
from standardwebhooks import Webhook

from db import outbox
from db.database import Database
from db.errors import DATABASE_OUTAGES
from db.outbox import Parcel
from workers.addresses import Networks, TargetRefused, vet

ATTEMPT_SECONDS = 15
CONNECT_SECONDS = 5
AT_ONCE = 16
POLL_SECONDS = 0.25
# Name look-ups block a thread each, and those of one slow endpoint must leave threads for the others.
THREADS = 8 * AT_ONCE

log = logging.getLogger(__name__)


async def deliver_until(stop: threading.Event, database: Database, allowed: Networks) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(THREADS))
    in_flight: Counter[str] = Counter()
    room_again = asyncio.Event()

    async def deliver(client: httpx.AsyncClient, parcel: Parcel) -> None:
        delivered, answer = await send(client, parcel, allowed)
        log.info(
            "webhook sent", extra={"case_id": parcel.case_id, "event_id": parcel.event_id, "answer": answer}
        )
        with suppress(*DATABASE_OUTAGES):
            await asyncio.to_thread(outbox.note_attempt, database, parcel, delivered, answer)
        in_flight[parcel.endpoint.id] -= 1
        # An endpoint that was this busy may have more waiting, which need not wait for the next poll.
        if in_flight[parcel.endpoint.id] == AT_ONCE // 2:
            room_again.set()

    async with new_client() as client, asyncio.TaskGroup() as attempts:
        while not stop.is_set():
            parcels = []
            with suppress(*DATABASE_OUTAGES):
                parcels = await asyncio.to_thread(outbox.collect, database, dict(in_flight), AT_ONCE)
            for parcel in parcels:
                in_flight[parcel.endpoint.id] += 1
                attempts.create_task(deliver(client, parcel))
            with suppress(TimeoutError):
                await asyncio.wait_for(room_again.wait(), POLL_SECONDS)
            room_again.clear()


def new_client(transport: httpx.AsyncBaseTransport | None = None) -> httpx.AsyncClient:
    # Connections are made to addresses, so a kept one could be reused for a name it has no certificate for.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx.AsyncClient(
        transport=transport or httpx.AsyncHTTPTransport(limits=limits),
        timeout=httpx.Timeout(ATTEMPT_SECONDS, connect=CONNECT_SECONDS),
        follow_redirects=False,
        trust_env=False,
    )


async def send(client: httpx.AsyncClient, parcel: Parcel, allowed: Networks) -> tuple[bool, str]:
    """Whether it arrived, and a word for the log. The answer's body is never read."""
    try:
        async with asyncio.timeout(ATTEMPT_SECONDS):
            target, addresses = await asyncio.to_thread(vet, parcel.endpoint.url, allowed)
            for address in addresses:
                # Not `build_request`, which would send one receiver's cookies to another at the same address.
                request = httpx.Request(
                    "POST",
                    target.copy_with(host=str(address)),
                    content=parcel.body,
                    headers=_headers(parcel) | {"host": target.netloc.decode()},
                    extensions={
                        "sni_hostname": target.raw_host.decode(),
                        "timeout": client.timeout.as_dict(),
                    },
                )
                with suppress(
                    *(() if address is addresses[-1] else (httpx.ConnectError, httpx.ConnectTimeout))
                ):
                    response = await client.send(request, stream=True)
                    await response.aclose()
                    break
            return response.is_success, f"HTTP {response.status_code}"
    except TargetRefused as refusal:
        return False, str(refusal)
    # Whatever one receiver provokes must not end the deliveries to the others.
    except Exception as error:
        return False, type(error).__name__


def _headers(parcel: Parcel) -> dict[str, str]:
    return {
        "content-type": "application/json",
        "user-agent": "Intaglio",
        "webhook-id": parcel.event_id,
        "webhook-timestamp": str(int(parcel.sent_at.timestamp())),
        "webhook-signature": Webhook(parcel.endpoint.secret).sign(
            parcel.event_id, parcel.sent_at, parcel.body
        ),
    }
