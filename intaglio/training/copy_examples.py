"""Stills of bona fide documents and of copies, for the two models that tell them apart."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.checks.recapture.check import features
from intaglio.documents import geometry
from intaglio.documents.finding import find_documents
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import make_still
from intaglio.evaluation.labels import LabelledCapture, PhotoLabel
from intaglio.observation import PATCH_SIZE
from intaglio.simulator.noise import log_uniform
from intaglio.simulator.textures import woven
from intaglio.training.copy_shots import WINDOW, clip_frames, close_shot, document_shot, passed_on
from intaglio.training.material import FIRST_TRAINING_SEED, Artworks, Photographs, photos
from intaglio.training.parallel import in_parallel
from intaglio.training.run import TrainingRun

CLASSES: dict[str, int] = {"genuine": 0, "screen": 1, "print_gray": 2, "print_color": 2, "scan": 3}
SETS = 400
"""Each is one picture, captured bona fide and as the copies."""
_SET: tuple[PhotoLabel, ...] = ("genuine", "genuine", "screen", "screen", "print_color")
_MOST_DESIGNS = 150
_PATCHES_KEPT = 12
# Simulated families count up from 0, and the real types down from this one.
_SURROUNDINGS = -1


@dataclass(frozen=True)
class Examples:
    """One row a still."""

    classes: Array
    families: Array
    """Stills of one picture, or of one document type, share a number."""
    real: Array
    features: Array
    patches: Array
    owners: Array
    """For each patch, its still."""


class _Row(NamedTuple):
    label: int
    family: int
    features: Array
    patches: Array


def usable(run: TrainingRun) -> list[LabelledCapture]:
    return [capture for capture in run.captures if capture.label in CLASSES]


def examples(run: TrainingRun) -> Examples:
    run = replace(run, captures=usable(run))
    key = hashlib.sha256(repr((run.captures, run.seed, run.effort)).encode()).hexdigest()[:16]
    cache = run.work / f"copies-{key}.npz"
    if not cache.exists():
        rows = [*chain.from_iterable(in_parallel(_captured_rows, _captured(run)))]
        rows += chain.from_iterable(in_parallel(_simulated_rows, _simulated(run)))
        classes, families, measured, patches = zip(*rows, strict=True)
        owners = np.repeat(np.arange(len(rows)), [len(own) for own in patches])
        run.work.mkdir(parents=True, exist_ok=True)
        with cache.with_suffix(".partial").open("wb") as file:
            np.savez(file, classes, families, np.less(families, 0), measured, np.concatenate(patches), owners)
        cache.with_suffix(".partial").replace(cache)
    with np.load(cache) as stored:
        return Examples(*stored.values())


def _rows(label: str, family: int, shots: list[tuple[Image, Quad]], rng: np.random.Generator) -> list[_Row]:
    stills = [
        make_still(image, Sighting(quad, np.divide(*geometry.side_lengths(quad)))) for image, quad in shots
    ]
    return [
        _Row(CLASSES[label], family, features(still), rng.permutation(still.patches)[:_PATCHES_KEPT])
        for still in stills
        if len(still.patches)
    ]


def _captured(run: TrainingRun) -> Iterator[tuple[LabelledCapture, int, Image, Quad, np.random.Generator]]:
    types = sorted({capture.document_type or "" for capture in run.captures})
    for number, (capture, image) in enumerate(photos(run, "reading captures")):
        if capture.quad is not None:
            quad = np.array(capture.quad, np.float32)
        elif sightings := find_documents(image, run.release, capture.cropped):
            quad = sightings[0].quad
        else:
            continue
        family = _SURROUNDINGS - 1 - types.index(capture.document_type or "")
        yield capture, family, image, quad, np.random.default_rng([run.seed, number, 0])


def _captured_rows(
    capture: LabelledCapture, family: int, image: Image, quad: Quad, rng: np.random.Generator
) -> list[_Row]:
    """The operator's still, as it is and as a messenger would pass it on."""
    shots, desks = [(image, quad)], []
    if (width := geometry.side_lengths(quad)[0]) > 6 * PATCH_SIZE:
        shots.append(passed_on(image, quad, log_uniform(rng, 1, width / 450), rng))
        if capture.label == "genuine":
            # Bona fide documents are scarce, and the grid of patches covers little of a large one.
            shots += [(image, geometry.expand(quad, margin)) for margin in (-0.06, -0.12, -0.18, -0.24)]
    if not capture.cropped and capture.label not in ("screen", "scan"):
        # The desk around any document, even a copy, is real: it keeps the camera from becoming a cue.
        to_image = geometry.homography(geometry.UNIT_SQUARE, quad)
        beside = [
            geometry.project(np.add(geometry.UNIT_SQUARE, (0, side)), to_image) for side in (-1.15, 1.15)
        ]
        desks = [(image, desk) for desk in beside if geometry.is_plausible(desk)]
    return _rows(capture.label, family, shots, rng) + _rows("genuine", _SURROUNDINGS, desks, rng)


def _simulated(run: TrainingRun) -> Iterator[tuple[int, Image, bool, int]]:
    count, rng = max(4, round(SETS * run.effort)), np.random.default_rng(run.seed)
    artworks = Artworks(run, min(max(2, count // 8), _MOST_DESIGNS), 1400)
    photographs = Photographs(run, [capture for capture in run.captures if capture.label == "genuine"], 2400)
    for family in range(count):
        is_document = family % 2 == 0
        picture = artworks.pick(rng) if is_document else photographs.pick(rng, WINDOW[0] / WINDOW[1], 500)
        yield family, picture, is_document, FIRST_TRAINING_SEED + run.seed * count + family
        run.progress("simulating copies", family + 1, count)


def _simulated_rows(family: int, picture: Image, is_document: bool, seed: int) -> list[_Row]:
    rng = np.random.default_rng(seed)
    if not is_document and rng.random() < 0.35:
        picture = woven(geometry.shrink(picture, 1000), rng)
    shoot, rows = document_shot if is_document else close_shot, []
    for label in (*_SET, "scan") if is_document else _SET:
        gray = is_document and label == "print_color" and rng.random() < 0.3
        rows += _rows(label, family, [shoot(picture, "print_gray" if gray else label, rng)], rng)
    for label, image, quad in clip_frames(seed, rng) if is_document else ():
        rows += _rows(label, family, [(image, quad)], rng)
    return rows
