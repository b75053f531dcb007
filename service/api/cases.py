"""Submitting, fetching, listing and exporting cases, and their evidence."""

import asyncio
import time
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from db import evidence, exports, intake, search
from db.cases import CaseView, find, view, view_of
from db.tables import OPEN
from service.api import uploads
from service.api.access import Caller, Reader, Submitter

router = APIRouter(prefix="/v1", tags=["cases"])

EXPORT_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson"}
Wait = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the case to end.")]


class Listing(search.Filters):
    model_config = {"extra": "forbid"}

    cursor: search.Text | None = None
    limit: int = Field(default=50, ge=1, le=1000)


class Export(search.Filters):
    model_config = {"extra": "forbid"}

    format: exports.Format = "csv"


class EvidenceFile(BaseModel):
    name: str = Field(description="`captures/FILE`, or `evidence/CAPTURE-WHAT.jpg`.")
    url: str


def _form_schema() -> dict[str, Any]:
    schema = intake.Request.model_json_schema()
    files = {"type": "array", "minItems": 1, "items": {"type": "string", "format": "binary"}}
    form = schema | {"properties": {"captures": files} | schema["properties"], "required": ["captures"]}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": form}}}}


@router.post("/cases", status_code=202, openapi_extra=_form_schema())
async def submit_case(
    request: Request,
    response: Response,
    caller: Submitter,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=255)] = None,
    wait: Wait = 0,
) -> CaseView:
    """Photos, clips or PDFs of one document. After a 202 the case is never lost."""
    case = await uploads.submit(request, caller, idempotency_key)
    response.headers["Location"] = f"/v1/cases/{case.id}"
    return await fetch_case(case.id, caller, wait) if wait or case.verdict else view_of(case)


@router.get("/cases")
def list_cases(caller: Reader, listing: Annotated[Listing, Query()]) -> search.Page:
    with caller.records.database.read() as session:
        return search.page(session, caller.key.tenant, listing, listing.cursor, listing.limit)


@router.get(
    "/exports/cases",
    response_class=StreamingResponse,
    responses={200: {"content": {kind: {} for kind in EXPORT_TYPES.values()}}},
)
def export_cases(caller: Reader, export: Annotated[Export, Query()]) -> StreamingResponse:
    """Every matching case, without personal fields."""
    return StreamingResponse(
        exports.export(caller.records.database, caller.actor, caller.key.tenant, export, export.format),
        media_type=EXPORT_TYPES[export.format],
        headers={"Content-Disposition": f'attachment; filename="cases.{export.format}"'},
    )


@router.get("/cases/{case_id}")
async def fetch_case(case_id: str, caller: Reader, wait: Wait = 0) -> CaseView:
    started = time.monotonic()
    while (waited := time.monotonic() - started) < wait and await run_in_threadpool(
        _is_open, caller, case_id
    ):
        # Looking again adds a twentieth to the wait at most, and a long wait costs few queries.
        await asyncio.sleep(min(max(0.025, waited / 20), wait - waited))
    return await run_in_threadpool(shown, caller, case_id)


@router.get("/cases/{case_id}/evidence")
def list_evidence(case_id: str, caller: Reader) -> list[EvidenceFile]:
    names = evidence.names(caller.records, caller.actor, case_id)
    return [EvidenceFile(name=name, url=f"/v1/cases/{case_id}/files/{name}") for name in names]


@router.get(
    "/cases/{case_id}/files/{folder}/{name}",
    response_class=StreamingResponse,
    responses={200: {"content": {"image/jpeg": {}, "application/octet-stream": {}}}},
)
def fetch_evidence(case_id: str, folder: str, name: str, caller: Reader) -> StreamingResponse:
    """The look is written to the audit log."""
    (chunks,) = evidence.read(caller.records, caller.actor, case_id, f"{folder}/{name}")
    if folder == "evidence":
        return StreamingResponse(chunks, media_type="image/jpeg")
    # What was uploaded could be anything, so a browser must never render it.
    disposition = f'attachment; filename="{case_id}-{name}"'
    return StreamingResponse(chunks, 200, {"Content-Disposition": disposition}, "application/octet-stream")


def shown(caller: Caller, case_id: str) -> CaseView:
    with caller.records.database.read() as session:
        return view(session, find(session, case_id, caller.actor), with_personal=True)


def _is_open(caller: Caller, case_id: str) -> bool:
    with caller.records.database.read() as session:
        return find(session, case_id, caller.actor).status in OPEN
