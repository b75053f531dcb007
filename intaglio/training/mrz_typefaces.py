"""The zone's alphabet as different issuers and printers cut it, at twice a strip's size."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from intaglio.arrays import Array
from intaglio.checks.mrz.alphabet import ALPHABET, NOTHING, PITCH
from intaglio.documents.geometry import halve

CELL = 2 * PITCH
GLYPH_HEIGHT = 36
OCR_B_SHARE = 0.9


@cache
def load_font(name: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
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
    _, top, _, bottom = load_font(name, 100).getbbox("8")
    font = load_font(name, round(100 * 2.1 * CELL / (bottom - top)))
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
def typeface(number: int) -> Array:
    """(GLYPH_HEIGHT, characters and a space, CELL) ink: one issuer's cut of the font, and its printer."""
    rng = np.random.default_rng(number)
    others = ["DejaVuSansMono.ttf", "DejaVuSans.ttf", "Aileron"]
    master = _master("OCRB.otf" if rng.random() < OCR_B_SHARE else str(rng.choice(others)))
    rows, columns = np.indices(master.shape, np.float32)
    columns += (columns % (2 * CELL) - CELL) * rng.uniform(-0.1, 0.16)
    bends = smooth(rng, master.shape, 24), smooth(rng, master.shape, 24)
    amount = rng.uniform(0, 1.2)
    bent = cv2.remap(master, columns + amount * bends[0], rows + amount * bends[1], cv2.INTER_LINEAR)
    spread = cv2.GaussianBlur(bent, (0, 0), 2) + rng.uniform(0, 0.08) * smooth(rng, master.shape, 4)
    ink = np.clip((spread - rng.uniform(0.2, 0.66)) * 6 + 0.5, 0, 1)
    return np.uint8(255 * halve(ink)).reshape(GLYPH_HEIGHT, -1, CELL)


def smooth(rng: Generator, shape: tuple[int, ...], grain: float) -> Array:
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_LINEAR)
