"""The commands that run the service's processes, and look after its set-up."""

from typing import Annotated, Literal

import typer

from intaglio.errors import InputError
from queue_config import QUEUES

Host = Annotated[str, typer.Option(help="Anything but loopback needs a proxy with TLS in front.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]
LOOPBACK = "127.0.0.1"


def up(
    port: Port = 8000,
    host: Host = LOOPBACK,
    flower_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 5555, if free.")
    ] = None,
) -> None:
    """Run and supervise broker, both workers, reconciler, API, console and Flower."""
    from service import stack
    from service.settings import ServiceSettings

    stack.run(ServiceSettings(), host, port, flower_port)


def worker(
    queue: Annotated[list[str] | None, typer.Option(metavar="cpu|gpu", help="By default both.")] = None,
    device: Annotated[
        Literal["auto", "cpu", "cuda"],
        typer.Option(help="Where networks run. `auto` takes a GPU only with `--queue gpu` alone."),
    ] = "auto",
    processes: Annotated[
        int | None,
        typer.Option("--concurrency", min=1, help="By default one a core, and 1 for the gpu queue."),
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, help="For each process; by default its share of the cores.")
    ] = None,
) -> None:
    """Serve a queue. A CPU serves the gpu queue where there is no GPU."""
    if not set(queue or ()) <= set(QUEUES):
        raise InputError(f"--queue is {' or '.join(QUEUES)}")
    from db.records import Records
    from intaglio.inference.runtime import resolve
    from service.settings import ServiceSettings
    from workers import tasks

    queues, settings = queue or QUEUES, ServiceSettings()
    # One process owns the GPU, and with the cpu queue as well it would leave most cores idle.
    chosen = resolve(device) if "cpu" not in queues or device == "cuda" else "cpu"
    Records.open(settings).database.engine.dispose()
    raise typer.Exit(tasks.serve(settings, queues, chosen, processes, threads))


def reconciler() -> None:
    """Revive stalled steps, deliver webhooks, and sweep and purge the store."""
    from service.settings import ServiceSettings
    from service.supervisor import stop_on_signal
    from workers import logs
    from workers.reconciler import serve

    logs.configure()
    serve(ServiceSettings(), stop_on_signal())


def api(port: Port = 8000, host: Host = LOOPBACK) -> None:
    """Serve the HTTP API and the console."""
    import uvicorn

    from service.api.app import create_app
    from service.settings import ServiceSettings
    from service.supervisor import free_port
    from workers import logs

    logs.configure()
    application = create_app(ServiceSettings())
    free_port(host, port)
    uvicorn.run(
        application, host=host, port=port, log_config=None, access_log=False, timeout_graceful_shutdown=10
    )


def flower(port: Port = 5555, host: Host = LOOPBACK) -> None:
    """Watch the workers and their tasks in a browser. The user is `admin`."""
    from service.flower import serve
    from service.settings import ServiceSettings

    serve(ServiceSettings(), host, port)


def migrate() -> None:
    """Create or upgrade the database's tables."""
    from db import schema
    from db.records import Records
    from db.settings import RecordSettings

    schema.migrate(Records(RecordSettings()).database)
    print(f"The database is at revision {schema.REVISION}.")


def doctor() -> None:
    """Check the set-up, and say what to do about each fault. Exits with 1 if there is one."""
    from rich.text import Text

    from service.cli.terminal import print_table
    from service.diagnosis import diagnose
    from service.settings import ServiceSettings

    findings = diagnose(ServiceSettings())
    colors = {"ok": "green", "note": "yellow", "fault": "red"}
    print_table(
        ("part", "state", ""), ((part, Text(state, colors[state]), text) for part, state, text in findings)
    )
    if any(state == "fault" for _, state, _ in findings):
        raise typer.Exit(1)
