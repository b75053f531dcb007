"""The protocol of "Weakly Supervised Training for Hologram Verification in Identity Documents"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from captum.attr import IntegratedGradients

from benchmarks.papers._chromaticity import holographic_shares
from benchmarks.papers._thresholds import cumulative, flagged, whole_video
from intaglio.arrays import Array, Image
from intaglio.checks.hologram.embedding import cumulative_distances
from intaglio.errors import InputError
from intaglio.evaluation import splits
from intaglio.evaluation.labels import LabelledCapture, read_labels
from intaglio.inference.networks.hologram import build
from intaglio.releases import Shelf
from intaglio.settings import Settings
from intaglio.training import hologram
from intaglio.training.hologram import Example, embed, f_score
from intaglio.training.loop import starting_module, tensor
from intaglio.training.run import TrainingRun
from service.cli.terminal import console, print_table, progress

FOLDS = 5
VANILLA = ("genuine", "hologram_none", "hologram_static", "hologram_photocopy")
TEST_SETS = ("vanilla, F-score", "portrait replaced, recall", "other documents, recall")


def main(
    data: Path,
    others: Annotated[Path | None, typer.Option(help="Clips without holograms, such as MIDV-2020's.")] = None,
    backbone: Annotated[str, typer.Option(help="Any timm model.")] = hologram.ARGUMENTS["backbone"],
    side: Annotated[int, typer.Option(min=32, help="The paper's is 224.")] = hologram.SIDE,
    originals_only: Annotated[bool, typer.Option(help="Train without attacks.")] = False,
    effort: Annotated[float, typer.Option(min=0, help="Scales the training steps.")] = 1.0,
    attributions: Annotated[Path | None, typer.Option(help="A PNG for integrated gradients.")] = None,
) -> None:
    """Five folds by holder: the chromaticity baseline, ImageNet's features and the trained embedding."""
    release = Shelf(Settings().home).active()
    captures = [c for c in read_labels(data) if c.label in (*VANILLA, "portrait_replaced")]
    listed = [(c, "replaced" if c.label == "portrait_replaced" else "vanilla") for c in captures]
    listed += [(capture, "other") for capture in (read_labels(others) if others else [])]
    results: dict[tuple[str, str], list[list[float]]] = defaultdict(list)

    with progress() as report, TemporaryDirectory() as work:
        rows: list[tuple[Example, LabelledCapture, str]] = []
        for done, (capture, part) in enumerate(listed):
            report("Reading", done, len(listed))
            rows += [(example, capture, part) for example in hologram.examples_of(capture, release, side)]
        examples, parts = [row[0] for row in rows], np.array([row[2] for row in rows])
        genuine = np.array([example.genuine for example in examples]) & (parts == "vanilla")
        if not genuine.any() or genuine[parts == "vanilla"].all():
            raise InputError(f"{data} needs genuine clips, and clips with no hologram or a static one")
        folds = np.full(len(rows), -1)
        folds[parts != "other"] = folds_by_holder([row[1] for row in rows if row[2] != "other"])

        run = TrainingRun((), release, Path(work), Path(work), effort=effort, progress=report)
        untrained = starting_module(run, hologram.NAME, build, {"backbone": backbone})[0].eval()
        baseline = [holographic_shares(example.regions) for example in examples]
        generic = [cumulative_distances(embed(untrained, example)) for example in examples]
        for fold in range(FOLDS):
            known = (parts == "vanilla") & (folds != fold)
            validating = known.copy()
            validating[known] = np.equal(
                splits.folds([e.holder for e in _of(examples, known)], FOLDS, fold), 0
            )
            seeded = replace(run, seed=fold)
            module, _ = starting_module(seeded, hologram.NAME, build, {"backbone": backbone})
            training, validation = _of(examples, known & ~validating), _of(examples, validating)
            hologram.fit_embedding(seeded, module, training, validation, originals_only)
            trained = [cumulative_distances(embed(module, example)) for example in examples]
            for method, running, fitting in (
                ("chromaticity baseline", baseline, known),
                ("ImageNet features", generic, validating),
                ("trained embedding", trained, validating),
            ):
                for decision, summary in (("whole video", whole_video), ("cumulative", cumulative)):
                    called = flagged(summary(running), genuine, fitting)
                    results[method, decision].append(_figures(called, genuine, parts, folds == fold))

    if attributions:
        shown = [example.regions for example in _of(examples, genuine & (folds == FOLDS - 1))[:6]]
        picture = np.hstack([attribution_maps(regions, untrained, module) for regions in shown])
        attributions.write_bytes(cv2.imencode(".png", picture[..., ::-1])[1].tobytes())
    holders = len({example.holder for example in _of(examples, parts != "other")})
    console.print(f"{len(examples)} clips, {holders} holders; percent, mean and deviation of {FOLDS} folds")
    print_table(
        ["method", "decision", *TEST_SETS],
        [[*names, *map(_spread, np.transpose(figures))] for names, figures in results.items()],
    )


def folds_by_holder(captures: Sequence[LabelledCapture]) -> list[int]:
    """Each type's holders are dealt out in turn, so that every fold sees the same types."""
    types = {capture.group: capture.document_type or "" for capture in captures}
    if len(types) < 2 * FOLDS:
        raise InputError(f"the protocol needs clips of {2 * FOLDS} holders, and there are {len(types)}")
    order = sorted(types, key=lambda group: (types[group], splits.fingerprint(group)))
    fold = {group: position % FOLDS for position, group in enumerate(order)}
    return [fold[capture.group] for capture in captures]


def attribution_maps(regions: Array, *modules: torch.nn.Module) -> Image:
    """A clip's most unusual frame, and under it the pixels that move each network's embedding."""
    usual = np.median(regions, axis=0)
    frame = regions[np.ptp(regions - usual, axis=3).mean(axis=(1, 2)).argmax()]
    maps = [frame]
    for module in modules:
        # From black, as in the paper, along the direction of the frame's own embedding.
        pixels = tensor(frame[None]).float()
        direction = torch.nn.functional.normalize(module(pixels).detach())[0]
        gradients = IntegratedGradients(lambda batch, net=module, along=direction: net(batch) @ along)
        weight = gradients.attribute(pixels, n_steps=32)[0].abs().sum(dim=2).cpu().numpy()
        levels = cv2.convertScaleAbs(weight, alpha=255 / np.quantile(weight, 0.995))
        maps.append(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1])
    return np.vstack(maps)


def _of(examples: Sequence[Example], chosen: Array) -> list[Example]:
    return [example for example, keep in zip(examples, chosen, strict=True) if keep]


def _figures(called: Array, genuine: Array, parts: Array, held_out: Array) -> list[float]:
    vanilla = held_out & (parts == "vanilla")
    attacks = (called[held_out & (parts == "replaced")], called[parts == "other"])
    return [f_score(called[vanilla], genuine[vanilla]), *(c.mean() if len(c) else np.nan for c in attacks)]


def _spread(figures: Array) -> str:
    figures = figures[~np.isnan(figures)]
    return f"{100 * figures.mean():.0f} ± {100 * figures.std():.0f}" if len(figures) else "-"
