"""Stills of bona fide documents and of copies, for the two models that tell them apart."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.checks.recapture.check import features
from intaglio.documents import geometry
from intaglio.documents.finding import find_documents
from intaglio.documents.sighting import Sighting
from intaglio.documents.stills import make_still
from intaglio.evaluation.labels import LabelledCapture, PhotoLabel
from intaglio.observation import PATCH_SIZE
from intaglio.simulator.backgrounds import photograph_crop
from intaglio.simulator.camera import compressed, filmed
from intaglio.simulator.clips import film
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.noise import log_uniform
from intaglio.simulator.photos import photograph
from intaglio.simulator.pose import Pose
from intaglio.training.material import FIRST_TRAINING_SEED, Artworks, photos
from intaglio.training.run import TrainingRun

CLASSES: dict[str, int] = {"genuine": 0, "screen": 1, "print_gray": 2, "print_color": 2, "scan": 3}
SETS = 400
"""Each is one picture captured as every label in `_SET`."""
_SET: tuple[PhotoLabel, ...] = ("genuine", "genuine", "screen", "screen", "print_color", "scan")
_FRAME = (704, 528)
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


def usable(run: TrainingRun) -> list[LabelledCapture]:
    return [capture for capture in run.captures if capture.label in CLASSES]


def examples(run: TrainingRun) -> Examples:
    run = replace(run, captures=usable(run))
    key = hashlib.sha256(repr((run.captures, run.seed, run.effort)).encode()).hexdigest()[:16]
    cache = run.work / f"copies-{key}.npz"
    if not cache.exists():
        rng = np.random.default_rng(run.seed)
        real_pictures: list[Image] = []
        rows, patches = [], []
        for real, source in (
            (True, _captured(run, real_pictures, rng)),
            (False, _simulated(run, real_pictures, rng)),
        ):
            for label, family, image, quad in source:
                width, height = geometry.side_lengths(quad)
                still = make_still(image, Sighting(quad, width / height))
                if len(still.patches):
                    rows.append((CLASSES[label], family, real, features(still)))
                    patches.append(still.patches)
        run.work.mkdir(parents=True, exist_ok=True)
        owners = np.repeat(np.arange(len(rows)), [len(own) for own in patches])
        with cache.with_suffix(".partial").open("wb") as file:
            np.savez(file, *map(np.array, zip(*rows, strict=True)), np.concatenate(patches), owners)
        cache.with_suffix(".partial").replace(cache)
    with np.load(cache) as stored:
        return Examples(*stored.values())


Row = tuple[str, int, Image, Quad]


def _captured(run: TrainingRun, pictures: list[Image], rng: np.random.Generator) -> Iterator[Row]:
    """The operator's stills, as they are and as a messenger would pass them on."""
    types = sorted({capture.document_type or "" for capture in run.captures})
    for capture, image in photos(run, "reading captures"):
        if capture.quad is not None:
            quad = np.array(capture.quad, np.float32)
        elif sightings := find_documents(image, run.release, capture.cropped):
            quad = sightings[0].quad
        else:
            continue
        family = _SURROUNDINGS - 1 - types.index(capture.document_type or "")
        yield capture.label, family, image, quad
        width, height = geometry.side_lengths(quad)
        if width > 6 * PATCH_SIZE:
            yield capture.label, family, *_passed_on(image, quad, log_uniform(rng, 1, width / 450), rng)
            if capture.label == "genuine":
                # Bona fide documents are scarce, and the grid of patches covers little of a large one.
                for margin in (-0.06, -0.12, -0.18, -0.24):
                    yield "genuine", family, image, geometry.expand(quad, margin)
                pictures.append(geometry.rectify(image, quad, round(width), round(height)))
        if not capture.cropped and capture.label not in ("screen", "scan"):
            # The desk around any document, even a copy, is real: it keeps the camera from becoming a cue.
            for side in (-1.15, 1.15):
                beside = geometry.project(
                    np.add(geometry.UNIT_SQUARE, (0, side)), geometry.homography(geometry.UNIT_SQUARE, quad)
                )
                if geometry.is_plausible(beside):
                    yield "genuine", _SURROUNDINGS, image, beside


def _simulated(run: TrainingRun, real_pictures: list[Image], rng: np.random.Generator) -> Iterator[Row]:
    count = max(3, round(SETS * run.effort))
    artworks = Artworks(run, max(2, count // 4), 1200)
    for family in range(count):
        source = rng.random()
        if source < 0.15:
            picture = photograph_crop(rng, (750, 500))
        elif source < 0.35 and real_pictures:
            picture = real_pictures[rng.integers(len(real_pictures))]
        else:
            picture = artworks.pick(rng)
        for label in _SET:
            label = "print_gray" if label == "print_color" and rng.random() < 0.3 else label
            yield label, family, *_shot(picture, label, rng)
        if family % 2:
            yield "genuine", family, *_clip_frame(FIRST_TRAINING_SEED + run.seed * count + family, rng)
        run.progress("simulating copies", family + 1, count)


def _shot(picture: Image, label: PhotoLabel, rng: np.random.Generator) -> tuple[Image, Quad]:
    """A window on the document, which is often larger than the window, as in a full-size photo."""
    shrunk = log_uniform(rng, 1.1, 1.8) if rng.random() < 0.3 else 1
    size = (2 * round(_FRAME[0] * shrunk / 2), 2 * round(_FRAME[1] * shrunk / 2))
    if label == "scan" and rng.random() < 0.3:
        image = geometry.shrink(picture, int(rng.integers(600, 1300)))
        return compressed(image, int(rng.integers(60, 99))), geometry.frame_quad(image)
    pose = Pose.random(rng)
    pose = replace(
        pose,
        roll=rng.normal(0, 5) + 90 * (rng.random() < 0.15),
        fill=rng.choice([pose.fill, log_uniform(rng, 0.9, 2.2)]),
    )
    shot = photograph(picture, label, rng, size, pose=pose, harsh=rng.random() < 0.25)
    quad = np.clip(shot.quad, 0, size).astype(np.float32)
    image = shot.image
    if label != "scan" and rng.random() < 0.45:
        # Capture SDKs save a video frame as a JPEG.
        image = filmed(image, int(rng.integers(20, 34)))
    if rng.random() < 0.8:
        image = compressed(image, shot.quality)
    return _passed_on(image, quad, shrunk, rng) if shrunk > 1 or rng.random() < 0.15 else (image, quad)


def _clip_frame(seed: int, rng: np.random.Generator) -> tuple[Image, Quad]:
    """A hologram's rainbow and a laminate's glare are no signs of a screen."""
    frames = film(
        Design(seed),
        Holder.from_seed(seed),
        "genuine",
        rng,
        seconds=0.2,
        cropped=rng.random() < 0.3,
        size=(1024, 576),
    )
    frame = next(frames)
    return filmed(frame.image, int(rng.integers(18, 30))), frame.quad


def _passed_on(image: Image, quad: Quad, factor: float, rng: np.random.Generator) -> tuple[Image, Quad]:
    smaller = cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    return compressed(smaller, int(rng.integers(45, 90))), quad / np.float32(factor)
