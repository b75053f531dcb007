"""The hologram check on simulated clips, beside the chromaticity baseline and the embedding alone.

`python -m benchmarks.hologram FOLDER` films what is missing from the folder, enrolls the designs in
FOLDER/home, and sends every clip through the whole pipeline. An interrupted run resumes.
"""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from sklearn.metrics import roc_auc_score

from benchmarks.papers._chromaticity import holographic_shares
from benchmarks.papers._thresholds import flagged
from intaglio.checks.hologram.embedding import portrait_regions
from intaglio.documents import enrollment
from intaglio.evaluation.labels import ClipLabel, LabelledCapture, write_labels
from intaglio.evaluation.rates import rate
from intaglio.evaluation.tables import bounded, counted
from intaglio.findings import Record, Submission
from intaglio.observation import STACK_FPS
from intaglio.releases import Release, Shelf
from intaglio.result import CaseResult
from intaglio.settings import Settings
from intaglio.simulator import artwork
from intaglio.simulator.clips import CLIP_LABELS, film, write_clip
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.hologram import hologram_of
from intaglio.steps import Job
from intaglio.training.hologram import SIDE, f_score
from intaglio.verification import examine
from service.cli.terminal import console, print_table, progress

TAKES: tuple[ClipLabel, ...] = ("genuine", "genuine", *CLIP_LABELS)
FIRST_SEED, HOLDERS_PER_DESIGN = 700_000, 2
SCENE, CROP, SECONDS = (1024, 576), (640, 0), 5
METHODS = ("chromaticity", "embedding alone", "full check")


class Trial(Record):
    capture: LabelledCapture
    result: CaseResult
    chromaticity: list[float] | None


def main(
    folder: Path,
    holders: Annotated[int, typer.Option(min=4, help="Each is in 3 genuine clips and 9 attacks.")] = 100,
    first_seed: Annotated[
        int, typer.Option(min=0, help="Seeds below 100,000 set the thresholds.")
    ] = FIRST_SEED,
) -> None:
    folder, seeds = folder.absolute(), range(first_seed, first_seed + holders)
    folder.mkdir(parents=True, exist_ok=True)
    settings = Settings(home=folder / "home")
    with progress() as report:
        captures: list[LabelledCapture] = []
        for done, seed in enumerate(seeds):
            report("Filming", done, holders)
            captures += _filmed(folder, seed)
        write_labels(folder / "captures.csv", captures)
        release = enrolled(folder, sorted({design_of(seed).seed for seed in seeds}), settings)
        trials = []
        for done, capture in enumerate(captures):
            report("Examining", done, len(captures))
            trials.append(examined(capture, release, settings))
    _print(trials)


