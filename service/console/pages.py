"""The console's pages and forms."""

from datetime import timedelta
from typing import Annotated, get_args
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from db import outcomes, releases, search, tallies
from db.database import now
from intaglio.reasons import Reason, Verdict
from intaglio.result import Status
from service.api import cases, uploads
from service.api.access import Caller
from service.console.case_page import case_page
from service.console.rendering import page
from service.console.sign_in import FormText, Visitor, require_token, signed_in
from service.failures import as_input_error

OVERVIEW_DAYS = 30
AWAITING_REVIEW = search.Filters(verdict=Verdict.REVIEW, order="oldest")

router = APIRouter()
Submitter = Annotated[Caller, Depends(signed_in("submit"))]
Reviewer = Annotated[Caller, Depends(signed_in("review"))]


@router.get("/")
def home() -> Response:
    return RedirectResponse("/console", 303)


@router.get("/console")
def overview(request: Request, caller: Visitor) -> Response:
    with caller.records.database.read() as session:
        days = [now(session).date() - timedelta(days=back) for back in reversed(range(OVERVIEW_DAYS))]
        counts = {
            measure: tallies.by_day(session, measure, caller.key.tenant, days[0])
            for measure in ("verdict", "reason", "review", "failure")
        }
    series = {
        measure: {label: [by_day.get(day, 0) for day in days] for label, by_day in labels.items()}
        for measure, labels in counts.items()
    }
    none = [0] * OVERVIEW_DAYS
    outcomes_by_day = {verdict.value: series["verdict"].get(verdict, none) for verdict in Verdict}
    outcomes_by_day["failed"] = [sum(day) for day in zip(none, *series["failure"].values(), strict=True)]
    return page(
        request,
        "overview.html",
        days=days,
        outcomes=outcomes_by_day,
        volumes=[sum(day) for day in zip(*outcomes_by_day.values(), strict=True)],
        reasons=sorted(series["reason"].items(), key=lambda item: -sum(item[1])),
        reviewed=sum(map(sum, series["review"].values())),
    )


@router.get("/console/cases")
def case_list(request: Request, caller: Visitor) -> Response:
    asked = _asked(request)
    with as_input_error():
        listing = cases.Listing.model_validate(asked)
    asked.pop("cursor", None)
    choices = {"verdict": list(Verdict), "status": get_args(Status), "reason": list(Reason)}
    found = cases.list_cases(caller, listing)
    return page(request, "cases.html", found=found, asked=asked, query=urlencode(asked), choices=choices)


@router.get("/console/export")
def export(request: Request, caller: Visitor) -> Response:
    with as_input_error():
        asked = cases.Export.model_validate(_asked(request))
    return cases.export_cases(caller, asked)


@router.get("/console/queue")
def queue(request: Request, caller: Visitor, cursor: str | None = None) -> Response:
    return page(request, "queue.html", found=_awaiting(caller, cursor), query="")


@router.get("/console/queue/next")
def next_in_queue(caller: Visitor) -> Response:
    waiting = _awaiting(caller).cases
    return RedirectResponse(f"/console/cases/{waiting[0].id}" if waiting else "/console/queue", 303)


@router.get("/console/cases/{case_id}")
def case(request: Request, case_id: str, caller: Visitor) -> Response:
    return page(request, "case.html", **case_page(caller.records, caller.actor, case_id))


@router.get("/console/cases/{case_id}/captures/{position}")
def original(case_id: str, position: str, caller: Visitor) -> Response:
    return cases.fetch_evidence(case_id, "captures", position, caller)


@router.post("/console/cases/{case_id}/review")
def review(
    request: Request,
    case_id: str,
    caller: Reviewer,
    token: FormText = "",
    verdict: FormText = "",
    note: FormText = "",
    attack: FormText = "",
) -> Response:
    require_token(request, token)
    with as_input_error():
        judgment = outcomes.Judgment.model_validate(
            {"verdict": verdict, "note": note, "attack": attack or None}
        )
    outcomes.review(caller.records, caller.actor, case_id, judgment)
    return RedirectResponse(f"/console/cases/{case_id}", 303)


@router.get("/console/upload")
def upload_page(request: Request, caller: Submitter) -> Response:
    return page(request, "upload.html", policies=releases.active(caller.records).policies.policies)


@router.post("/console/upload")
async def upload(request: Request, caller: Submitter) -> Response:
    made = await uploads.submit(
        request, caller, screen=lambda form: require_token(request, form.pop("token", ""))
    )
    return RedirectResponse(f"/console/cases/{made.id}", 303)


def _asked(request: Request) -> dict[str, str]:
    """A form also sends the fields that were left empty."""
    return {name: value for name, value in request.query_params.items() if value}


def _awaiting(caller: Caller, cursor: str | None = None) -> search.Page:
    with caller.records.database.read() as session:
        return search.page(session, caller.key.tenant, AWAITING_REVIEW, cursor, with_erased=False)
