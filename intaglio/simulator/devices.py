"""What a screen is part of: the viewer around a picture, and a phone, tablet, laptop or monitor."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Gray, Image, Quad
from intaglio.documents import geometry
from intaglio.simulator.backgrounds import Size, keys
from intaglio.simulator.designs import word
from intaglio.simulator.lettering import write
from intaglio.simulator.noise import Color, log_uniform, random_color
from intaglio.simulator.scene import ROUNDING

# The panel's long side over its short one, and the rounding of the case's corners in short sides.
_KINDS = {"phone": (2.15, 0.12), "tablet": (1.4, 0.06), "laptop": (1.7, 0.03), "monitor": (1.78, 0.01)}
_DRAWN_SIDE = 800


@dataclass(frozen=True)
class Device:
    """Layers of a frame. Each mask lies within the next."""

    paint: Image
    """The viewer on the panel, and the case around it."""
    picture: Gray
    panel: Gray
    body: Gray


def device_showing(shown: Quad, aspect: float, size: Size, rng: np.random.Generator) -> Device:
    """A device whose viewer has a picture at `shown`. Its boxes are left, top, right, bottom."""
    plane = geometry.corners(aspect, 1)
    visible = geometry.project(geometry.corners(*size), geometry.homography(shown, plane))
    origin, extent = visible.min(axis=0), np.ptp(visible, axis=0)
    scale = min(max(size), _DRAWN_SIDE) / extent.max()
    paint = np.zeros((*np.ceil(extent[::-1] * scale + 1).astype(int), 3), np.uint8)
    masks = np.zeros_like(paint)

    kind = rng.choice(list(_KINDS), p=(0.4, 0.1, 0.35, 0.15))
    picture = ((plane[[0, 2]] - origin) * scale).ravel()
    panel = _panel_around(picture, kind, rng)
    short, rounding = (panel[2:] - panel[:2]).min(), _KINDS[kind][1] * rng.uniform(0.4, 1.2)
    bezel = short * log_uniform(rng, 0.012, 0.07)
    body = panel + bezel * np.array([-1, -1, 1, 1 if kind == "phone" else rng.uniform(1, 2.5)])
    light_case = rng.random() < 0.12
    case = random_color(rng, (0, 0.15), (0.6, 0.95) if light_case else (0.02, 0.2))

    if kind == "laptop":
        _keyboard_under(paint, masks, body, rng)
    rim = body + bezel * rng.uniform(0.1, 0.5) * np.array([-1, -1, 1, 1])
    _box(paint, rim, random_color(rng, (0, 0.25), (0.05, 0.7)), short * rounding)
    _box(paint, body, case, short * rounding)
    if kind in ("laptop", "monitor"):
        _label(paint, ((body[0] + body[2]) / 2 - bezel, panel[3] + bezel / 5), bezel * 0.8, (150,) * 3, rng)
    _viewer(paint, panel, rng)
    _box(masks, rim, (0, 0, 255), short * rounding)
    _box(masks, panel, (0, 255, 255), max(0, short * rounding - bezel) * (kind != "laptop"))
    covered = np.zeros_like(masks)
    _box(covered, picture, (255, 0, 0))
    masks[..., 0] = np.minimum(covered[..., 0], masks[..., 1])

    to_frame = geometry.homography((plane - origin) * scale - 0.5, shown - 0.5)
    paint, masks = (
        cv2.warpPerspective(layer, to_frame, size, borderMode=cv2.BORDER_REPLICATE)
        for layer in (paint, masks)
    )
    return Device(paint, *cv2.split(masks))


def _panel_around(picture: Array, kind: str, rng: np.random.Generator) -> Array:
    if rng.random() < 0.25:
        return picture
    center, sides = (picture[:2] + picture[2:]) / 2, picture[2:] - picture[:2]
    upright = kind in ("phone", "tablet") and rng.random() < (0.85 if sides[1] > sides[0] else 0.4)
    shape = np.array([1, _KINDS[kind][0]] if upright else [_KINDS[kind][0], 1])
    panel = shape * (sides / shape).max() * rng.choice([1, rng.uniform(1, 1.5)])
    center = center + (panel - sides) * rng.uniform(-0.15, 0.15, 2)
    return np.concatenate([center - panel / 2, center + panel / 2])


def _viewer(paint: Image, panel: Array, rng: np.random.Generator) -> None:
    """A plain ground, often with bars of icons and words along its top and bottom."""
    level = int(rng.choice([0, 0, 0, *rng.integers((15, 215), (70, 256))]))
    _box(paint, panel, (level,) * 3)
    height = (panel[3] - panel[1]) * rng.uniform(0.03, 0.07)
    for top in (panel[1], panel[1] + height, panel[3] - 2 * height, panel[3] - height):
        if rng.random() < 0.4:
            ground = level if rng.random() < 0.6 else int(rng.choice([30, 235]))
            _box(paint, np.array([panel[0], top, panel[2], top + height]), (ground,) * 3)
            for left in rng.uniform(panel[0], max(panel[0], panel[2] - 3 * height), rng.integers(2, 12)):
                if rng.random() < 0.5:
                    _label(paint, (left, top + height / 5), height * 0.6, (255 - ground,) * 3, rng)
                else:
                    icon = np.array([left, top, left, top]) + height * np.array([0.2, 0.2, 0.8, 0.8])
                    _box(paint, icon, random_color(rng, (0, 1), (0.6, 1)), height * rng.uniform(0, 0.3))


def _keyboard_under(paint: Image, masks: Image, lid: Array, rng: np.random.Generator) -> None:
    """The base reaches toward the camera, so it is drawn as a trapezoid in the lid's plane."""
    width = lid[2] - lid[0]
    depth, flare = width * rng.uniform(0.3, 0.7), width * rng.uniform(0.03, 0.25)
    outline = np.array(
        [
            (lid[0], lid[3]),
            (lid[2], lid[3]),
            (lid[2] + flare, lid[3] + depth),
            (lid[0] - flare, lid[3] + depth),
        ]
    )
    board = keys(rng, (1100, 400))
    deck = cv2.copyMakeBorder(board, 90, 330, 50, 50, cv2.BORDER_CONSTANT, value=board.mean(axis=(0, 1)))
    deck = geometry.shrink(deck, max(32, int(width)))
    to_lid = geometry.homography(geometry.frame_quad(deck), outline)
    cv2.warpPerspective(deck, to_lid, paint.shape[1::-1], paint, borderMode=cv2.BORDER_TRANSPARENT)
    cv2.fillPoly(masks, [outline.astype(np.int32)], (0, 0, 255), cv2.LINE_AA)


def _box(canvas: Image, box: Array, color: Color, radius: float = 0) -> None:
    outline = box[[[0, 1], [2, 1], [2, 3], [0, 3]]][:, None] + radius * ROUNDING
    cv2.fillPoly(canvas, [np.round(outline.reshape(-1, 2) * 16).astype(np.int32)], color, cv2.LINE_AA, 4)


def _label(
    canvas: Image, at: tuple[float, float], height: float, color: Color, rng: np.random.Generator
) -> None:
    rows, columns = canvas.shape[:2]
    if min(at) >= 0:
        write(canvas, word(rng, (1, 3)), (at[0] / columns, at[1] / rows), height / rows, color)
