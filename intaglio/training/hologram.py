"""Weakly supervised triplets, after Pouliquen et al. (ICDAR 2024): a clip's label is all it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from intaglio.arrays import Array, Image
from intaglio.checks.hologram.embedding import cumulative_distances, portrait_regions
from intaglio.documents.geometry import rectify
from intaglio.documents.observing import observe
from intaglio.evaluation import splits
from intaglio.evaluation.labels import ClipLabel, LabelledCapture
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.networks.hologram import build
from intaglio.observation import STACK_FPS, STACK_WIDTH
from intaglio.releases import Release
from intaglio.settings import Settings
from intaglio.simulator.camera import compressed
from intaglio.simulator.clips import film, overlaid
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.hologram import hologram_of
from intaglio.training.export import export
from intaglio.training.loop import fit, starting_module, tensor
from intaglio.training.run import TrainingRun

NAME = "hologram"
ARGUMENTS = {"backbone": "mobilenetv3_small_050.lamb_in1k"}
# The paper takes 224. The region is 164 pixels wide in the stack, and this costs a third.
SIDE = 128
MARGIN = 1.0
STEPS, TRIPLETS, LEARNING_RATE = 1050, 12, 1e-3
SIMULATED_HOLDERS = 150
# Designs and holders from here on are kept for training; the samples and benchmarks use lower seeds.
FIRST_SEED = 1_500_000_000
STATIC_ATTACKS: tuple[ClipLabel, ...] = (
    "hologram_none",
    "hologram_static",
    "hologram_photocopy",
    "hologram_flashing",
)
"""A triplet from an attack assumes that the page never changes, which leaves the other attacks out."""


@dataclass(frozen=True)
class Example:
    regions: Array
    """(n, side, side, 3): the portrait region at 5 frames a second."""
    genuine: bool
    holder: str


def train(
    run: TrainingRun, backbone: str = ARGUMENTS["backbone"], side: int = SIDE, originals_only: bool = False
) -> None:
    labels = ("genuine", *STATIC_ATTACKS)
    own = [c for c in run.captures if c.label in labels and splits.split_of(c.group) == "train"]
    rng = np.random.default_rng(run.seed)
    real = [example for capture in own for example in examples_of(capture, run.release, side, rng)]
    examples = [*real, *_simulated(run, side)]
    folds = splits.folds([example.holder for example in examples], 5, run.seed)
    training = [example for example, fold in zip(examples, folds, strict=True) if fold]
    validation = [example for example, fold in zip(examples, folds, strict=True) if not fold]

    module, arguments = starting_module(run, NAME, build, {"backbone": backbone})
    fit_embedding(run, module, training, validation, originals_only)
    scores = np.array([cumulative_distances(embed(module, example))[-1] for example in validation])
    genuine = np.array([example.genuine for example in validation])
    record = {
        "groups": splits.fingerprints(example.holder for example in real),
        "clips": {"own": len(real), "simulated": len(examples) - len(real)},
        "originals_only": originals_only,
        "seed": run.seed,
        "threshold": best_threshold(scores, genuine),
    }
    export(module, run.out, NAME, ModelRecord(arguments=arguments, training=record), examples[0].regions[:4])


def examples_of(
    capture: LabelledCapture, release: Release, side: int, rng: np.random.Generator | None = None
) -> Iterator[Example]:
    """Nothing for a photo. With `rng`, a clip without a hologram comes again with one rendered onto it."""
    for observation in observe(capture.path, 0, capture.cropped, release, Settings()):
        if observation.stack and len(frames := observation.stack.frames) > 1:
            facts = observation.facts.type
            mask = release.catalog.template(facts.name, facts.side).hologram_mask if facts else None
            portrait = facts.portrait if facts else None
            yield Example(
                portrait_regions(frames, mask, portrait, side), capture.label == "genuine", capture.group
            )
            if rng and capture.label == "hologram_none":
                design = Design(FIRST_SEED + int(rng.integers(10_000)))
                lit, mask = overlaid(frames, design, rng), hologram_of(design).mask
                yield Example(portrait_regions(lit, mask, portrait, side), True, capture.group)


def fit_embedding(
    run: TrainingRun,
    module: torch.nn.Module,
    training: Sequence[Example],
    validation: Sequence[Example],
    originals_only: bool = False,
) -> None:
    if originals_only:
        training, validation = ([e for e in part if e.genuine] for part in (training, validation))

    def loss(examples: Sequence[Example], rng: np.random.Generator, count: int) -> torch.Tensor:
        batch = np.stack([augmented(triplet(examples, rng), rng) for _ in range(count)], axis=1)
        anchors, positives, negatives = module(tensor(np.concatenate(batch))).chunk(3)
        return torch.nn.functional.triplet_margin_loss(anchors, positives, negatives, margin=MARGIN)

    fit(
        run,
        NAME,
        module,
        lambda rng: loss(training, rng, TRIPLETS),
        steps=max(2, round(STEPS * run.effort)),
        learning_rate=LEARNING_RATE,
        validation_loss=lambda: float(loss(validation, np.random.default_rng(run.seed), 4 * len(validation))),
    )


def triplet(examples: Sequence[Example], rng: np.random.Generator) -> tuple[Image, Image, Image]:
    """Anchor, positive and negative, all of one holder."""
    while True:
        clip = examples[int(rng.integers(len(examples)))]
        if clip.genuine:
            moment = rng.integers(len(clip.regions) - 1)
            return clip.regions[moment], clip.regions[moment], clip.regions[moment + 1]
        if others := [other for other in examples if other.holder == clip.holder and other is not clip]:
            anchor, positive = clip.regions[rng.integers(len(clip.regions), size=2)]
            other = others[rng.integers(len(others))]
            return anchor, positive, other.regions[rng.integers(len(other.regions))]


def augmented(images: Sequence[Image], rng: np.random.Generator) -> Array:
    """The paper's augmentations, with its sizes scaled from 224 pixels. All images turn alike."""
    if rng.random() < 0.5:
        turn = (np.rot90, np.fliplr, np.flipud)[rng.integers(3)]
        images = [turn(image) for image in images]
    return np.stack([_jittered(image, rng) for image in images])


