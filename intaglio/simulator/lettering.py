"""Text for artwork and props, from the two fonts that are always at hand."""

from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from intaglio.arrays import Gray, Image
from intaglio.simulator.noise import Color

OCR_B = Path(__file__).parent / "fonts" / "OCRB.otf"
_DRAWN_SIZE = 48


@cache
def _font(monospaced: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(OCR_B, _DRAWN_SIZE) if monospaced else ImageFont.load_default(_DRAWN_SIZE)


@lru_cache(maxsize=512)
def _line(text: str, monospaced: bool, weight: int) -> Gray:
    font = _font(monospaced)
    canvas = Pillow.new("L", (int(font.getlength(text)) + 2 * weight + 1, int(_DRAWN_SIZE * 1.25)))
    origin = (weight, _DRAWN_SIZE * 0.95)
    ImageDraw.Draw(canvas).text(origin, text, 255, font, anchor="ls", stroke_width=weight)
    return np.asarray(canvas)


def write(
    image: Image,
    text: str,
    at: tuple[float, float],
    height: float,
    color: Color,
    *,
    monospaced: bool = False,
    weight: int = 0,
    stretch: float = 1.0,
    width: float | None = None,
    opacity: float = 1.0,
) -> None:
    """Draw one line in place. `at` (its top-left), `height` and `width` are fractions of the image."""
    line = _line(text, monospaced, weight)
    rows = max(2, round(height * image.shape[0]))
    columns = round(width * image.shape[1] if width else line.shape[1] * rows / line.shape[0] * stretch)
    left, top = max(0, int(at[0] * image.shape[1])), max(0, int(at[1] * image.shape[0]))
    region = image[top : top + rows, left : left + max(columns, 1)]
    if region.size:
        ink = cv2.resize(line, (max(columns, 1), rows), interpolation=cv2.INTER_AREA)
        cover = ink[: region.shape[0], : region.shape[1], None] * np.float32(opacity / 255)
        region[:] = region * (1 - cover) + np.array(color, np.float32) * cover
