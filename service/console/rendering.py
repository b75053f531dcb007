"""Templates, and the policy that lets a page run only what came with it."""

import secrets
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from intaglio.decision.messages import MESSAGES

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response

_templates = Environment(
    loader=PackageLoader("service.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: "" if value is None else value,
)
_templates.globals["explanations"] = {reason.value: text.compliance for reason, text in MESSAGES.items()}
_templates.filters["words"] = lambda code: str(code).replace("_", " ")
_templates.filters["utc"] = lambda moment: f"{moment:%Y-%m-%d %H:%M:%S}"


def render(template: str, **context: Any) -> str:
    """With no `caller` there is no navigation and no form, and the page stands alone as a file."""
    nonce = secrets.token_urlsafe(16)
    policy = (
        f"default-src 'none'; img-src data:; style-src 'nonce-{nonce}' 'self'; script-src 'nonce-{nonce}'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'"
    )
    return _templates.get_template(template).render({"caller": None} | context, nonce=nonce, policy=policy)


def page(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    from starlette.responses import HTMLResponse

    visit = getattr(request.state, "visit", {})
    return HTMLResponse(render(template, path=request.url.path, **visit, **context), status)
