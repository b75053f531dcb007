"""Simulated captures of one picture, bona fide and as each kind of copy, at the camera's own resolution."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image as Pillow

from intaglio.arrays import Image, Quad
from intaglio.documents import geometry
from intaglio.evaluation.labels import PhotoLabel
from intaglio.simulator import printers, screens
from intaglio.simulator.camera import Camera, compressed, filmed, toned
from intaglio.simulator.clips import film
from intaglio.simulator.designs import Design, Holder
from intaglio.simulator.noise import log_uniform, smooth_field, to_bytes
from intaglio.simulator.photos import photograph
from intaglio.simulator.pose import Pose

WINDOW = (448, 336)
_WHOLE = (704, 528)
# A messenger takes a 12-megapixel photo down to 1,280 pixels.
_MOST_SHRUNK = 3.2


def document_shot(artwork: Image, label: PhotoLabel, rng: np.random.Generator) -> tuple[Image, Quad]:
    """The whole document, or a window on one that is larger, as in a full-size photo."""
    if label == "scan" and rng.random() < 0.3:
        image = geometry.shrink(artwork, int(rng.integers(600, 1300)))
        return compressed(image, int(rng.integers(60, 99))), geometry.frame_quad(image)
    pose, whole = Pose.random(rng), rng.random() < 0.35
    camera, size, shrunk = _camera(_WHOLE if whole else WINDOW, 2 if whole else _MOST_SHRUNK, rng)
    roll, fill = rng.normal(0, 5) + 90 * (rng.random() < 0.15), log_uniform(rng, 1.2, 3.5)
    pose = replace(pose, roll=roll, fill=rng.uniform(0.7, 1) if whole else fill)
    shot = photograph(artwork, label, rng, size, pose=pose, camera=camera, harsh=rng.random() < 0.25)
    quad = np.clip(shot.quad, 0, size).astype(np.float32)
    return _saved(shot.image, quad, shrunk, label != "scan", rng)


def close_shot(picture: Image, label: PhotoLabel, rng: np.random.Generator) -> tuple[Image, Quad]:
    """A window that a real photograph fills. It keeps its own camera's grain, on a screen too."""
    camera, size, shrunk = _camera(WINDOW, _MOST_SHRUNK, rng)
    sensor = camera.sensor_size(size)
    image, structure = geometry.resize(picture, *sensor), None
    pose = replace(Pose.random(rng), fill=log_uniform(rng, 1.5, 5), roll=rng.normal(0, rng.choice([1, 8])))
    quad = pose.quad(4 / 3, sensor)
    if label == "screen":
        image, structure = screens.display(image, quad, 4 / 3, None, rng)
    elif label != "genuine":
        image = printers.reprint(image, printers.paper_color(rng), rng, gray=False)
        structure = printers.halftone(quad, 4 / 3, np.full(sensor[::-1], 255, np.uint8), rng, gray=False)
    image = cv2.convertScaleAbs(image, alpha=log_uniform(rng, 0.15 if rng.random() < 0.15 else 0.7, 1.1))
    if label == "genuine" and rng.random() < 0.4:
        image = geometry.resize(image, *size)
    else:
        image = camera.record(image, size, rng, structure)
    return _saved(image, geometry.frame_quad(image), shrunk, True, rng)


def clip_frames(seed: int, rng: np.random.Generator) -> Iterator[tuple[PhotoLabel, Image, Quad]]:
    """A frame and its replay. A hologram's rainbow and a laminate's glare must count for neither."""
    design, holder, cropped = Design(seed), Holder.from_seed(seed), rng.random() < 0.3
    size = (int(rng.choice([640, 1024])), 0) if cropped else (1024, 576)
    frame = next(film(design, holder, "genuine", rng, seconds=0.2, cropped=cropped, size=size))
    first = filmed(frame.image, int(rng.integers(18, 30)))
    yield "genuine", first, frame.quad
    shown, structure = screens.display(first, frame.quad, design.aspect, None, rng)
    again = Camera.random(rng).record(shown, (first.shape[1], first.shape[0]), rng, structure)
    yield "screen", filmed(again, int(rng.integers(18, 30))), frame.quad


