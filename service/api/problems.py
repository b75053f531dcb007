"""Every error as `application/problem+json` with a stable code; in the console, as a page."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from db.backlog import BacklogFull
from db.errors import OUTAGES, Conflict, NotFound
from intaglio.errors import InputError, LimitExceeded
from service.console.rendering import page
from service.failures import first_problem
from workers.addresses import TargetRefused

MEDIA_TYPE = "application/problem+json"
log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable; branch on this.")
    detail: str


class Refusal(HTTPException):
    def __init__(self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, detail, headers)
        self.code = code


def install(app: FastAPI) -> None:
    expected = (HTTPException, RequestValidationError, InputError, ClientDisconnect, OSError, *OUTAGES)
    for kind in (*expected, Exception):
        app.add_exception_handler(kind, _answer)


def _answer(request: Request, error: Exception) -> Response:
    refusal = _as_refusal(error)
    status = HTTPStatus(refusal.status_code)
    problem = Problem(title=status.phrase, status=status, code=refusal.code, detail=refusal.detail)
    if request.url.path.startswith("/console") or status == HTTPStatus.SEE_OTHER:
        response = page(request, "problem.html", status=status, problem=problem)
        response.headers.update(refusal.headers or {})
        return response
    return JSONResponse(problem.model_dump(), status, refusal.headers, MEDIA_TYPE)


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            return Refusal(error.status_code, code, error.detail, error.headers)
        case RequestValidationError():
            return Refusal(422, "invalid_request", first_problem(error.errors()))
        case NotFound():
            return Refusal(404, "not_found", str(error))
        case Conflict():
            return Refusal(409, error.code, str(error))
        case LimitExceeded():
            return Refusal(413, "limit_exceeded", str(error))
        case BacklogFull():
            return Refusal(429, "backlog_full", str(error), {"Retry-After": "30"})
        case TargetRefused():
            return Refusal(422, "target_refused", str(error))
        case InputError():
            return Refusal(422, "invalid_request", str(error))
        case ClientDisconnect():
            return Refusal(400, "bad_request", "the request was broken off")
    if isinstance(error, (OSError, *OUTAGES)):
        log.warning("request refused during an outage", exc_info=error)
        return Refusal(
            503, "unavailable", "storage is not available; repeat the request", {"Retry-After": "5"}
        )
    return Refusal(500, "internal_error", "the request failed; the service's log says where")
