"""Whole frames of a scene, and of its picture on a screen or on paper, as the overview network sees them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks.deepqd import Sight
from intaglio.documents import geometry
from intaglio.training.material import Artworks, Photographs
from intaglio.training.overview_scenes import (
    dulled,
    filling,
    held_up,
    look_alike,
    lying,
    on_paper,
    on_screen,
    place,
)
from intaglio.training.overview_tones import recorded, softened
from intaglio.training.parallel import in_parallel
from intaglio.training.run import TrainingRun

SETS = 800
"""Each is a document and two photographs, seen directly and as copies."""
SHOWN = frozenset({"genuine", "print_gray", "print_color", "screen"})
"""The captures that it learns from. A copy cut out of paper is a scene: it lies in a real room."""
SIGHTS = (*[Sight.SCENE] * 7, *[Sight.DEVICE] * 2, *[Sight.SCREEN] * 3, *[Sight.PRINT] * 3)
"""Of a set's frames."""
_SIZES = ((336, 448), (448, 336), (270, 480), (480, 270))


class _Captured(NamedTuple):
    """What a set takes from real captures of documents. What it lacks is simulated."""

    document: Image | None
    close_up: Image | None
    screen: Image | None


def examples(run: TrainingRun) -> Iterator[Array]:
    """The frames of each set."""
    return in_parallel(_set, _material(run, max(2, round(SETS * run.effort))))


def _material(
    run: TrainingRun, count: int
) -> Iterator[tuple[Image, _Captured, list[Image], np.random.Generator]]:
    rng, artworks = np.random.default_rng(run.seed), Artworks(run, min(2 + count // 30, 100), 480)
    scenes = [each for each in run.captures if each.label in SHOWN - {"screen"}]
    documents = [each for each in scenes if each.document_type]
    # Each kind gets a pool of its own, as there are often far more captures of one. None needs more
    # captures than there are sets.
    genuine, cropped, copies, screens, photographs = (
        Photographs(run, wanted[:: 1 + len(wanted) // (count + 1)], 800)
        for wanted in (
            [each for each in documents if each.label == "genuine" and not each.cropped],
            [each for each in documents if each.label == "genuine" and each.cropped],
            [each for each in documents if each.label != "genuine"],
            [each for each in run.captures if each.label == "screen"],
            [each for each in scenes if not each.document_type],
        )
    )

    def taken(pool: Photographs, share: float, size: tuple[int, int], least: int) -> Image | None:
        """A small pool is seldom drawn from, or it would be learned by heart."""
        if rng.random() >= share * min(len(pool) / 8, 1):
            return None
        return geometry.resize(pool.own_part(rng, size[0] / size[1], least), *size)

    for done in range(count):
        size = _SIZES[rng.integers(len(_SIZES))]
        # A copy that fills the frame is told by how photographs really look, so two keep their colors.
        parts = [photographs.part(rng, size[0] / size[1], least) for least in (400, 170)]
        parts += [photographs.pick(rng, size[0] / size[1], least) for least in (200, 200, 100)]
        captured = _Captured(
            taken((genuine, copies)[rng.integers(2)], 0.4, size, 300),
            taken((genuine, cropped, cropped, copies, copies)[rng.integers(5)], 1, size, 150),
            taken(screens, 0.35, size, 600),
        )
        yield artworks.pick(rng), captured, [geometry.resize(part, *size) for part in parts], rng.spawn(1)[0]
        run.progress("looking at screens and prints", done + 1, count)


def _set(artwork: Image, captured: _Captured, photographs: list[Image], rng: np.random.Generator) -> Array:
    subject, closer, desk, room, other = photographs
    desk, room = place(desk, rng), place(room, rng)
    document = lying(artwork, desk, rng) if captured.document is None else captured.document
    size = (room.shape[1], room.shape[0])
    closer = dulled(closer, rng) if rng.random() < 0.35 else closer
    # A printed document is always shown with its sheet. Without one it looks as a real document does.
    printed, most_fill = (document, 1.05) if rng.random() < 0.5 else (subject, 1.2)
    frames = [
        document,
        softened(subject, rng),
        softened(closer, rng),
        softened(desk, rng) if captured.close_up is None else captured.close_up,
        look_alike(other, room, artwork, rng),
        look_alike(subject, desk, artwork, rng),
        look_alike(closer, room, artwork, rng),
        on_screen(*held_up(artwork if rng.random() < 0.3 else document, size, 1.05, rng), room, rng),
        on_screen(*held_up(subject, size, 1.1, rng), desk, rng),
        on_screen(*filling(subject, rng), desk, rng),
        on_screen(*filling(closer, rng), room, rng),
        on_screen(*filling(document, rng), room, rng) if captured.screen is None else captured.screen,
        on_paper(*held_up(printed, size, most_fill, rng), room, rng),
        on_paper(*filling(subject, rng), room, rng),
        on_paper(*filling(closer, rng), desk, rng),
    ]
    return np.stack([recorded(frame, rng) for frame in frames])
