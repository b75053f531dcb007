"""Commands that enroll, show and retire document types."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from intaglio.errors import InputError

if TYPE_CHECKING:
    from intaglio.documents.catalog import Catalog
    from intaglio.documents.enrollment import Enrollment

app = typer.Typer(
    help="List, show, import and retire the enrolled document types.", invoke_without_command=True
)

AsJson = Annotated[bool, typer.Option("--json", help="One line for each side of a type.")]


def enroll(
    name: Annotated[str, typer.Argument(metavar="TYPE", help="A name of your choice, such as deu_passport.")],
    specimens: Annotated[list[Path], typer.Argument(metavar="SPECIMEN...", help="Pictures of one side.")],
    side: Literal["front", "back"] = "front",
    country: Annotated[str | None, typer.Option(help="The issuing state's three-letter code.")] = None,
    kind: Literal["passport", "id_card", "driving_license", "residence_permit", "other"] | None = None,
    require: Annotated[
        Literal["front", "back", "both"] | None,
        typer.Option(help="The sides that a case must show; by default all that are enrolled."),
    ] = None,
    portrait: Annotated[
        str | None,
        typer.Option(metavar="X0,Y0,X1,Y1", help="In fractions of the specimen; found if left out."),
    ] = None,
    hologram_mask: Annotated[
        Path | None, typer.Option(metavar="PNG", help="White where the hologram is.")
    ] = None,
    no_hologram: Annotated[bool, typer.Option("--no-hologram", help="This side has none.")] = False,
    genuine: Annotated[
        list[Path] | None,
        typer.Option(metavar="CLIP", help="Proves the hologram check, and learns the mask if none is given."),
    ] = None,
    cropped: Annotated[bool, typer.Option("--cropped", help="The document fills the genuine clips.")] = False,
) -> None:
    """Teach Intaglio a document type. Enrolling a side again replaces it with a new version."""
    from intaglio.documents.enrollment import Description, Enrollment

    box = None
    if portrait is not None:
        try:
            x0, y0, x1, y1 = map(float, portrait.split(","))
        except ValueError:
            raise InputError("--portrait takes four numbers, such as 0.04,0.2,0.33,0.75") from None
        box = (x0, y0, x1, y1)
    sides = require and (("front", "back") if require == "both" else (require,))
    said = Description(
        side=side, country=country, kind=kind, required_sides=sides, portrait=box, no_hologram=no_hologram
    )
    _enroll([Enrollment(name, tuple(specimens), said, hologram_mask, tuple(genuine or ()), cropped)])


@app.command("import")
def import_folder(
    folder: Annotated[Path, typer.Argument(help="A picture for each type, named after it.")],
) -> None:
    """Enroll every specimen in a folder, or none if one cannot be."""
    from intaglio.documents.importing import read_folder

    _enroll(read_folder(folder))


def _enroll(enrollments: Sequence[Enrollment]) -> None:
    from db import releases
    from db.records import Records
    from intaglio.documents import enrollment
    from service.cli.terminal import console, operator, progress

    records = Records.open()
    base = releases.active(records)
    sides: list[enrollment.PreparedSide] = []
    with progress() as report:
        for entry in enrollments:
            report("enrolling", len(sides), len(enrollments))
            sides.append(enrollment.prepare(entry, records.shelf, base, records.settings))
    names = sorted({entry.name for entry in enrollments})
    note = f"enrolled {', '.join(names) if len(names) < 5 else f'{len(names)} types'}"
    release = releases.activate(
        records, lambda now: enrollment.enroll(records.shelf, now, sides), operator(), note
    )
    _print(release.catalog, names, as_json=False)
    for entry, side in zip(enrollments, sides, strict=True):
        if side.facts.side == "front" and side.facts.portrait is None:
            console.print(
                f"{entry.name}: no portrait was found. If there is one, enroll again with --portrait."
            )
        if entry.genuine and not side.facts.hologram_proven:
            console.print(
                f"{entry.name}: the hologram check did not pass on every genuine clip, so it will not reject."
            )


@app.callback()
def _list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_types(as_json)


@app.command("list")
def list_types(as_json: AsJson = False) -> None:
    """The types of the active release."""
    from service.cli.terminal import console

    catalog = _catalog()
    if catalog.versions or as_json:
        _print(catalog, list(catalog.versions), as_json)
    else:
        console.print("No type is enrolled. Add one with `intaglio enroll TYPE SPECIMEN`.")


@app.command()
def show(name: Annotated[str, typer.Argument(metavar="TYPE")], as_json: AsJson = False) -> None:
    """One type, and where its stored specimen lies."""
    from service.cli.terminal import console

    catalog = _catalog()
    _print(catalog, [name], as_json)
    for side, template in () if as_json else catalog.sides(name).items():
        console.print(
            f"{side}: portrait {template.facts.portrait}, {template.file('specimen.png')}", soft_wrap=True
        )


@app.command()
def retire(names: Annotated[list[str], typer.Argument(metavar="TYPE...")]) -> None:
    """Stop recognizing types. Cases that were already submitted keep them."""
    from db import releases
    from db.records import Records
    from intaglio.releases import Release
    from service.cli.terminal import console, operator

    records = Records.open()

    def without(release: Release) -> Release:
        for name in names:
            release.catalog.sides(name)
        return records.shelf.revise(release, catalog=release.catalog.revised(release.bundle, retire=names))

    releases.activate(records, without, operator(), f"retired {', '.join(names)}")
    console.print(f"Retired {', '.join(names)}. `intaglio releases rollback` undoes it.")


def _catalog() -> Catalog:
    from db import releases
    from db.records import Records

    return releases.active(Records.open()).catalog


def _print(catalog: Catalog, names: Sequence[str], as_json: bool) -> None:
    from service.cli.terminal import print_table

    sides = [template.facts for name in names for template in catalog.sides(name).values()]
    if as_json:
        for facts in sides:
            print(json.dumps(facts.model_dump(mode="json")))
        return
    holograms = {"none": "none", "unknown": "no mask", "masked": "mask"}
    rows = [
        (
            facts.name,
            facts.side if facts.side in facts.required_sides else f"{facts.side} (optional)",
            facts.country,
            facts.kind,
            "yes" if facts.has_mrz else "no",
            "proven" if facts.hologram_proven else holograms[facts.hologram],
            facts.version[:8],
        )
        for facts in sides
    ]
    print_table(("type", "side", "country", "kind", "MRZ", "hologram", "version"), rows)
