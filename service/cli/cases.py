"""`intaglio cases`: find, show, export, run again, keep and erase."""

import logging
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from intaglio.errors import InputError
from intaglio.reasons import Verdict
from service.cli.record import opened
from service.cli.verifying import Report

app = typer.Typer(help="Find, show, export, run again, keep and erase cases.")
CaseId = Annotated[str, typer.Argument(metavar="ID")]
SHOWN = 30


@app.callback(invoke_without_command=True)
@app.command("list")
def list_cases(
    context: typer.Context,
    reference: str | None = None,
    status: Literal["queued", "running", "decided", "failed"] | None = None,
    verdict: Verdict | None = None,
    reason: str | None = None,
    document_type: str | None = None,
    policy: str | None = None,
    reviewer: str | None = None,
    since: Annotated[str | None, typer.Option(help="Submitted at or after this UTC date or time.")] = None,
    until: Annotated[str | None, typer.Option(help="Submitted before this UTC date or time.")] = None,
    order: Literal["newest", "oldest"] = "newest",
    tenant: Annotated[str | None, typer.Option(help="By default all.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"By default {SHOWN}, and all in an export.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Export as JSON Lines.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Export as CSV.")] = False,
) -> None:
    """List or export the cases that match every filter."""
    if context.invoked_subcommand:
        # Otherwise `cases --tenant acme purge` would quietly purge every tenant.
        if any(value not in (None, False, "newest") for value in context.params.values()):
            raise InputError(f"options go after `{context.invoked_subcommand}`, and only those that it lists")
        return
    from db import exports, search
    from service.cli.results import print_summaries
    from service.cli.terminal import console
    from service.failures import as_input_error

    with as_input_error():
        filters = search.Filters.model_validate(context.params)
    records, actor = opened()
    if as_json or as_csv:
        sys.stdout.writelines(
            exports.export(records.database, actor, tenant, filters, "csv" if as_csv else "jsonl", limit)
        )
        return
    with records.database.read() as session:
        found = search.page(session, tenant, filters, limit=limit or SHOWN)
    if found.cases:
        print_summaries(found.cases)
    if found.next_cursor or not found.cases:
        console.print("There are more; raise --limit, or export." if found.cases else "No case matches.")


@app.command()
def show(
    case_id: CaseId, as_json: Annotated[bool, typer.Option("--json")] = False, report: Report = None
) -> None:
    """Show a case and why it was decided."""
    from db.cases import find, view
    from db.intake import captures_of
    from service.cli.results import print_case
    from service.console.case_page import write_report

    records, actor = opened()
    with records.database.read() as session:
        case = view(session, find(session, case_id, actor), with_personal=True)
        files = [capture.name for capture in captures_of(session, case_id)]
    if as_json:
        print(case.model_dump_json())
    else:
        print_case(case, files)
    if report:
        write_report(records, actor, case_id, report)


@app.command()
def rerun(
    case_ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every failed case.")] = False,
) -> None:
    """Run failed cases again: on the workers if there is a broker, and otherwise here."""
    if bool(case_ids) == every:
        raise InputError("name the cases, or pass --all; `intaglio cases --status failed` lists them")
    from db import intake, search
    from queue_config.broker import Broker
    from service.settings import ServiceSettings
    from workers import logs
    from workers.inline import run_case

    logs.configure(logging.ERROR)
    (records, actor), settings = opened(), ServiceSettings()
    broker = Broker(settings) if settings.known_broker() else None
    failed = search.every(records.database, None, search.Filters(status="failed"))
    for case_id in case_ids or (case.id for case in failed if not case.erased_at):
        ready = intake.rerun(records, actor, case_id)
        if broker:
            broker.wake(ready)
        else:
            run_case(records, case_id)
        print(case_id, flush=True)


@app.command()
def replay(case_id: CaseId) -> None:
    """Judge a case again by its own media and release. Any difference is shown, with exit status 1."""
    from service.cli.terminal import console, print_table
    from workers import inline

    recorded, fresh = (result.model_dump(mode="json") for result in inline.replay(*opened(), case_id))
    if differences := list(_differences("", recorded, fresh)):
        print_table(("field", "recorded", "now"), differences)
        raise typer.Exit(1)
    console.print(f"The same result: {fresh['verdict']}.")


@app.command()
def retain(
    case_id: CaseId,
    until: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The last day, in UTC.")
    ] = None,
    indefinitely: Annotated[bool, typer.Option("--indefinitely", help="Remove the date.")] = False,
) -> None:
    """Set or move the day after which a case is erased."""
    if bool(until) == indefinitely:
        raise InputError("pass either --until or --indefinitely")
    from db import retention

    retention.retain(*opened(), case_id, until.date() if until else None)


@app.command()
def hold(
    case_id: CaseId,
    reason: Annotated[str, typer.Option(help="Place a hold for this reason.")] = "",
    lift: Annotated[bool, typer.Option("--lift", help="Lift the hold.")] = False,
) -> None:
    """Place or lift a legal hold, which stops erasure."""
    if bool(reason) == lift:
        raise InputError("pass either --reason or --lift")
    from db import retention

    retention.hold(*opened(), case_id, reason or None)


@app.command()
def erase(
    case_ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Remove the media, pictures, personal fields and reference of cases for good."""
    from db import retention

    records, actor = opened()
    if not yes:
        typer.confirm(f"Erase {len(case_ids)} case(s)? This cannot be undone", abort=True)
    for case_id in case_ids:
        retention.erase(records, actor, case_id, as_admin=True)
        print(case_id, flush=True)


@app.command()
def purge(
    after_restore: Annotated[
        bool,
        typer.Option("--after-restore", help="Instead, erase again what a restored backup brought back."),
    ] = False,
) -> None:
    """Erase every case that is past its retention date and under no hold, and print its id."""
    from db import retention

    for case_id in (retention.erase_again if after_restore else retention.purge)(*opened()):
        print(case_id, flush=True)


@app.command()
def dataset(
    folder: Annotated[Path, typer.Argument(help="A new folder for the media and captures.csv.")],
    tenant: Annotated[str | None, typer.Option(help="By default all.")] = None,
) -> None:
    """Write reviewed cases as labelled data for evaluate, calibrate and train."""
    from service.cli.terminal import console, progress
    from service.reviewed import write_dataset

    with progress() as advance:
        written, unlabelled = write_dataset(*opened(), tenant, folder, advance)
    console.print(f"Wrote {written} captures to {folder}. Erasing a case does not reach these copies.")
    if unlabelled:
        console.print(f"Left out {unlabelled} rejections that name no attack or have several files.")


def _differences(place: str, before: object, after: object) -> Iterator[tuple[str, object, object]]:
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(f"{place}.{key}".lstrip("."), before.get(key), after.get(key))
    elif before != after:
        yield place, before, after
