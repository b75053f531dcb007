"""The OpenAPI document and its page, for those who have a key. Swagger UI is served from here."""

from importlib.resources import files
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from service.api.access import Bearer, with_key
from service.console.rendering import page
from service.console.sign_in import COOKIE, Visitor, signed_in

router = APIRouter()


@router.get("/openapi.json")
def openapi(request: Request, bearer: Bearer) -> dict[str, Any]:
    if bearer is None and COOKIE in request.cookies:
        signed_in("read")(request)
    else:
        with_key("read")(request, bearer)
    return request.app.openapi()


@router.get("/docs")
def docs(request: Request, caller: Visitor) -> Response:
    return page(request, "reference.html")


@router.get("/docs/{name}")
def docs_file(name: Literal["swagger-ui.css", "swagger-ui-bundle.js"], caller: Visitor) -> Response:
    return FileResponse(str(files("fastapi_offline") / "static" / name))
