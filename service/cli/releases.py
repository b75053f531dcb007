"""`intaglio releases`: which models, types and policies judge new cases."""

from typing import TYPE_CHECKING, Annotated

import typer

from service.cli.record import opened

if TYPE_CHECKING:
    from intaglio.releases import Release

app = typer.Typer(help="List, activate and roll back releases.", no_args_is_help=True)


@app.command("list")
def list_releases() -> None:
    """Show the activations, newest first."""
    from db import releases
    from service.cli.terminal import print_table

    records, _ = opened()
    _announce(releases.active(records))
    if history := releases.history(records):
        print_table(
            ("release", "activated (UTC)", "by", "note"),
            (
                (row.release[:12], f"{row.activated_at:%Y-%m-%d %H:%M}", row.actor, row.note)
                for row in history
            ),
        )


@app.command()
def activate(
    release: Annotated[
        str, typer.Argument(help="Its id, or the beginning of it; `shipped` for this version's.")
    ],
    with_its_types: Annotated[
        bool, typer.Option("--with-its-types", help="Also go back to the types that it was made with.")
    ] = False,
    note: str = "",
) -> None:
    """Judge new cases by a release's models and policies. The enrolled types stay as they are."""
    from db import releases

    records, actor = opened()
    chosen = records.shelf.default() if release == "shipped" else releases.named(records, release)

    def change(active: Release) -> Release:
        # Training takes hours, and must not undo what was enrolled or retired meanwhile.
        if with_its_types or chosen.catalog.versions == active.catalog.versions:
            return chosen
        return records.shelf.revise(active, bundle=chosen.manifest.bundle, policies=chosen.manifest.policies)

    _announce(releases.activate(records, change, actor.name, note))


@app.command()
def rollback() -> None:
    """Undo the last activation or enrollment. Cases already submitted keep their release."""
    from db import releases

    records, actor = opened()
    _announce(releases.roll_back(records, actor.name))


def _announce(release: Release) -> None:
    manifest, types = release.manifest, len(release.catalog.versions)
    print(f"Active: {release.id}")
    print(f"  bundle {manifest.bundle[:8]}, policies {manifest.policies[:8]}, {types} enrolled type(s)")
