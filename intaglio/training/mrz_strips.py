"""Rendered lines of a machine-readable zone, as the line finder would cut them from a poor capture.

Every range here is a guess at "somewhat worse than real", checked by eye against real strips.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from intaglio.arrays import Array, Gray
from intaglio.checks.mrz.alphabet import (
    ALPHABET,
    FILLER,
    FLIPPED,
    MIRRORED,
    NOTHING,
    STRIDE,
    STRIP_HEIGHT,
    TURNED,
)
from intaglio.documents.geometry import halve
from intaglio.training.mrz_typefaces import CELL, GLYPH_HEIGHT, load_font, smooth, typeface

CELLS = 20
IGNORED = -100
# Strips are drawn at twice their size and then halved, as they are when cut from a document.
HEIGHT, WIDTH = 2 * STRIP_HEIGHT, CELL * CELLS
TYPEFACES = 400
PROSE_SHARE = 0.07
WRONG_WAY_SHARE = 0.1
ROUND_SHARE = 0.12
REFLECTION_SHARE = 0.4
GAMMA = 2.2
# The hard pairs come up more often than the other characters.
RUNS = (
    "0123456789",
    ALPHABET[10:-1],
    ALPHABET[10:-1] + "HMNITE<<",
    ALPHABET + "DQ8B1I5S2Z",
    "<",
    "0123456789",
)
PROSE = "abcdefghijklmnopqrstuvwxyz" * 2 + ALPHABET[:-1] + " " * 12 + "./-,"


class Example(NamedTuple):
    strip: Gray
    classes: Array
    """For each output column; IGNORED between two characters."""
    phase: Array
    """(columns, 2), zero where there is no character."""


def _text(rng: Generator, length: int) -> Array:
    text = ""
    while len(text) < length:
        run = RUNS[rng.integers(len(RUNS))]
        text += "".join(run[at] for at in rng.integers(len(run), size=rng.integers(1, 8)))
    characters = np.array([ALPHABET.index(character) for character in text[:length]])
    # Zero and O turn up in any company, so that their shape must tell them apart and not their neighbors.
    rounds = rng.choice([ALPHABET.index("0"), ALPHABET.index("O")], length)
    return np.where((rng.random(length) < ROUND_SHARE) & (characters != FILLER), rounds, characters)


def _prose(rng: Generator, height: int, width: int) -> Gray:
    sheet = Image.new("L", (width, height))
    name = rng.choice(["Aileron", "DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSans-Bold.ttf"])
    text = "".join(PROSE[at] for at in rng.integers(len(PROSE), size=45))
    text = text.upper() if rng.random() < 0.3 else text
    ImageDraw.Draw(sheet).text(
        (0, height / 2), text, 255, load_font(str(name), int(rng.integers(14, 36))), "lm"
    )
    return np.asarray(sheet)


def _ink(rng: Generator) -> tuple[Array, Array, Array]:
    """Ink from 0 to 1, and each output column's class and distance from its character's center."""
    length = CELLS + 6
    lines = np.stack([_text(rng, length) for _ in range(3)])
    if rng.random() < 0.4:
        lines[:, : rng.integers(3, 11)] = NOTHING
    elif rng.random() < 0.6:
        lines[:, -rng.integers(3, 11) :] = NOTHING
    lines[[0, 2]] = np.where(rng.random((2, 1)) < 0.4, NOTHING, lines[[0, 2]])
    glyphs, gap = typeface(int(rng.integers(TYPEFACES))), int(rng.integers(0, 16))
    rows = [glyphs[:, line].reshape(GLYPH_HEIGHT, -1) for line in lines]
    labels = lines[1]
    if rng.random() < PROSE_SHARE:
        rows[1], labels = _prose(rng, *rows[1].shape), np.full(length, NOTHING)
    space = np.zeros((gap, length * CELL), np.uint8)
    sheet = np.vstack([rows[0], space, rows[1], space, rows[2]])
    if rng.random() < WRONG_WAY_SHARE:
        way = rng.choice([MIRRORED, FLIPPED, TURNED])
        # A filler looks the same upside down.
        labels = np.where(
            labels == NOTHING, NOTHING, np.where((labels == FILLER) & (way == FLIPPED), FILLER, way)
        )
        sheet = sheet if way == MIRRORED else sheet[::-1]
        sheet, labels = (sheet, labels) if way == FLIPPED else (sheet[:, ::-1], labels[::-1])

    across, down = rng.uniform(0.92, 1.08), np.exp(rng.normal(-0.05, 0.12))
    linear = np.array([[across, rng.normal(0, 0.05)], [rng.normal(0, 0.006), down]])
    middle = np.array(
        [sheet.shape[1] / 2 + rng.uniform(-CELL, CELL), sheet.shape[0] / 2 + rng.normal(0, 2.2)]
    )
    shift = middle - 0.5 - linear @ (WIDTH / 2 - 0.5, HEIGHT / 2 - 0.5)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    ink = cv2.warpAffine(np.ascontiguousarray(sheet), np.c_[linear, shift], (WIDTH, HEIGHT), flags=flags)
    cells = (middle[0] + across * (np.arange(STRIDE, WIDTH, 2 * STRIDE) - WIDTH / 2)) / CELL
    return ink / np.float32(255), labels[cells.astype(int)], cells % 1 - 0.5


def _paper(rng: Generator) -> Array:
    """Reflectance: security print, a copier's halftone, and the page's edge or a rule."""
    shape = HEIGHT, WIDTH
    pattern = np.zeros(shape, np.uint8)
    along = np.arange(-20, WIDTH + 20, 8)
    for _ in range(rng.integers(3)):
        wave = rng.uniform(0, 25) * np.sin(along / rng.uniform(8, 80) + rng.uniform(0, 7))
        curves = [
            np.c_[along, wave + y].astype(np.int32) for y in np.arange(-25, HEIGHT + 25, rng.uniform(5, 25))
        ]
        cv2.polylines(pattern, curves, False, int(rng.exponential(25)), int(rng.integers(1, 3)))
    if rng.random() < 0.25:
        left, step = int(rng.integers(WIDTH)), rng.integers(4, 9)
        band = pattern[:, left : left + rng.integers(40, 300)]
        band[(np.indices(band.shape) % step < step * 0.6).all(axis=0)] = rng.integers(30, 170)
    if rng.random() < 0.3:
        left = int(rng.integers(WIDTH))
        cv2.line(
            pattern,
            (left, 0),
            (left + int(rng.integers(-9, 9)), HEIGHT),
            int(rng.integers(120)),
            int(rng.integers(1, 12)),
        )
    return 1 - pattern / np.float32(255) + rng.exponential(0.03) * smooth(rng, shape, rng.uniform(2, 9))


def _reach(rng: Generator) -> Array:
    """The distance from the middle of an oval somewhere on the strip: 1 at its rim."""
    down, across = np.ogrid[:HEIGHT, :WIDTH]
    return np.hypot(
        (across - rng.uniform(0, WIDTH)) / rng.uniform(15, 90),
        (down - rng.uniform(-20, HEIGHT + 20)) / rng.uniform(20, 80),
    ).astype(np.float32)


def _cover(rng: Generator) -> Array:
    """The opacity of a finger, or of a patch of light."""
    return np.clip((1 - _reach(rng)) * rng.uniform(1, 8), 0, rng.uniform(0.6, 1.5)).clip(0, 1)


def _reflected(rng: Generator, scene: Array) -> Array:
    """A lamp on the laminate: a veil at its rim, burnt out in its middle, torn by the foil's grain."""
    shape = HEIGHT, WIDTH
    grain = cv2.resize(
        smooth(rng, (HEIGHT, int(WIDTH * rng.uniform(0.4, 2))), rng.uniform(3, 12)), shape[::-1]
    )
    torn = np.exp(rng.uniform(0, 0.5) * grain + rng.uniform(0, 0.4) * smooth(rng, shape, 24))
    ragged = 1 - _reach(rng) / 1.3 + rng.uniform(0, 0.3) * smooth(rng, shape, 20)
    lamp = (1 + np.tanh(ragged * rng.uniform(1, 6))) / 2 * rng.uniform(0.15, 1.3) * float(scene.mean()) / 200
    light = (scene.clip(0) / 255) ** GAMMA + lamp * torn
    return 255 * cv2.GaussianBlur(light, (0, 0), rng.uniform(0.3, 2)).clip(0, 1.5) ** (1 / GAMMA)


