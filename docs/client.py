"""A complete client: submit a case, wait for its verdict, and check a webhook."""

import time
import uuid
from pathlib import Path

import httpx
from standardwebhooks import Webhook


def connect(address: str, key: str) -> httpx.Client:
    return httpx.Client(base_url=address, headers={"Authorization": f"Bearer {key}"}, timeout=90)


def submit(api: httpx.Client, captures: list[Path], reference: str, tries: int = 8) -> str:
    """Returns the case's id. Every try carries the same key, so there is never a second case."""
    files = [("captures", (path.name, path.read_bytes())) for path in captures]
    headers = {"Idempotency-Key": str(uuid.uuid4())}
    for attempt in range(tries):
        try:
            answer = api.post("/v1/cases", files=files, data={"reference": reference}, headers=headers)
        except httpx.TransportError:
            time.sleep(2**attempt)
            continue
        if answer.status_code not in (429, 502, 503, 504):
            return answer.raise_for_status().json()["id"]
        time.sleep(int(answer.headers.get("Retry-After", 2**attempt)))
    raise TimeoutError("Intaglio did not accept the case")


def wait(api: httpx.Client, case_id: str) -> dict:
    while True:
        case = api.get(f"/v1/cases/{case_id}", params={"wait": 60}).raise_for_status().json()
        if case["status"] in ("decided", "failed"):
            return case


def receive(secret: str, headers: dict[str, str], body: bytes, known: dict[str, dict]) -> None:
    """Raises on a wrong signature. Events may repeat or come late, so the highest revision is kept."""
    case = Webhook(secret).verify(body, headers)["data"]
    if case["revision"] > known.get(case["id"], {"revision": 0})["revision"]:
        known[case["id"]] = case
