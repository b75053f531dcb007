"""Rendered lines of a machine-readable zone, as the line finder would cut them from a poor capture.

Every range here is a guess at "somewhat worse than real", checked by eye against real strips.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from intaglio.arrays import Array, Gray
from intaglio.checks.mrz.alphabet import (
    ALPHABET,
    FILLER,
    FLIPPED,
    MIRRORED,
    NOTHING,
    PITCH,
    STRIDE,
    STRIP_HEIGHT,
    TURNED,
)
from intaglio.documents.geometry import halve

CELLS = 20
IGNORED = -100
# Strips are drawn at twice their size and then halved, as they are when cut from a document.
CELL, HEIGHT, WIDTH = 2 * PITCH, 2 * STRIP_HEIGHT, 2 * PITCH * CELLS
GLYPH_HEIGHT = 36
TYPEFACES = 400
OCR_B_SHARE = 0.9
PROSE_SHARE = 0.07
WRONG_WAY_SHARE = 0.1
ROUND_SHARE = 0.12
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


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if name == "Aileron":
        return ImageFont.load_default(size)
    folder = (
        files("intaglio.simulator") / "fonts"
        if name == "OCRB.otf"
        else files("matplotlib") / "mpl-data/fonts/ttf"
    )
    return ImageFont.truetype(str(folder / name), size)


@cache
def _master(name: str) -> Array:
    """The alphabet and a space in one row, at four times a strip's size."""
    sheet = Image.new("L", (2 * CELL * (NOTHING + 1), 2 * GLYPH_HEIGHT))
    _, top, _, bottom = _font(name, 100).getbbox("8")
    font = _font(name, round(100 * 2.1 * CELL / (bottom - top)))
    for at, character in enumerate(ALPHABET):
        glyph = Image.new("L", (4 * CELL, 2 * GLYPH_HEIGHT))
        ImageDraw.Draw(glyph).text((2 * CELL, GLYPH_HEIGHT + 1.05 * CELL), character, 255, font, "ms")
        left, _, right, _ = glyph.getbbox() or (0, 0, 1, 0)
        width = min(right - left, round(1.55 * CELL))
        sheet.paste(
            glyph.crop((left, 0, right, glyph.height)).resize((width, glyph.height)),
            ((2 * at + 1) * CELL - width // 2, 0),
        )
    return np.asarray(sheet, np.float32) / 255


@cache
def _typeface(number: int) -> Array:
    """(GLYPH_HEIGHT, characters and a space, CELL) ink: one issuer's cut of the font, and its printer."""
    rng = np.random.default_rng(number)
    others = ["DejaVuSansMono.ttf", "DejaVuSans.ttf", "Aileron"]
    master = _master("OCRB.otf" if rng.random() < OCR_B_SHARE else str(rng.choice(others)))
    rows, columns = np.indices(master.shape, np.float32)
    columns += (columns % (2 * CELL) - CELL) * rng.uniform(-0.1, 0.16)
    bends = _smooth(rng, master.shape, 24), _smooth(rng, master.shape, 24)
    amount = rng.uniform(0, 1.2)
    bent = cv2.remap(master, columns + amount * bends[0], rows + amount * bends[1], cv2.INTER_LINEAR)
    spread = cv2.GaussianBlur(bent, (0, 0), 2) + rng.uniform(0, 0.08) * _smooth(rng, master.shape, 4)
    ink = np.clip((spread - rng.uniform(0.2, 0.66)) * 6 + 0.5, 0, 1)
    return np.uint8(255 * halve(ink)).reshape(GLYPH_HEIGHT, -1, CELL)


def _smooth(rng: Generator, shape: tuple[int, ...], grain: float) -> Array:
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_LINEAR)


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
    ImageDraw.Draw(sheet).text((0, height / 2), text, 255, _font(str(name), int(rng.integers(14, 36))), "lm")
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
    typeface, gap = _typeface(int(rng.integers(TYPEFACES))), int(rng.integers(0, 16))
    rows = [typeface[:, line].reshape(GLYPH_HEIGHT, -1) for line in lines]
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
    return 1 - pattern / np.float32(255) + rng.exponential(0.03) * _smooth(rng, shape, rng.uniform(2, 9))


def _cover(rng: Generator) -> Array:
    """The opacity of a reflection or a finger."""
    down, across = np.ogrid[:HEIGHT, :WIDTH]
    reach = np.hypot(
        (across - rng.uniform(0, WIDTH)) / rng.uniform(15, 90),
        (down - rng.uniform(-20, HEIGHT + 20)) / rng.uniform(20, 80),
    )
    return np.clip((1 - reach) * rng.uniform(1, 8), 0, rng.uniform(0.6, 1.5)).clip(0, 1).astype(np.float32)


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
    wear = 1 - rng.exponential(0.08) * np.abs(_smooth(rng, ink.shape, rng.uniform(3, 30)))
    scene = _paper(rng) * (1 - ink * wear * rng.uniform(0.4, 0.95)) * rng.uniform(60, 260)
    if rng.random() < 0.35:
        shadow = np.clip(_smooth(rng, ink.shape, 120) * rng.uniform(1, 10), 0, 1)
        scene *= 1 - rng.uniform(0.2, 0.7) * shadow
    if rng.random() < 0.25:
        cover = _cover(rng)
        scene += cover * (rng.choice([270, rng.uniform(20, 230)]) - scene)
        hidden = cover[HEIGHT // 4 : -HEIGHT // 4, STRIDE :: 2 * STRIDE].min(axis=0) > 0.97
        classes = np.where(hidden, NOTHING, classes)
    phase = np.c_[np.cos(2 * np.pi * offsets), np.sin(2 * np.pi * offsets)] * (classes != NOTHING)[:, None]
    classes = np.where(np.abs(offsets) < 0.36, classes, IGNORED)
    return Example(_camera(rng, scene.astype(np.float32)), classes, phase.astype(np.float32))
