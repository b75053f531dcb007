"""Writing simulated specimens and labelled captures to a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from intaglio.documents.enrollment import Description
from intaglio.documents.geometry import shrink
from intaglio.documents.templates import SPECIMEN_WIDTH
from intaglio.encoding import jpeg, png
from intaglio.evaluation.labels import DEFAULT_NAME, ClipLabel, LabelledCapture, PhotoLabel, write_labels
from intaglio.findings import Corners
from intaglio.simulator.artwork import draw
from intaglio.simulator.clips import CLIP_LABELS, film, write_clip
from intaglio.simulator.designs import COUNTRY, Design, Holder
from intaglio.simulator.hologram import hologram_of
from intaglio.simulator.photos import photograph

CLIP_FPS = 5
# Holder 0 is on the specimens, holder 1 in the clips that prove a type's hologram.
FIRST_HOLDER = 2


def write_specimen(folder: Path, design: Design, genuine_clip: bool) -> None:
    """The files that `intaglio types import` reads."""
    folder.mkdir(parents=True, exist_ok=True)
    stem = folder / design.name
    stem.with_suffix(".jpg").write_bytes(jpeg(shrink(draw(design, Holder.from_seed(0)), SPECIMEN_WIDTH), 88))
    stem.with_suffix(".mask.png").write_bytes(png(hologram_of(design).mask))
    x0, y0, x1, y1 = (round(edge, 3) for edge in design.portrait)
    said = Description(country=COUNTRY, kind=design.kind, portrait=(x0, y0, x1, y1))
    stem.with_suffix(".json").write_text(said.model_dump_json(exclude_defaults=True) + "\n")
    if genuine_clip:
        write_filmed(stem.with_suffix(".genuine.mp4"), design, Holder.from_seed(1), "genuine", [design.seed])


def write_photo(
    path: Path, design: Design, holder: Holder, label: PhotoLabel, seed: Sequence[int]
) -> Corners:
    """Returns the document's true quad."""
    shot = photograph(draw(design, holder), label, np.random.default_rng(seed))
    path.write_bytes(jpeg(shot.image, shot.quality))
    return shot.quad.astype(float).round(1).tolist()


def write_filmed(path: Path, design: Design, holder: Holder, label: ClipLabel, seed: Sequence[int]) -> None:
    write_clip(path, film(design, holder, label, np.random.default_rng(seed), fps=CLIP_FPS), CLIP_FPS, 23)


def write_dataset(
    out: Path, types: int, holders: int, clips: bool, seed: int, progress: Callable[[str, int, int], None]
) -> list[LabelledCapture]:
    """Each holder's document is photographed genuine and as every kind of copy, and is one group.

    With `clips` it is also filmed genuine, and under one hologram attack, the attacks taking turns.
    """
    designs = [Design(1000 * (seed + 1) + index) for index in range(types)]
    attacks = [label for label in CLIP_LABELS if label != "genuine"]
    for done, design in enumerate(designs):
        write_specimen(out / "specimens", design, clips)
        progress("drawing specimens", done + 1, types)
    captures = []
    for number in range(types * holders):
        design, holder = designs[number % types], Holder.from_seed(FIRST_HOLDER + number)
        group = f"{design.name}/{holder.seed}"
        (out / group).mkdir(parents=True, exist_ok=True)
        row = {"document_type": design.name, "group": group}
        for index, label in enumerate(get_args(PhotoLabel)):
            path = out / group / f"{label}.jpg"
            quad = write_photo(path, design, holder, label, [seed, number, index])
            captures.append(LabelledCapture(path=path.absolute(), label=label, quad=quad, **row))
        filmed: tuple[ClipLabel, ...] = ("genuine", attacks[number % len(attacks)]) if clips else ()
        for index, label in enumerate(filmed):
            path = out / group / f"{label}.mp4"
            write_filmed(path, design, holder, label, [seed, number, index, 1])
            captures.append(LabelledCapture(path=path.absolute(), label=label, **row))
        progress("capturing documents", number + 1, types * holders)
    write_labels(out / DEFAULT_NAME, captures)
    return captures
