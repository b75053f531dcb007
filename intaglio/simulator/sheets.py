"""A picture on paper: a photo lab's print, an office sheet or a page, which never lies quite flat."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry
from intaglio.simulator import printers, scene
from intaglio.simulator.backgrounds import Size, page
from intaglio.simulator.noise import Color, log_uniform, smooth_field, to_bytes


def printed(picture: Image, shown: Quad, desk: Image, rng: np.random.Generator) -> Image:
    """The scene in which a print on `desk` has the picture at `shown`."""
    size, paper = (desk.shape[1], desk.shape[0]), printers.paper_color(rng)
    inked = printers.reprint(_in_gamut(picture, rng), paper, rng, gray=rng.random() < 0.12)
    sheet, outline = _sheet_around(inked, paper, rng)
    outline = geometry.project(outline, geometry.homography(geometry.frame_quad(picture), shown))
    image = desk.copy()
    scene.lay(image, _handled(sheet, rng), outline, radius=0, shadow=rng.uniform(0, 0.6))
    if rng.random() < 0.2:
        scene.hold(image, outline, rng)
    light = scene.lighting(rng, size, harsh=rng.random() < 0.15)
    # The camera takes out the lamp's color, which would otherwise become the sign of a print.
    balanced = light * np.float32(rng.uniform(0.85, 1.15)) / light[::8, ::8].mean(axis=(0, 1))
    return scene.illuminate(_curled(image, rng), balanced)


def _in_gamut(picture: Image, rng: np.random.Generator) -> Image:
    """Plain paper soaks up ink: vivid colors fade more than pale ones, and dark ones turn to mud."""
    size, levels = (picture.shape[1], picture.shape[0]), picture.astype(np.float32)
    luma = cv2.cvtColor(levels, cv2.COLOR_RGB2GRAY)[..., None]
    chroma = cv2.transform(levels - luma, np.eye(3) + rng.normal(0, 0.06, (3, 3)))
    most = log_uniform(rng, 35, 250) * (0.3 + np.minimum(luma / 150, 0.7))
    mottle = smooth_field(rng, size, (size[0] // 2, size[1] // 2))[..., None] * np.float32(rng.uniform(0, 3))
    return to_bytes(luma + most * np.tanh(chroma / most) + mottle)


def _sheet_around(inked: Image, paper: Color, rng: np.random.Generator) -> tuple[Image, Array]:
    """The sheet, and its corners in pixels of the picture."""
    height, width = inked.shape[:2]
    kind = rng.choice(["borderless", "bordered", "office", "page"], p=(0.2, 0.25, 0.35, 0.2))
    shares = {"borderless": np.zeros(4), "bordered": np.full(4, log_uniform(rng, 0.015, 0.08))}
    margins = shares.get(kind, np.exp(rng.uniform(np.log(0.03), np.log(0.7), 4)))
    left, top, right, bottom = (margins * min(width, height)).astype(int).tolist()
    size = (left + width + right, top + height + bottom)
    sheet = page(rng, size) if kind == "page" else np.full((*size[::-1], 3), paper, np.uint8)
    sheet[top : top + height, left : left + width] = inked
    return sheet, geometry.corners(*size) - (left, top)


def _handled(sheet: Image, rng: np.random.Generator) -> Image:
    """With the printer's banding, the shade of dents and folds, and the sheen of ink."""
    size = (sheet.shape[1], sheet.shape[0])
    bands = (2, int(log_uniform(rng, 10, 150)))[:: rng.choice([-1, 1])]
    banding = smooth_field(rng, size, (bands[0], bands[1])) * np.float32(0.07 * rng.random() ** 3)
    shade = 1 + smooth_field(rng, size, (4, 5)) * np.float32(rng.uniform(0, 0.05))
    for _ in range(rng.choice([0, 0, 0, 1, 3])):
        shade += _fold(size, rng)
    sheen = np.maximum(smooth_field(rng, size, (3, 2)), 0) * np.float32(60 * rng.random() ** 2)
    return to_bytes((sheet + (255 - sheet) * (banding + sheen / 255)[..., None]) * shade[..., None])


def _fold(size: Size, rng: np.random.Generator) -> Array:
    turn = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    down, across = np.indices(size[::-1]) - rng.uniform(0.2, 0.8, (2, 1, 1)) * np.reshape(
        size[::-1], (2, 1, 1)
    )
    distance = (across * np.cos(turn) + down * np.sin(turn)) / max(size)
    return np.sign(distance) * np.exp(-np.abs(distance) / log_uniform(rng, 0.01, 0.2)) * rng.normal(0, 0.04)


def _curled(image: Image, rng: np.random.Generator) -> Image:
    size, reach = (image.shape[1], image.shape[0]), np.float32(0.008 * rng.random() * max(image.shape))
    down, across = (
        place + smooth_field(rng, size, (3, 3)) * reach for place in np.indices(size[::-1], np.float32)
    )
    return cv2.remap(image, across, down, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