def passed_on(image: Image, quad: Quad, factor: float, rng: np.random.Generator) -> tuple[Image, Quad]:
    """Through a messenger, whose scaling may alias."""
    width, height = (round(side / factor) for side in image.shape[1::-1])
    if rng.random() < 0.5:
        smaller = geometry.resize(image, width, height)
    else:
        smaller = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    return compressed(smaller, int(rng.integers(50, 93))), quad / np.float32(factor)


def _camera(
    window: tuple[int, int], most: float, rng: np.random.Generator
) -> tuple[Camera, tuple[int, int], float]:
    """A camera, the size that it saves, and by how much that is then shrunk to give the window."""
    camera, shrunk = Camera.random(rng), log_uniform(rng, 1.1, most) if rng.random() < 0.5 else 1
    defocus = log_uniform(rng, 1, 4) if rng.random() < 0.1 else 1
    oversampling, blur = min(camera.oversampling, most / shrunk), camera.blur * defocus
    camera = replace(camera, oversampling=oversampling, blur=blur, color_blur=rng.uniform(0.2, 1.1))
    return camera, (2 * round(window[0] * shrunk / 2), 2 * round(window[1] * shrunk / 2)), shrunk


def _mottled(image: Image, rng: np.random.Generator) -> Image:
    """Noise reduction in dim light leaves blotches of color."""
    size, width = (image.shape[1], image.shape[0]), log_uniform(rng, 1.5, 7)
    cells = (int(size[0] / width), int(size[1] / width))
    blotches = cv2.merge([smooth_field(rng, size, cells) for _ in range(3)]) * log_uniform(rng, 1, 5)
    return to_bytes(image + blotches - blotches.mean(axis=2, keepdims=True))


def _in_a_palette(image: Image, rng: np.random.Generator) -> Image:
    """As an 8-bit PNG. A window gets only its share of the whole picture's colors."""
    original = Pillow.fromarray(image)
    reduced = original.quantize(int(log_uniform(rng, 48, 256)))
    return np.asarray((original.quantize(palette=reduced) if rng.random() < 0.4 else reduced).convert("RGB"))


def _saved(
    image: Image, quad: Quad, shrunk: float, by_phone: bool, rng: np.random.Generator
) -> tuple[Image, Quad]:
    if by_phone and rng.random() < 0.5:
        image = toned(image, rng)
    if by_phone and rng.random() < 0.2:
        image = _mottled(image, rng)
    if by_phone and shrunk < 1.8 and rng.random() < 0.45:
        # Capture SDKs save a video frame as a JPEG.
        image = filmed(image, int(rng.integers(20, 34)))
    elif by_phone and rng.random() < 0.5:
        # Phones also raise the contrast of detail that is coarser than their sharpening reaches.
        strength, around = rng.uniform(0, 0.9), cv2.blur(image, (2 * int(rng.integers(2, 7)) + 1,) * 2)
        image = cv2.addWeighted(image, 1 + strength, around, -strength, 0)
    if by_phone and rng.random() < 0.15:
        # A capture SDK straightens what it crops, and interpolation leaves faint waves of its own.
        frame = geometry.frame_quad(image)
        askew = geometry.expand(frame, -rng.uniform(0.01, 0.12)) + rng.normal(0, 0.01, (4, 2)) * frame[2]
        image = geometry.rectify(image, askew, *image.shape[1::-1])
    if shrunk > 1 or rng.random() < 0.15:
        return passed_on(image, quad, shrunk, rng)
    if rng.random() < 0.85:
        image = compressed(image, int(rng.integers(60, 97)))
    return (_in_a_palette(image, rng) if rng.random() < 0.12 else image), quad