def _camera(rng: Generator, scene: Array) -> Gray:
    scene = cv2.GaussianBlur(scene, (0, 0), 0.4 + min(rng.exponential(1.0), 3.6))
    if rng.random() < 0.3:
        streak, (dx, dy) = (
            np.zeros((15, 15), np.float32),
            rng.normal(0, 3, 2).clip(-7, 7).astype(int).tolist(),
        )
        cv2.line(streak, (7 - dx, 7 - dy), (7 + dx, 7 + dy), 1)
        scene = cv2.filter2D(scene, -1, streak / streak.sum())
    scale = rng.uniform(0.27, 0.9)
    small = cv2.resize(scene, (round(WIDTH * scale), round(HEIGHT * scale)), interpolation=cv2.INTER_LINEAR)
    small += rng.exponential(2.5) * rng.standard_normal(small.shape, np.float32)
    if rng.random() < 0.5:
        small += rng.uniform(0, 1.5) * (small - cv2.GaussianBlur(small, (0, 0), rng.uniform(0.8, 2)))
    _, jpeg = cv2.imencode(
        ".jpg", small.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 98))]
    )
    return halve(cv2.resize(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), (WIDTH, HEIGHT)))


def example(rng: Generator) -> Example:
    ink, classes, offsets = _ink(rng)
    wear = 1 - rng.exponential(0.08) * np.abs(smooth(rng, ink.shape, rng.uniform(3, 30)))
    scene = _paper(rng) * (1 - ink * wear * rng.uniform(0.4, 0.95)) * rng.uniform(60, 260)
    if rng.random() < 0.35:
        shadow = np.clip(smooth(rng, ink.shape, 120) * rng.uniform(1, 10), 0, 1)
        scene *= 1 - rng.uniform(0.2, 0.7) * shadow
    if rng.random() < 0.2:
        cover = _cover(rng)
        scene += cover * (rng.choice([270, rng.uniform(20, 230)]) - scene)
        hidden = cover[HEIGHT // 4 : -HEIGHT // 4, STRIDE :: 2 * STRIDE].min(axis=0) > 0.97
        classes = np.where(hidden, NOTHING, classes)
    if rng.random() < REFLECTION_SHARE:
        scene = _reflected(rng, scene)
        darkest = cv2.erode(scene, np.ones((HEIGHT // 2, CELL), np.uint8))
        classes = np.where(darkest[HEIGHT // 2, STRIDE :: 2 * STRIDE] > 255, NOTHING, classes)
    phase = np.c_[np.cos(2 * np.pi * offsets), np.sin(2 * np.pi * offsets)] * (classes != NOTHING)[:, None]
    classes = np.where(np.abs(offsets) < 0.36, classes, IGNORED)
    return Example(_camera(rng, scene.astype(np.float32)), classes, phase.astype(np.float32))
