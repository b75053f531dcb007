"""What the page of a case shows. The console and `verify --report` fill the same template from it."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from db import audit, evidence, graph
from db.audit import Actor
from db.cases import find, view
from db.intake import captures_of
from db.outcomes import ATTACKS
from db.records import Records
from db.tables import OPEN, Case
from intaglio.documents.types import Template
from intaglio.result import CaptureResult
from service.console.rendering import render

CHECKS = {
    "quality": ("Picture quality", "Is the capture good enough to judge?"),
    "color": ("Color", "Is it a black-and-white copy?"),
    "recapture": ("Recapture", "Does it show the lines of a screen or a printer?"),
    "deepqd": ("Fine texture", "Does its texture look like a copy's?"),
    "hologram": ("Hologram", "Does a real hologram move as it should?"),
    "mrz": ("Machine-readable zone", "Is the zone valid, and the document in date?"),
}
_ROWS = (
    {
        "scene": "The capture, with the document outlined",
        "document": "The document, straightened",
        "specimen": "The enrolled specimen",
    },
    {"hologram_heat_map": "Hologram: green where seen, blue where only expected, orange for other shine"},
)


@dataclass(frozen=True)
class Picture:
    caption: str
    source: str
    """A data URL, so that a page is one request, one line in the audit log, and one file."""


def write_report(records: Records, actor: Actor, case_id: str, file: Path) -> None:
    file.write_text(render("case.html", **case_page(records, actor, case_id)), encoding="utf-8")


def case_page(records: Records, actor: Actor, case_id: str) -> dict[str, Any]:
    with records.database.read() as session:
        case = find(session, case_id, actor)
        shown = view(session, case, with_personal=True)
        context = {
            "case": shown,
            "files": captures_of(session, case_id),
            "steps": graph.Graph(session, case_id).steps.values(),
            "history": audit.events_of(session, case_id),
            "submitted_by": case.submitted_by,
            "hold": case.legal_hold,
        }
    stored: dict[str, bytes] = {}
    if case.status not in OPEN:
        names = [name for name in evidence.names(records, actor, case_id) if name.startswith("evidence/")]
        stored = dict(zip(names, map(b"".join, evidence.read(records, actor, case_id, *names)), strict=True))
    pictures = [
        _pictures(stored, f"evidence/{position}-", _template(records, case, capture))
        for position, capture in enumerate(shown.captures)
    ]
    return context | {"pictures": pictures, "checks": CHECKS, "attacks": ATTACKS}


def _template(records: Records, case: Case, capture: CaptureResult) -> Template | None:
    if case.erased_at or not (capture.type and capture.side):
        return None
    return records.shelf.release(case.release).catalog.template(capture.type, capture.side)


def _pictures(stored: dict[str, bytes], prefix: str, template: Template | None) -> list[list[Picture]]:
    own = {
        name.removeprefix(prefix).removesuffix(".jpg"): _data_url("jpeg", content)
        for name, content in stored.items()
        if name.startswith(prefix)
    }
    if template:
        own["specimen"] = _data_url("png", template.file("specimen.png").read_bytes())
    rows = [
        [Picture(caption, own.pop(name)) for name, caption in row.items() if name in own] for row in _ROWS
    ]
    rows[-1] += [Picture(name.replace("_", " ").capitalize(), source) for name, source in own.items()]
    return [row for row in rows if row]


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