def _jittered(image: Image, rng: np.random.Generator) -> Image:
    side = len(image)
    span = round(side * 0.8**0.5)
    top, left = rng.integers(side - span + 1, size=2)
    image = cv2.resize(np.ascontiguousarray(image[top : top + span, left : left + span]), (side, side))
    if rng.random() < 0.4:
        kernel = int(rng.uniform(3, 11) * side / 224) | 1
        image = cv2.GaussianBlur(image, (kernel, kernel), rng.uniform(2, 10) * side / 224)
    if rng.random() < 0.4:
        brightness, contrast, saturation = rng.uniform((0.7, 0.9, 0.95), (1.3, 1.1, 1.05))
        mixing = contrast * (saturation * np.eye(3) + (1 - saturation) / 3)
        image = cv2.transform(image, brightness * np.c_[mixing, np.full(3, (1 - contrast) * image.mean())])
    return image


def embed(module: torch.nn.Module, example: Example) -> Array:
    with torch.no_grad():
        return module(tensor(example.regions)).cpu().numpy()


def f_score(flagged: Array, genuine: Array) -> float:
    """Attacks are the positive class, as in the paper."""
    return float(2 * (flagged & ~genuine).sum() / max(flagged.sum() + (~genuine).sum(), 1))


def best_threshold(scores: Array, genuine: Array) -> float:
    """The score below which calling a clip an attack gives the best F-score."""
    ordered = np.unique(scores)
    between = (ordered + np.append(ordered[1:], ordered[-1] + 1e-6)) / 2
    return float(max(between, key=lambda threshold: f_score(scores < threshold, genuine)))


def _simulated(run: TrainingRun, side: int) -> Iterator[Example]:
    """A genuine clip and an attack for each holder, who has a design of their own."""
    count = max(5, round(SIMULATED_HOLDERS * run.effort))
    for position in range(count):
        seed = FIRST_SEED + 10_000 * run.seed + position
        design, holder, rng = Design(seed), Holder.from_seed(seed), np.random.default_rng(seed)
        size = (STACK_WIDTH, round(STACK_WIDTH / design.aspect))
        for label in ("genuine", STATIC_ATTACKS[position % len(STATIC_ATTACKS)]):
            clip = film(design, holder, label, rng, cropped=True, size=size, seconds=4, fps=STACK_FPS)
            frames = np.stack([rectify(frame.image, frame.quad, *size) for frame in clip])
            regions = portrait_regions(frames, hologram_of(design).mask, design.portrait, side)
            quality = int(rng.integers(60, 95))
            regions = np.stack([compressed(picture, quality) for picture in regions])
            yield Example(regions, label == "genuine", f"simulated {seed}")
        run.progress("simulating clips", position + 1, count)
