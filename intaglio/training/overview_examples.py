"""Whole frames of a scene, and of its picture on a screen or on paper, as the overview network sees them."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks.deepqd import OVERVIEW_SIZE, overview_of
from intaglio.documents import geometry
from intaglio.simulator import sheets
from intaglio.simulator.camera import Camera, compressed, toned
from intaglio.simulator.noise import log_uniform
from intaglio.training.material import Artworks, Photographs
from intaglio.training.overview_scenes import dulled, filling, held_up, look_alike, lying, on_screen, place
from intaglio.training.parallel import in_parallel
from intaglio.training.run import TrainingRun

SETS = 1200
"""Each is a document and a photograph, seen directly and as copies."""
SHOWN = frozenset({"genuine", "print_gray", "print_color"})
"""The captures that lend their pictures. Even a copy lies in a real room."""
_CLASSES = (0, 0, 0, 0, 1, 1, 1, 2, 2)
# Of a document's copy, the device or the sheet always shows. Tone alone would accuse real documents, whose
# inks and holograms are as vivid as any screen.
_MOST_FILL = 1.05
_SIZES = ((336, 448), (448, 336), (270, 480), (480, 270))


def examples(run: TrainingRun) -> tuple[Array, Array]:
    """The frames, and their classes: 0 is a scene, 1 a screen and 2 a print."""
    count = max(2, round(SETS * run.effort))
    frames = np.empty((count, len(_CLASSES), OVERVIEW_SIZE, OVERVIEW_SIZE, 3), np.uint8)
    for row, made in enumerate(in_parallel(_set, _material(run, count))):
        frames[row] = made
    return frames.reshape(-1, *frames.shape[2:]), np.tile(_CLASSES, count)


def _material(
    run: TrainingRun, count: int
) -> Iterator[tuple[Image, Image | None, list[Image], np.random.Generator]]:
    rng, artworks = np.random.default_rng(run.seed), Artworks(run, min(2 + count // 30, 100), 480)
    shown = [capture for capture in run.captures if capture.label in SHOWN]
    # Bona fide documents get a pool of their own, as there are often far more captures of copies.
    pools = [
        Photographs(run, [each for each in shown if each.document_type and each.label in labels], 900)
        for labels in ({"genuine"}, SHOWN - {"genuine"})
    ]
    photographs = Photographs(run, [capture for capture in shown if not capture.document_type], 900)
    for done in range(count):
        size = _SIZES[rng.integers(len(_SIZES))]
        # A copy that fills the frame is told by how photographs really look, so two keep their colors.
        parts = [photographs.part(rng, size[0] / size[1], least) for least in (350, 150)]
        parts += [photographs.pick(rng, size[0] / size[1], least) for least in (200, 200, 100)]
        captured, documents = None, pools[rng.integers(len(pools))]
        if documents and rng.random() < 0.5:
            captured = geometry.resize(documents.pick(rng, size[0] / size[1], 400), *size)
        yield artworks.pick(rng), captured, [geometry.resize(part, *size) for part in parts], rng.spawn(1)[0]
        run.progress("simulating screens", done + 1, count)


def _set(artwork: Image, captured: Image | None, photographs: list[Image], rng: np.random.Generator) -> Array:
    subject, closer, desk, room, other = photographs
    desk, room = place(desk, rng), place(room, rng)
    document = lying(artwork, desk, rng) if captured is None else captured
    size = (room.shape[1], room.shape[0])
    closer = dulled(closer, rng) if rng.random() < 0.5 else closer
    pictures = (subject, subject, closer)
    on_paper, most_fill = (document, _MOST_FILL) if rng.random() < 0.5 else (subject, 1.2)
    frames = [
        document,
        subject,
        closer,
        look_alike(other, room, artwork, rng),
        on_screen(*held_up(artwork if rng.random() < 0.3 else document, size, _MOST_FILL, rng), room, rng),
        on_screen(*held_up(subject, size, 1.3, rng), desk, rng),
        on_screen(*filling(pictures[rng.integers(3)], rng), desk, rng),
        sheets.printed(*held_up(on_paper, size, most_fill, rng), room, rng),
        sheets.printed(*filling(pictures[rng.integers(3)], rng), room, rng),
    ]
    return np.stack([_recorded(frame, rng) for frame in frames])


def _recorded(image: Image, rng: np.random.Generator) -> Image:
    if rng.random() < 0.3:
        camera = replace(Camera.random(rng), oversampling=1, blur=log_uniform(rng, 0.3, 1.5))
        image = camera.record(image, (image.shape[1], image.shape[0]), rng)
    if rng.random() < 0.75:
        image = toned(image, rng)
    image = cv2.transform(image, np.diag(np.exp(rng.normal(0, 0.025, 3))))
    if rng.random() < 0.06:
        # Video apps pad a clip to another shape with black.
        across, down = rng.permutation([0, int(rng.integers(10, 200))]).tolist()
        image = cv2.copyMakeBorder(image, down, down, across, across, cv2.BORDER_CONSTANT)
    image = cv2.convertScaleAbs(image, alpha=log_uniform(rng, 0.35 if rng.random() < 0.08 else 0.85, 1.15))
    image = np.rot90(image, rng.choice(4, p=(0.8, 0.08, 0.04, 0.08)))[:, :: rng.choice([-1, 1])]
    return overview_of(compressed(np.ascontiguousarray(image), int(rng.integers(60, 97))))
