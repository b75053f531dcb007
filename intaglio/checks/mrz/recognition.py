"""From a document's picture to the probabilities of its zone's characters, whichever way round it lies."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from intaglio.arrays import Array, Box, Image
from intaglio.checks.mrz.alphabet import CLASSES, FILLER, FLIPPED, MIRRORED, NOTHING, PITCH, STRIDE, TURNED
from intaglio.checks.mrz.lines import Block, cut_strips, find_blocks
from intaglio.inference.runtime import Network

# A line of a zone has at least 30 characters, of which a finger or a reflection may hide some.
MIN_CHARACTERS = 18
# Headings in capitals can look like one too, but they have no fillers.
MIN_FILLERS = 2
# Not zero, so that a character which is surely the wrong way round stays unread.
WRONG_WAY_WEIGHT = 0.02
# The centers of characters are averaged over about three to each side, and carried across hidden ones.
_GRID_KERNEL = np.exp(-np.abs(np.arange(-45, 46)) * STRIDE / (1.5 * PITCH))


class Pose(NamedTuple):
    """What makes a picture upright, in this order."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def apply(self, picture: Array) -> Array:
        picture = picture.swapaxes(0, 1) if self.transpose else picture
        return np.ascontiguousarray(picture[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1])


@dataclass(frozen=True)
class Sighted:
    lines: list[Array]
    """Top first; each (cells, NOTHING + 1) probabilities, with the paper to the left and right."""
    box: Box
    """On the upright document."""
    pose: Pose


def recognize(document: Image, network: Network, *, upright: bool) -> Sighted | None:
    gray = cv2.cvtColor(document, cv2.COLOR_RGB2GRAY)
    # The lines of an open passport run along its short side.
    for transpose in (False,) if upright else (False, True):
        page = cv2.transpose(gray) if transpose else gray
        for block in find_blocks(page):
            if sighted := _recognize_block(page, block, network, transpose, upright):
                return sighted
    return None


def _recognize_block(
    page: Array, block: Block, network: Network, transpose: bool, upright: bool
) -> Sighted | None:
    strips = cut_strips(page, block)
    lines = [_cells(outputs) for outputs in network(strips[..., None])]
    kept = [at for at, (cells, _) in enumerate(lines) if (cells[:, NOTHING] < 0.5).sum() >= MIN_CHARACTERS]
    if len(kept) < 2:
        return None
    block, lines = Block(block.curves[kept], block.pitch), [lines[at] for at in kept]
    pose = Pose() if upright else _pose(np.vstack([cells for cells, _ in lines]).sum(axis=0), transpose)
    if pose.flip_x or pose.flip_y:
        block = block.flipped(pose.flip_x, pose.flip_y)
        strips = cut_strips(Pose(False, pose.flip_x, pose.flip_y).apply(page), block)
        lines = [_cells(outputs) for outputs in network(strips[..., None])]
    printed = np.concatenate([centers[cells[:, NOTHING] < 0.5] for cells, centers in lines])
    if not printed.size or sum(cells[:, FILLER].sum() for cells, _ in lines) < MIN_FILLERS:
        return None
    box = _box(block, printed, page.shape)
    return Sighted([_given_pose(cells) for cells, _ in lines], box, pose)


def _given_pose(cells: Array) -> Array:
    """Alone, a 6 may be a turned 9. Once all lines have settled the pose, little of that doubt remains."""
    known = cells[:, : NOTHING + 1].copy()
    known[:, NOTHING] += WRONG_WAY_WEIGHT * cells[:, NOTHING + 1 :].sum(axis=1)
    return known / known.sum(axis=1, keepdims=True)


def _cells(outputs: Array) -> tuple[Array, Array]:
    """The probabilities at each place of the line's grid, hidden characters included, and the places."""
    x = (np.arange(len(outputs)) + 0.5) * STRIDE
    nominal = 2 * np.pi * x / PITCH
    drift = (outputs[:, CLASSES] + 1j * outputs[:, CLASSES + 1]) * np.exp(-1j * nominal)
    count = (nominal + np.unwrap(np.angle(np.convolve(drift, _GRID_KERNEL, "same")))) / (2 * np.pi)
    count = np.maximum.accumulate(count)
    places = np.interp(np.arange(np.ceil(count[0]), count[-1]), count, np.arange(len(x)))
    left = np.minimum(places.astype(int), len(x) - 2)
    share = (places - left)[:, None]
    logits = (1 - share) * outputs[left, :CLASSES] + share * outputs[left + 1, :CLASSES]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True), (places + 0.5) * STRIDE


def _pose(counts: Array, transpose: bool) -> Pose:
    """Fillers tell left from right; only the other characters tell up from down."""
    if counts[MIRRORED] + counts[TURNED] > counts[:NOTHING].sum() + counts[FLIPPED]:
        return Pose(transpose, True, bool(counts[TURNED] > counts[MIRRORED]))
    return Pose(transpose, False, bool(counts[FLIPPED] > counts[:FILLER].sum()))


def _box(block: Block, centers: Array, shape: tuple[int, ...]) -> Box:
    x = block.x(centers)
    y = block.curves @ np.vander(x - 0.5, 3).T
    reach = block.pitch * shape[1] / shape[0]
    x0, y0, x1, y1 = np.clip(
        [x.min() - block.pitch, y.min() - reach, x.max() + block.pitch, y.max() + reach], 0, 1
    )
    return float(x0), float(y0), float(x1), float(y1)
