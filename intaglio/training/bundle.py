"""Training a bundle's models, and writing its model card."""

import shutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import timm

from intaglio.errors import InputError
from intaglio.inference.bundle import Bundle
from intaglio.training.run import TrainingRun

MODELS = {
    "locator": "finds documents of any type in a frame",
    "vocabulary": "the visual words that types are shortlisted by",
    "recapture": "tells copies by ridge histograms and spectral peaks",
    "deepqd": "tells copies by patches at the capture's own resolution",
    "overview": "looks for a screen or a printed sheet in the whole frame",
    "hologram": "embeds the portrait region so that states of a hologram lie apart",
    "mrz": "reads the machine-readable zone",
}


def train_bundle(run: TrainingRun, models: Sequence[str], credit: str) -> None:
    """Fill `run.out` with the named models, newly trained, and with the release's other ones."""
    trainers = {name: import_module(f"intaglio.training.{name}") for name in models}
    if not run.start:
        for trainer in trainers.values():
            if backbone := getattr(trainer, "ARGUMENTS", {}).get("backbone"):
                _download(backbone)
    shutil.copytree(run.release.bundle.path, run.out, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for name, trainer in trainers.items():
        trainer.train(run)
        record = Bundle(run.out).record(name)
        training: dict[str, Any] = record.training | {"seed": run.seed, "credit": [credit] if credit else []}
        if run.start:
            # The new weights still carry what the old ones saw.
            before = run.start.record(name).training
            for key in ("groups", "credit"):
                training[key] = sorted({*before.get(key, ()), *training.get(key, ())})
        record.model_copy(update={"training": training | {"fine_tuned": bool(run.start)}}).write(
            run.out, name
        )
    write_model_card(run.out)


def _download(backbone: str) -> None:
    """Ahead of all training, so that a run does not fail an hour in for want of weights."""
    try:
        timm.create_model(backbone, pretrained=True)
    except OSError as error:
        raise InputError(
            f"--scratch needs timm/{backbone} from Hugging Face, which could not be downloaded"
        ) from error


def write_model_card(folder: Path) -> None:
    records = {name: Bundle(folder).record(name) for name in MODELS}
    lines = [
        "# Model card",
        "",
        "An Intaglio bundle, for identity documents. Use it with the policies calibrated for it.",
        "`intaglio evaluate` measures it, leaving out the groups that it was trained on.",
        "",
        "| model | purpose | backbone | last training | groups of captures seen |",
        "|---|---|---|---|---|",
    ]
    for name, record in records.items():
        facts = {key: value for key, value in record.training.items() if key not in ("groups", "credit")}
        how = ", ".join(f"{key.replace('_', ' ')}: {value}" for key, value in facts.items())
        backbone, groups = record.arguments.get("backbone", "none"), len(record.training.get("groups", ()))
        lines.append(f"| `{name}` | {MODELS[name]} | {backbone} | {how} | {groups} |")
    credits = sorted({credit for record in records.values() for credit in record.training.get("credit", ())})
    lines += [
        "",
        "## Credit",
        "",
        "- Backbones start from timm's ImageNet weights; the overview's is Meta's DINOv2 (all Apache-2.0).",
        "- Simulated scenes use public-domain and CC0 photographs that come with scikit-image.",
        *(f"- {credit}" for credit in credits),
    ]
    (folder / "MODEL_CARD.md").write_text("\n".join(lines) + "\n")
