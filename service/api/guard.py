"""What holds for every request: a cap on its body, cautious headers, and one line of log."""

import logging
import time

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service.api.problems import Refusal
from service.api.uploads import MAX_TEXT_BYTES

# These stream to disk under limits of their own. Any other body is read into memory.
UPLOADS = ("/v1/cases", "/console/upload")
QUIET = ("/healthz", "/readyz", "/metrics")
HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
}

log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, size = time.monotonic(), 0

        async def capped() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > MAX_TEXT_BYTES:
                raise Refusal(413, "limit_exceeded", f"this request's body may have {MAX_TEXT_BYTES} bytes")
            return message

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
                if scope["path"] not in QUIET:
                    _log(scope, message["status"], time.monotonic() - started)
            await send(message)

        return await self._app(scope, receive if scope["path"] in UPLOADS else capped, answer)


def _log(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, because a path or a query can hold a reference.
    route = getattr(scope.get("route"), "path", None)
    fields = {"method": scope["method"], "route": route, "status": status, "seconds": round(seconds, 3)}
    if status < 400 and (case_id := scope.get("path_params", {}).get("case_id")):
        fields["case_id"] = case_id
    log.info("request", extra=fields)
