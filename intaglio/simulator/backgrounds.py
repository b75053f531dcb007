"""What lies around a document: desks, cloth, keyboards, printed pages and clutter."""

from functools import cache

import cv2
import numpy as np
from skimage import data

from intaglio.arrays import Image
from intaglio.documents.geometry import frame_quad, homography
from intaglio.simulator.designs import word
from intaglio.simulator.lettering import write
from intaglio.simulator.noise import log_uniform, random_color, smooth_field, to_bytes

Size = tuple[int, int]

# The public-domain and CC0 photographs that install with scikit-image.
_PHOTOGRAPHS = ("astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket")


def background(rng: np.random.Generator, size: Size) -> Image:
    kinds = (_plain, _wood, _wood, _cloth, _keyboard, page, photograph_crop, photograph_crop)
    image = kinds[rng.integers(len(kinds))](rng, size)
    if rng.random() < 0.35:
        outline = _outline(rng, size, rng.uniform(0.4, 1))
        mask = cv2.fillPoly(np.zeros(size[::-1], np.uint8), [outline], 1)
        cv2.copyTo(kinds[rng.integers(len(kinds))](rng, size), mask, image)
    if rng.random() < 0.45:
        for _ in range(rng.integers(1, 25)):
            drop_object(image, rng)
    return image


def drop_object(image: Image, rng: np.random.Generator) -> None:
    """A cable, pen, box or cap, drawn in place."""
    size = (image.shape[1], image.shape[0])
    color, unit = random_color(rng), max(size)
    kind = rng.integers(4)
    if kind == 0:
        path = cv2.resize(rng.uniform(-0.2, 1.2, (4, 2)), (2, 40), interpolation=cv2.INTER_CUBIC) * size
        thickness = max(1, int(unit * rng.uniform(0.004, 0.02)))
        cv2.polylines(
            image, [path.astype(np.int32)], False, random_color(rng, (0, 0.3)), thickness, cv2.LINE_AA
        )
    elif kind == 1:
        axes = (unit * rng.uniform(0.02, 0.2), unit * rng.uniform(0.02, 0.1))
        cv2.ellipse(image, (tuple(rng.random(2) * size), axes, rng.uniform(0, 180)), color, -1, cv2.LINE_AA)
    else:
        outline = _outline(rng, size, rng.uniform(0.05, 0.4))
        cv2.fillPoly(image, [outline], color, cv2.LINE_AA)
        cv2.polylines(image, [outline], True, random_color(rng, (0, 0.3)), max(1, unit // 400), cv2.LINE_AA)


def _outline(rng: np.random.Generator, size: Size, length: float) -> np.ndarray:
    sides = (max(size) * length, max(size) * length * log_uniform(rng, 0.1, 1))
    return cv2.boxPoints((tuple(rng.random(2) * size), sides, rng.uniform(0, 180))).astype(np.int32)


def _tinted(color: tuple[float, ...], shade: np.ndarray) -> Image:
    return cv2.merge([to_bytes(shade * np.float32(level)) for level in color])


def _askew(image: Image, rng: np.random.Generator, size: Size) -> Image:
    """Seen from some angle, and mirrored at its edges to fill the frame."""
    frame = frame_quad(image)
    view = (frame + rng.normal(0, 0.05, (4, 2)) * frame[2] - frame[2] / 2) * max(size) / max(frame[2])
    turn = rng.normal(0, 0.15) + rng.choice([0, 0, 0, np.pi / 2, rng.uniform(0, np.pi)])
    view = view @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) + np.divide(size, 2)
    return cv2.warpPerspective(image, homography(frame, view), size, borderMode=cv2.BORDER_REFLECT)


def _plain(rng: np.random.Generator, size: Size) -> Image:
    return _tinted(random_color(rng, (0, 0.4), (0.1, 1)), 1 + 0.04 * smooth_field(rng, size, (4, 4)))


def _wood(rng: np.random.Generator, size: Size) -> Image:
    square = (min(max(size), 900),) * 2
    figure = 0.1 * smooth_field(rng, square, (14, 3)) + rng.uniform(0.02, 0.1) * smooth_field(
        rng, square, (200, 12)
    )
    red = rng.uniform(70, 225)
    return _askew(
        _tinted((red, red * rng.uniform(0.5, 0.8), red * rng.uniform(0.2, 0.5)), 1 + figure), rng, size
    )


def _cloth(rng: np.random.Generator, size: Size) -> Image:
    cells = int(log_uniform(rng, 15, 400))
    weave = rng.uniform(0.04, 0.25) * smooth_field(rng, size, (cells, cells * size[1] // size[0]))
    return _tinted(
        random_color(rng, (0, 0.7), (0.1, 0.9)), 1 + weave + 0.08 * smooth_field(rng, size, (5, 5))
    )


def _keyboard(rng: np.random.Generator, size: Size) -> Image:
    return _askew(keys(rng, (600, 600)), rng, size)


def keys(rng: np.random.Generator, size: Size) -> Image:
    shade = int(rng.choice([25, 40, 60, 215]))
    image = np.full((size[1], size[0], 3), shade // 2, np.uint8)
    key = int(rng.uniform(45, 110))
    for top in range(0, size[1], key):
        for left in range(-int(rng.integers(key)), size[0], key):
            cv2.rectangle(image, (left + 4, top + 4), (left + key - 5, top + key - 5), (shade,) * 3, -1)
            at = ((left + key / 4) / size[0], (top + key / 6) / size[1])
            write(image, chr(rng.integers(65, 91)), at, key / (2.5 * size[1]), (255 - shade,) * 3)
    return image


def page(rng: np.random.Generator, size: Size) -> Image:
    image = np.full((700, 700, 3), random_color(rng, (0, 0.15), (0.75, 1)), np.uint8)
    height = log_uniform(rng, 0.018, 0.05)
    for top in np.arange(rng.uniform(0, 0.2), rng.uniform(0.7, 1), height * 1.15):
        if rng.random() < 0.9:
            line = _sentence(int(rng.integers(40)))[: int(rng.uniform(1.6, 2.1) / height)]
            write(image, line, (0.05, float(top)), height, (35, 35, 35), weight=1)
    return _askew(image, rng, size)


@cache
def _sentence(seed: int) -> str:
    rng = np.random.default_rng(seed)
    return " ".join(word(rng, (1, 3)).lower() for _ in range(24))


@cache
def _photograph(name: str) -> Image:
    image = getattr(data, name)()
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)


def photograph_crop(rng: np.random.Generator, size: Size) -> Image:
    image = _photograph(_PHOTOGRAPHS[rng.integers(len(_PHOTOGRAPHS))])
    side = int(min(image.shape[:2]) * rng.uniform(0.5, 1))
    top, left = (rng.integers(extent - side + 1) for extent in image.shape[:2])
    crop = cv2.multiply(image[top : top + side, left : left + side], (*rng.uniform(0.6, 1.15, 3), 0))
    return _askew(crop, rng, size)
