"""The web application: API, console and the OpenAPI page."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from db.backlog import Backlog
from db.records import Records
from queue_config.broker import Broker
from service.api import cases, compliance, monitoring, problems, webhooks
from service.api.access import RateLimit, Service
from service.api.guard import Guard
from service.console import pages, reference, sign_in
from service.settings import ServiceSettings


def create_app(settings: ServiceSettings) -> FastAPI:
    app = FastAPI(
        title="Intaglio",
        summary="Which identity document is in a photo or video, and is it the real thing?",
        version=version("intaglio"),
        openapi_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    broker = Broker(settings)
    app.state.service = Service(
        settings,
        Records.open(settings),
        broker,
        RateLimit(settings.requests_per_minute),
        Backlog(settings.max_backlog),
    )
    refusals: dict[int | str, dict[str, Any]] = {
        statuses: {
            "description": "Refused; `code` says why.",
            "content": {problems.MEDIA_TYPE: {"schema": problems.Problem.model_json_schema()}},
        }
        for statuses in ("4XX", "5XX")
    }
    for api in (cases, compliance, webhooks, monitoring):
        app.include_router(api.router, responses=refusals)
    for console in (sign_in, pages, reference):
        app.include_router(console.router, include_in_schema=False)
    problems.install(app)
    app.add_middleware(Guard)
    return app
