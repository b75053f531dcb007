"""The `intaglio` command. Its modules import lazily, so that `--help` answers at once."""

import os
import sys

import typer

from intaglio.errors import InputError
from service.cli import access, cases, measuring, models, operating, releases, types, verifying

app = typer.Typer(
    help="Which identity document is in a photo or video, and is it the real thing?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

VERIFYING = "Verify documents"
MODELS = "Measure and train"
OPERATING = "Run the service"
COMPLIANCE = "Keep the record"

for _verifying in (verifying.demo, verifying.verify, types.enroll):
    app.command(rich_help_panel=VERIFYING)(_verifying)
app.add_typer(types.app, name="types", rich_help_panel=VERIFYING)

for _command in (measuring.evaluate, measuring.calibrate, measuring.convert, models.train, models.simulate):
    app.command(rich_help_panel=MODELS)(_command)
app.add_typer(releases.app, name="releases", rich_help_panel=MODELS)

for _process in (
    operating.up,
    operating.worker,
    operating.reconciler,
    operating.api,
    operating.flower,
    operating.migrate,
    operating.doctor,
):
    app.command(rich_help_panel=OPERATING)(_process)
app.add_typer(access.keys_app, name="keys", rich_help_panel=OPERATING)

app.add_typer(cases.app, name="cases", rich_help_panel=COMPLIANCE)
app.add_typer(access.audit_app, name="audit", rich_help_panel=COMPLIANCE)


@app.callback()
def _private_files() -> None:
    os.umask(0o077)


def main() -> None:
    # Its idle threads spin, which nearly doubles the processor time of a photo.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except Exception as error:
        from service.failures import explain

        message = str(error) if isinstance(error, InputError) else explain(error)
        if message is None:
            raise
        from service.cli.terminal import plain

        print(f"intaglio: {plain(message)}", file=sys.stderr)
        sys.exit(1)
