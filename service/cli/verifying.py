"""`intaglio verify` and `intaglio demo`."""

import json
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from intaglio.errors import InputError
from service.roles import DEFAULT_TENANT

if TYPE_CHECKING:
    from db.cases import CaseView


def _html_file(report: Path | None) -> Path | None:
    # Any other name is more likely a capture that followed the option, and would be overwritten.
    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise InputError("--report takes the name of an .html file in a folder that exists")
    return report


Report = Annotated[
    Path | None,
    typer.Option(metavar="FILE.html", callback=_html_file, help="Write the case's page as one file."),
]


def verify(
    captures: Annotated[list[Path], typer.Argument(help="Photos, clips, PDFs or folders of frames.")],
    each: Annotated[bool, typer.Option("--each", help="Make each capture a case of its own.")] = False,
    cropped: Annotated[bool, typer.Option("--cropped", help="The document fills the frame.")] = False,
    policy: Annotated[str, typer.Option(metavar="NAME", help="standard, photo or strict.")] = "standard",
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each case.")] = False,
    report: Report = None,
    kind: Annotated[list[str] | None, typer.Option(help="Allow only this kind, such as passport.")] = None,
    country: Annotated[list[str] | None, typer.Option(help="Allow only this issuer, such as DEU.")] = None,
    reference: Annotated[str | None, typer.Option(help="Your own id for the applicant.")] = None,
    tenant: str = DEFAULT_TENANT,
) -> None:
    """Say which document the captures show and whether it is real, and record the case."""
    if missing := [path for path in captures if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist")
    groups = [[path] for path in captures] if each else [captures]
    if report and len(groups) > 1:
        raise InputError("--report writes one case; leave out --each")

    from db import intake, keys, releases
    from service.cli.results import print_case, print_cases
    from service.cli.terminal import operator, plain, progress
    from service.desk import Desk
    from service.failures import as_input_error
    from service.settings import ServiceSettings
    from workers import logs

    logs.configure(logging.ERROR)
    with as_input_error():
        asked = {"reference": reference, "policy": policy, "cropped": cropped}
        request = intake.Request.model_validate(asked | {"kinds": kind or (), "countries": country or ()})
    desk = Desk(ServiceSettings(), operator(), keys.checked_name("tenant", tenant))
    releases.active(desk.records).policy(policy)
    decided: list[tuple[Path, CaseView]] = []
    with progress() as advance:
        advance("verifying", 0, len(groups))
        for done, (paths, case) in enumerate(zip(groups, desk.verify(request, groups), strict=True), 1):
            if isinstance(case, InputError):
                if not each:
                    raise case
                print(plain(f"intaglio: {paths[0]}: {case}"), file=sys.stderr)
                line = json.dumps(
                    {"id": None, "status": "failed", "verdict": None, "failure_detail": str(case)}
                )
            else:
                decided.append((paths[0], case))
                line = case.model_dump_json()
            if as_json:
                print(line, flush=True)
            advance("verifying", done, len(groups))
    if not as_json and len(groups) > 1:
        print_cases(decided)
    elif not as_json and decided:
        print_case(decided[0][1], [path.name for path in captures])
    if report and decided:
        from service.console.case_page import write_report

        write_report(desk.records, desk.actor, decided[0][1].id, report)
    if sum(case.verdict is not None for _, case in decided) < len(groups):
        raise typer.Exit(1)


def demo(
    keep: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Use this new folder as the demo's home, and keep it."),
    ] = None,
) -> None:
    """Verify the bundled samples, in a home of their own."""
    import tempfile

    from db import intake, releases
    from intaglio.samples import SAMPLES, enroll_samples
    from service.cli.results import badge
    from service.cli.terminal import console, operator, print_table, progress
    from service.desk import Desk
    from service.settings import ServiceSettings

    # The samples are public, so their types must never reach a home that judges real cases.
    if keep and keep.exists() and any(keep.iterdir()):
        raise InputError(f"{keep} is not empty; the demo needs a home of its own")
    with tempfile.TemporaryDirectory() as temporary, progress() as advance:
        advance("enrolling the sample types", 0, 1)
        settings = ServiceSettings(
            home=keep or Path(temporary), database_url=None, media_url=None, broker_url=None
        )
        desk = Desk(settings, operator(), DEFAULT_TENANT)
        shelf = desk.records.shelf
        releases.activate(
            desk.records, lambda base: enroll_samples(shelf, base), desk.actor.name, "the samples"
        )
        advance("enrolling the sample types", 1, 1)
        rows, surprises = [], []
        for sample, case in zip(
            SAMPLES, desk.verify(intake.Request(), [[s.path] for s in SAMPLES]), strict=True
        ):
            if isinstance(case, InputError):
                raise case
            rows.append(
                (
                    sample.description,
                    case.document and case.document.type,
                    badge(case),
                    " ".join(case.reasons),
                )
            )
            if case.verdict != sample.verdict or (sample.reason and sample.reason not in case.reasons):
                surprises.append(sample.description)
            advance("verifying", len(rows), len(SAMPLES))
    print_table(("sample", "document", "verdict", "why"), rows)
    console.print(f"\nThe samples are simulated, and lie in {SAMPLES[0].path.parent}", soft_wrap=True)
    if keep:
        console.print(f"To browse them: INTAGLIO_HOME={settings.home} intaglio up", soft_wrap=True)
    else:
        console.print(
            "For your own documents: `intaglio enroll TYPE SPECIMEN`, then `intaglio verify CAPTURE`."
        )
    if surprises:
        raise InputError(f"these samples did not get the verdict they should: {'; '.join(surprises)}")