def design_of(holder_seed: int) -> Design:
    return Design(holder_seed // HOLDERS_PER_DESIGN)


def _filmed(folder: Path, seed: int) -> Iterator[LabelledCapture]:
    design = design_of(seed)
    for take, label in enumerate(TAKES):
        # Without a pose, an animation cannot be told from a hologram.
        cropped = (seed + take) % 2 == 0 and label != "hologram_animated"
        path = filmed_clip(folder / f"{seed}-{take}-{label}.mp4", design, seed, label, take, cropped)
        yield LabelledCapture(
            path=path, label=label, document_type=design.name, group=str(seed), cropped=cropped
        )


def filmed_clip(path: Path, design: Design, holder: int, label: ClipLabel, take: int, cropped: bool) -> Path:
    if not path.exists():
        rng = np.random.default_rng([holder, take])
        size, quality = CROP if cropped else SCENE, int(rng.integers(18, 26))
        frames = film(
            design, Holder.from_seed(holder), label, rng, cropped=cropped, size=size, seconds=SECONDS
        )
        write_clip(partial := path.with_suffix(".partial.mp4"), frames, STACK_FPS, quality)
        partial.replace(path)
    return path


def enrolled(folder: Path, seeds: list[int], settings: Settings) -> Release:
    """As an operator would: a specimen and a genuine clip of another holder, and the mask."""
    shelf = Shelf(settings.home)
    base, sides = shelf.default(), []
    for design in map(Design, seeds):
        specimen, mask, clip = (folder / f"{design.name}{end}" for end in (".png", "-mask.png", ".mp4"))
        cv2.imwrite(specimen, artwork.draw(design, Holder.from_seed(design.seed))[..., ::-1])
        cv2.imwrite(mask, hologram_of(design).mask)
        genuine = (filmed_clip(clip, design, design.seed, "genuine", 0, cropped=True),)
        wanted = enrollment.Enrollment(
            design.name, (specimen,), enrollment.Description(), mask, genuine, True
        )
        sides.append(enrollment.prepare(wanted, shelf, base, settings))
    shelf.activate(release := enrollment.enroll(shelf, base, sides))
    return release


def examined(capture: LabelledCapture, release: Release, settings: Settings) -> Trial:
    kept = settings.home / "trials" / release.id / f"{capture.path.stem}.json"
    if kept.exists():
        return Trial.model_validate_json(kept.read_bytes())
    submission = Submission(id=capture.path.stem, submitted_on=date(2030, 1, 1), cropped=capture.cropped)
    examination = examine(Job(submission, release, settings, (capture.path,)))
    seen, chromaticity = examination.job.observations[0], None
    if seen.stack and (facts := seen.facts.type):
        mask = release.catalog.template(facts.name, facts.side).hologram_mask
        regions = portrait_regions(seen.stack.frames, mask, facts.portrait, SIDE)
        chromaticity = holographic_shares(regions)[-1].tolist()
    trial = Trial(capture=capture, result=examination.result, chromaticity=chromaticity)
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.write_text(trial.model_dump_json())
    return trial


def _print(trials: list[Trial]) -> None:
    labels, groups, cropped = (
        np.array([getattr(trial.capture, name) for trial in trials]) for name in ("label", "group", "cropped")
    )
    checks, genuine = [trial.result.checks["hologram"] for trial in trials], labels == "genuine"
    outcomes = np.array([check.outcome for check in checks])
    width = max(len(trial.chromaticity or ()) for trial in trials)
    chromaticity = np.array([trial.chromaticity or [0] * width for trial in trials])
    embedding = np.array([check.details.get("embedding_distance", 0) for check in checks], float)
    # Each half of the designs is judged by the threshold that is best on the other half.
    half = groups.astype(int) // HOLDERS_PER_DESIGN % 2 == 0
    passes = [
        ~np.where(half, flagged(scores, genuine, ~half), flagged(scores, genuine, half))
        for scores in (chromaticity, embedding)
    ] + [outcomes == "pass"]

    def share(happened: np.ndarray, among: np.ndarray) -> str:
        figure = rate(list(zip(happened[among].tolist(), groups[among].tolist(), strict=True)))
        return f"{counted(figure)} {bounded(figure)}" if figure else "-"

    def count(happened: np.ndarray, among: np.ndarray) -> str:
        return f"{happened[among].sum()}/{among.sum()}"

    console.print(
        f"{len(trials)} clips of {len(set(groups))} holders. Clips that pass; percent with 95% bounds."
    )
    rows = [
        [
            label,
            *(count(passed, labels == label) for passed in passes[:2]),
            share(passes[2], labels == label),
            count(passes[2], (labels == label) & cropped),
            count(outcomes == "fail", labels == label),
        ]
        for label in CLIP_LABELS
    ]
    rows.append(["errors", *(f"{(passed != genuine).sum()}" for passed in passes)])
    rows.append(["F-score", *(f"{100 * f_score(~passed, genuine):.1f}" for passed in passes)])
    areas = (max(roc_auc_score(genuine, one) for one in scores) for scores in (chromaticity.T, [embedding]))
    rows.append(["area under ROC", *(f"{area:.2f}" for area in areas)])
    print_table(["label", *METHODS, "when cropped", "fail outright"], rows)
    accepted = np.array([trial.result.verdict == "accept" for trial in trials])
    console.print(f"genuine clips that fail the check: {share(outcomes == 'fail', genuine)}")
    console.print(f"genuine clips accepted: {share(accepted, genuine)}")
    console.print(f"attacks accepted: {share(accepted, ~genuine)}")


if __name__ == "__main__":
    typer.run(main)
