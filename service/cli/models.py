"""Commands that make training data and train on it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from intaglio.errors import InputError

Model = StrEnum("Model", "locator vocabulary recapture deepqd overview hologram mrz")
Seed = Annotated[int, typer.Option(min=0, max=100_000, help="The same seed gives the same result.")]


def simulate(
    out: Annotated[Path, typer.Argument(file_okay=False, help="A new or empty folder.")],
    types: Annotated[int, typer.Option(min=1, max=1000, help="Fictional document types.")] = 3,
    holders: Annotated[int, typer.Option(min=0, help="Documents of each type.")] = 8,
    clips: Annotated[bool, typer.Option(help="Also film them, genuine and with fake holograms.")] = True,
    seed: Seed = 0,
) -> None:
    """Write fictional specimens, and labelled captures of them: genuine and under attack."""
    from intaglio.simulator.datasets import write_dataset
    from service.cli.terminal import console, progress

    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty")
    with progress() as report:
        captures = write_dataset(out, types, holders, clips, seed, report)
    console.print(f"Wrote {len(captures)} captures of {types} types. Enroll the types with:")
    console.print(f"  intaglio types import {out / 'specimens'}", soft_wrap=True)
    console.print("A small set cannot support low error targets: calibrate on it with --best-effort.")


def train(
    data: Annotated[
        Path | None, typer.Argument(help="A CSV of labelled captures. Without it, the simulator alone.")
    ] = None,
    model: Annotated[list[Model] | None, typer.Option(help="May be repeated.")] = None,
    scratch: Annotated[bool, typer.Option("--scratch", help="Do not start from the active bundle.")] = False,
    all_groups: Annotated[
        bool, typer.Option("--all-groups", help="Keep no part back for calibration and testing.")
    ] = False,
    effort: Annotated[float, typer.Option(min=0.001, help="Scales steps and simulated examples.")] = 1.0,
    seed: Seed = 0,
    credit: Annotated[str, typer.Option(help="Whose data this is, for the model card.")] = "",
    out: Annotated[Path | None, typer.Option(file_okay=False, help="Also copy the bundle here.")] = None,
) -> None:
    """Train a new bundle. Run the same command again to resume. Nothing is activated."""
    import hashlib
    import shutil
    from importlib.util import find_spec

    if not all(map(find_spec, ("torch", "timm", "onnxscript"))):
        raise InputError("training needs PyTorch: run `pip install '.[train]'` in Intaglio's source folder")

    from db import releases
    from db.records import Records
    from intaglio.evaluation.labels import read_labels
    from intaglio.evaluation.splits import split_of
    from intaglio.training.bundle import train_bundle
    from intaglio.training.run import TrainingRun
    from service.cli.terminal import console, progress

    listed = read_labels(data) if data else []
    captures = [capture for capture in listed if all_groups or split_of(capture.group) == "train"]
    if listed and not captures:
        raise InputError(f"no group of {data} falls in the training part; it needs more groups")
    records = Records.open()
    base = releases.active(records)
    # The zone reader learns from rendered text alone, so the operator's data has nothing to add to it.
    models = [name.value for name in Model if (name in model if model else scratch or name.value != "mrz")]
    stamps = [capture.path.stat().st_mtime_ns for capture in captures]
    recipe = repr((captures, stamps, models, scratch, effort, seed, base.manifest.bundle))
    work = records.settings.home / "training" / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    work.mkdir(parents=True, exist_ok=True)
    console.print(f"Training on {len(captures)} of {len(listed)} captures, and on simulated ones.")
    with progress() as report:
        start = None if scratch else base.bundle
        train_bundle(
            TrainingRun(captures, base, work / "bundle", work, start, seed, effort, report), models, credit
        )
    release = records.shelf.revise(base, bundle=records.shelf.folders.put(work / "bundle"))
    releases.share(records, release)
    if out:
        shutil.copytree(work / "bundle", out, dirs_exist_ok=True)
    # The prepared data holds pieces of people's documents.
    shutil.rmtree(work)
    console.print(f"Model card: {release.bundle.path / 'MODEL_CARD.md'}", soft_wrap=True)
    console.print(f"Release {release.id} needs thresholds before it can be activated:")
    console.print(f"  intaglio calibrate {data or 'DATA'} --release {release.id}", soft_wrap=True)
