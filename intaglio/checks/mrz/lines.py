"""Finding blocks of long, evenly pitched lines of print, and cutting them out as strips.

This only proposes: the recognizer says whether a block is a zone. Lengths are in pixels of a copy
SEARCH_WIDTH wide, where a zone's characters are 10 to 15 high, and the numbers follow from that.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Gray
from intaglio.checks.mrz.alphabet import PITCH, STRIP_CELLS, STRIP_HEIGHT
from intaglio.documents.geometry import halve, resize

SEARCH_WIDTH = 512
COLUMNS = 32
# From one end of a line to the other: 8 degrees either way, for a quad that is off.
RISES = np.arange(-72, 73, 4)
CANDIDATES = 14
# Characters across the document: 34 for TD1 and 49 for TD3, and a fifth more or less for a quad that is off.
FEWEST_CELLS, MOST_CELLS = 29, 60
# The weakest ridge and rhythm to try. The lowest of a zone in the development frames were 0.21 and 0.65.
MIN_RIDGE = 0.08
MIN_RHYTHM = 0.4
# From one line to the next in pitches: 1.67 for TD1 and 2.5 for the others, with room for a wrong aspect.
LINE_GAPS = 1.1, 3.3
MOST_BLOCKS = 2

_COLUMN_CENTERS = (np.arange(COLUMNS) + 0.5) / COLUMNS - 0.5


@dataclass(frozen=True)
class Block:
    """In fractions of the document."""

    curves: Array
    """(lines, 3), top first: the polynomial that gives the middle of a line from x - 0.5."""
    pitch: float

    def x(self, strip_x: Array) -> Array:
        return 0.5 + (strip_x / PITCH - STRIP_CELLS / 2) * self.pitch

    def flipped(self, flip_x: bool, flip_y: bool) -> Block:
        curves = self.curves * (1, -1 if flip_x else 1, 1)
        return Block((0, 0, 1) - curves[::-1] if flip_y else curves, self.pitch)


def find_blocks(gray: Gray) -> Iterator[Block]:
    """The most regular first."""
    height = round(SEARCH_WIDTH * gray.shape[0] / gray.shape[1])
    if not STRIP_HEIGHT < height < 3 * SEARCH_WIDTH:
        return
    small = resize(gray, SEARCH_WIDTH, height)
    # Against the paper to the left and right, so that neither shadows nor rules count as ink.
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((1, 9), np.uint8))
    ink = cv2.divide(cv2.subtract(paper, small), cv2.max(paper, 16), dtype=cv2.CV_32F)
    curves, ridges = _lines(ink)
    if len(curves) < 2:
        return
    pitches, rhythms = _rhythms(ink, curves)
    free = np.ones(len(curves), bool)
    for _ in range(MOST_BLOCKS):
        seed = int(np.argmax(rhythms * free))
        if not free[seed] or rhythms[seed] < MIN_RHYTHM:
            return
        members = _neighbors(seed, curves[:, 2] / (pitches[seed] * SEARCH_WIDTH), ridges)
        free[members] = False
        if len(members) > 1:
            yield Block(curves[members] / height, float(pitches[seed]))


def _lines(ink: Array) -> tuple[Array, Array]:
    """The curves of the longest ridges of ink, top first, and how strong each is."""
    columns = cv2.resize(ink, (COLUMNS, len(ink)), interpolation=cv2.INTER_AREA)
    # Lines follow each other at about 26 pixels in every format, which this band of scales picks out.
    line, around = (cv2.GaussianBlur(columns, (1, 0), 0, sigmaY=sigma) for sigma in (4, 8))
    # Capped, so that a long faint line outweighs a short bold one.
    ridge = np.clip((line - around) / (around + 0.01), -0.3, 0.4)
    margin = int(RISES.max())
    padded, across = np.pad(ridge, ((margin, margin), (0, 0))), np.arange(COLUMNS)
    paths = margin + np.round(RISES[:, None] * _COLUMN_CENTERS).astype(int)
    scores = np.lib.stride_tricks.sliding_window_view(padded.T, len(ink), axis=1)[across, paths].mean(axis=1)
    best = scores.max(axis=0)
    peaks = np.flatnonzero(
        (best == cv2.dilate(best[:, None], np.ones((21, 1), np.uint8))[:, 0]) & (best > MIN_RIDGE)
    )
    peaks = np.sort(peaks[np.argsort(-best[peaks])[:CANDIDATES]])
    curves = []
    for row in peaks:
        path = row + paths[scores[:, row].argmax()]
        rows = path + np.arange(-8, 9)[:, None]
        weights = np.maximum(padded[rows, across], 0) + 1e-3
        middles = (rows * weights).sum(axis=0) / weights.sum(axis=0) - margin + 0.5
        curves.append(np.polyfit(_COLUMN_CENTERS, middles, 2, w=weights.sum(axis=0)))
    return np.array(curves), best[peaks]


def _rhythms(ink: Array, curves: Array) -> tuple[Array, Array]:
    """Each line's likeliest pitch, and how much of its ink's variation has that pitch, 0 to 1."""
    across = np.arange(SEARCH_WIDTH)
    rows = (curves @ np.vander(across / SEARCH_WIDTH - 0.5, 3).T).astype(int).clip(0, len(ink) - 1)
    profiles = cv2.blur(ink, (3, 9))[rows, across]
    profiles -= cv2.blur(profiles, (21, 1))
    fine = 8
    spectra = np.abs(np.fft.rfft(profiles, fine * SEARCH_WIDTH))[:, fine * FEWEST_CELLS : fine * MOST_CELLS]
    whole = np.linalg.norm(profiles, axis=1) * np.sqrt(SEARCH_WIDTH / 2) + 1e-6
    return 1 / (FEWEST_CELLS + spectra.argmax(axis=1) / fine), spectra.max(axis=1) / whole


def _neighbors(seed: int, positions: Array, ridges: Array) -> list[int]:
    """The seed and up to two lines above and below it. `positions` are in pitches."""
    members = [seed]
    for direction in (-1, 1):
        last = seed
        for _ in range(2):
            gaps = direction * (positions - positions[last])
            near = (gaps > LINE_GAPS[0]) & (gaps < LINE_GAPS[1])
            if not near.any():
                break
            strong = near & (ridges >= ridges[near].max() / 2)
            last = int(np.argmin(np.where(strong, gaps, np.inf)))
            members.append(last)
    return sorted(members)


def cut_strips(gray: Gray, block: Block) -> Array:
    """(lines, STRIP_HEIGHT, STRIP_CELLS * PITCH) uint8. Sampled at twice that size, against aliasing."""
    height, width = gray.shape
    x = block.x(np.arange(0.25, STRIP_CELLS * PITCH, 0.5))
    down = (np.arange(0.25, STRIP_HEIGHT, 0.5) - STRIP_HEIGHT / 2) * block.pitch * width / PITCH
    middles = block.curves @ np.vander(x - 0.5, 3).T * height - 0.5
    rows = (middles.astype(np.float32)[:, None] + down.astype(np.float32)[:, None]).reshape(-1, len(x))
    columns = np.tile((x * width - 0.5).astype(np.float32), (len(rows), 1))
    strips = halve(cv2.remap(gray, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
    return strips.reshape(len(block.curves), STRIP_HEIGHT, -1)
