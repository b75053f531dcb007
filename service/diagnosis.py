"""What `intaglio doctor` finds."""

import stat
from typing import Literal

from db import releases
from db.errors import OUTAGES
from db.records import Records
from intaglio.errors import InputError
from intaglio.inference.runtime import resolve
from queue_config.broker import Broker
from service import health
from service.settings import ServiceSettings
from service.stack import redis_program

Finding = tuple[str, Literal["ok", "note", "fault"], str]
"""The part, its state, and what there is to say."""


def diagnose(settings: ServiceSettings) -> list[Finding]:
    records = Records(settings)
    broker = Broker(settings) if settings.known_broker() else None
    problems = health.problems(records, broker)
    places = {
        "database": records.database.engine.url.set(query={}).render_as_string(),
        "media store": settings.media_url or str(settings.home / "media"),
    }
    findings = [_home(settings)]
    for part, problem in problems.items():
        findings.append((part, "fault", problem) if problem else (part, "ok", places.get(part, "")))
    if broker is None:
        findings.append(_no_broker())
    if not (problems["database"] or problems["media store"]):
        findings.append(_release(records))
    on_gpu = resolve("auto") == "cuda"
    return [*findings, ("networks", "ok", "PyTorch on CUDA" if on_gpu else "ONNX Runtime on the CPU")]


def _home(settings: ServiceSettings) -> Finding:
    if stat.S_IMODE(settings.home.stat().st_mode) & 0o077:
        return (
            "home",
            "note",
            f"others can list {settings.home}, but read nothing in it; `chmod 700` hides it",
        )
    return "home", "ok", str(settings.home)


def _no_broker() -> Finding:
    try:
        redis_program()
    except InputError as missing:
        return "broker", "note", f"`intaglio verify` needs none, but {missing}"
    return "broker", "ok", "none is running: `intaglio verify` needs none, and `intaglio up` starts its own"


def _release(records: Records) -> Finding:
    try:
        release = releases.active(records)
        types, policies = len(release.catalog.versions), ", ".join(release.policies.policies)
    except (InputError, OSError, *OUTAGES) as error:
        return "release", "fault", f"the active release cannot be read: {error}"
    if not types:
        return "release", "note", "no type is enrolled, so nothing can be accepted; run `intaglio enroll`"
    return "release", "ok", f"{release.id[:8]}: {types} enrolled type(s); policies {policies}"
