"""Signing in with a key, and keeping other sites from using the sign-in."""

import hmac
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from db import keys
from service.api.access import Caller, admit, service_of
from service.api.problems import Refusal
from service.console.rendering import page
from service.roles import PERMISSIONS, Permission

COOKIE = "intaglio_session"
SIGN_IN = "/console/sign-in"

router = APIRouter()


def signed_in(permission: Permission) -> Callable[[Request], Caller]:
    def authorize(request: Request) -> Caller:
        service = service_of(request)
        if request.method == "POST":
            _require_own_origin(request)
        if not (key := keys.by_sign_in(service.records.database, request.cookies.get(COOKIE, ""))):
            raise Refusal(303, "unauthorized", "sign in first", {"Location": SIGN_IN})
        request.state.visit = {"caller": Caller(service, key), "form_token": _form_token(request)}
        return admit(service, key, permission)

    return authorize


Visitor = Annotated[Caller, Depends(signed_in("read"))]
FormText = Annotated[str, Form()]


def require_token(request: Request, token: str) -> None:
    if not hmac.compare_digest(token.encode(errors="replace"), _form_token(request).encode()):
        raise Refusal(403, "cross_site", "this form is not from this sign-in; reload its page")


@router.get(SIGN_IN)
def sign_in_page(request: Request) -> Response:
    return page(request, "sign_in.html", refused=False)


@router.post(SIGN_IN)
def sign_in(request: Request, key: FormText = "") -> Response:
    _require_own_origin(request)
    database = service_of(request).records.database
    found = keys.by_secret(database, key.strip())
    if found is None or "read" not in PERMISSIONS[found.role]:
        return page(request, "sign_in.html", status=401, refused=True)
    response = RedirectResponse("/console/queue" if found.role == "reviewer" else "/console", 303)
    token, secure = keys.sign_in(database, found), request.url.scheme == "https"
    response.set_cookie(COOKIE, token, keys.SIGN_IN_SECONDS, secure=secure, httponly=True, samesite="lax")
    return response


@router.post("/console/sign-out")
def sign_out(request: Request, caller: Visitor, token: FormText = "") -> Response:
    require_token(request, token)
    keys.sign_out(caller.records.database, request.cookies[COOKIE])
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(COOKIE)
    return response


def _form_token(request: Request) -> str:
    return hmac.new(request.cookies[COOKIE].encode(), b"form", "sha256").hexdigest()


def _require_own_origin(request: Request) -> None:
    """The sign-in form has no token yet, so every form is also held to what the browser says of it."""
    # Browsers send Sec-Fetch-Site only to https and loopback; there it also holds behind a proxy.
    if site := request.headers.get("sec-fetch-site"):
        foreign = site not in ("same-origin", "none")
    else:
        origin = request.headers.get("origin")
        foreign = origin is not None and origin.partition("://")[2] != request.headers.get("host")
    if foreign:
        raise Refusal(403, "cross_site", "this form was sent from another site")
