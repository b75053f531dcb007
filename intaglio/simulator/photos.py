"""One still capture of a document, genuine or under attack.

Every label but `scan` draws its pose, background, light, camera and compression from the same
streams, so that none of them gives the label away.
"""

from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents.geometry import UNIT_SQUARE, expand, homography, project, side_lengths
from intaglio.evaluation.labels import PhotoLabel
from intaglio.simulator import printers, scene, screens
from intaglio.simulator.backgrounds import background
from intaglio.simulator.camera import Camera, Structure
from intaglio.simulator.noise import grain, log_uniform, to_bytes
from intaglio.simulator.pose import Pose

Flaw = Literal["blurred", "glare", "too_dark", "cut_off", "too_small"]


@dataclass(frozen=True)
class Shot:
    image: Image
    """Not compressed yet."""
    quad: Quad
    quality: int
    """The JPEG quality that its camera would save it with."""


def photograph(
    artwork: Image,
    label: PhotoLabel,
    rng: np.random.Generator,
    size: tuple[int, int] = (1080, 1920),
    *,
    pose: Pose | None = None,
    camera: Camera | None = None,
    flaw: Flaw | None = None,
    harsh: bool = False,
) -> Shot:
    """`flaw` spoils the picture past judging. `harsh` allows dim, colored and striped light."""
    staging, optics, attack = rng.spawn(3)
    aspect = artwork.shape[1] / artwork.shape[0]
    camera = camera or Camera.random(optics)
    pose = _spoiled(pose or Pose.random(optics), flaw, optics, size)
    if label == "scan":
        return _scan(
            artwork, replace(pose, tilt=(0, 0), roll=attack.normal(0, 1)), size, attack, camera.quality
        )
    sensor = camera.sensor_size(size)
    quad = pose.quad(aspect, size)
    on_sensor = quad * np.divide(sensor, size)
    image, structure = stage(artwork, label, on_sensor, sensor, staging, attack, harsh)
    if flaw == "glare":
        center = optics.uniform(0.35, 0.65, 2)
        image = scene.add_glare(image, on_sensor, (center[0], center[1]), optics.uniform(0.2, 0.27), 2.0)
    elif flaw == "too_dark":
        image = cv2.convertScaleAbs(image, alpha=optics.uniform(0.03, 0.09))
    elif flaw == "blurred":
        image = _shaken(image, side_lengths(on_sensor)[0] * optics.uniform(0.03, 0.06), optics)
    return Shot(camera.record(image, size, optics, structure), quad, camera.quality)


def stage(
    artwork: Image,
    label: PhotoLabel,
    quad: Quad,
    size: tuple[int, int],
    staging: np.random.Generator,
    attack: np.random.Generator,
    harsh: bool = False,
) -> tuple[Image, Structure | None]:
    """The lit scene in front of the lens."""
    aspect = artwork.shape[1] / artwork.shape[0]
    image, light = background(staging, size), scene.lighting(staging, size, harsh)
    held, on_sheet, shine = staging.random() < 0.3, staging.random() < 0.4, staging.uniform(-1, 0.5)
    paper, structure = printers.paper_color(staging), None
    is_print = label in ("print_gray", "print_color")
    if on_sheet:
        reach = UNIT_SQUARE * 2 - 1
        sheet = (
            UNIT_SQUARE
            + reach
            * staging.uniform((0.04, 0.06), (0.6, 1.8), (2, 2))[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]]
        )
        # A printer puts a document straight on its sheet, and a hand does not.
        turn = staging.spawn(1)[0].normal(0, 0.2 if is_print else 5)
        sheet = _turned(sheet, turn, aspect)
        scene.blend(image, paper, scene.polygon(image, project(sheet, homography(UNIT_SQUARE, quad))))
    if is_print:
        gray = label == "print_gray"
        artwork = printers.reprint(artwork, paper, attack, gray)
        structure = printers.halftone(quad, aspect, scene.polygon(image, quad), attack, gray)
    shadow = 0 if is_print and on_sheet else staging.uniform(0.1, 0.6)
    scene.lay(image, artwork, quad, shadow=shadow, radius=scene.CORNER_RADIUS * attack.choice([0.1, 0.7, 1]))
    if held and not on_sheet:
        scene.hold(image, quad, staging)
    image = scene.illuminate(image, light)
    if shine > 0 and not is_print:
        center = staging.random(2)
        image = scene.add_glare(image, quad, (center[0], center[1]), staging.uniform(0.04, 0.12), shine)
    if label == "screen":
        margin = log_uniform(attack, 0.06, 1.5)
        if attack.random() < 0.25:
            # The artwork open in a viewer, instead of a replayed photo.
            margin = 0
            scene.lay(image, artwork, quad, shadow=0, radius=0)
        room = background(attack, size) if margin < 0.6 else None
        return screens.display(image, expand(quad, margin * (room is not None)), aspect, room, attack)
    return image, structure


def _turned(points: Array, degrees: float, aspect: float) -> Array:
    """About the document's center. The points are in fractions of the document."""
    rotation = cv2.getRotationMatrix2D((aspect / 2, 0.5), degrees, 1)
    return cv2.transform(points[None] * (aspect, 1), rotation)[0] / (aspect, 1)


def _spoiled(pose: Pose, flaw: Flaw | None, rng: np.random.Generator, size: tuple[int, int]) -> Pose:
    if flaw == "too_small":
        return replace(pose, fill=rng.uniform(170, 250) / min(size[0], 1.5 * size[1]))
    if flaw == "cut_off":
        return replace(pose, offset=(rng.choice([-1, 1]) * rng.uniform(0.33, 0.45), pose.offset[1]))
    return pose


def _shaken(image: Image, length: float, rng: np.random.Generator) -> Image:
    """Out of focus, or smeared along a line, by `length` pixels."""
    if rng.random() < 0.5:
        return cv2.GaussianBlur(image, (0, 0), length / 4)
    half, turn = int(length / 2), rng.uniform(0, np.pi)
    end = (half * np.array([np.cos(turn), np.sin(turn)])).astype(int)
    kernel = cv2.line(
        np.zeros((2 * half + 1,) * 2, np.float32), (half - end).tolist(), (half + end).tolist(), 1
    )
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def _scan(artwork: Image, pose: Pose, size: tuple[int, int], rng: np.random.Generator, quality: int) -> Shot:
    """A flatbed: no perspective, even light, a white lid, and color rows that lag each other."""
    quad = pose.quad(artwork.shape[1] / artwork.shape[0], size)
    image = np.full((size[1], size[0], 3), rng.integers(244, 256), np.uint8)
    scene.lay(image, artwork, quad, shadow=rng.uniform(0, 0.3))
    image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, 0.9)).astype(np.float32)
    lag = np.float32(rng.uniform(0, 0.3))
    for channel, rows in ((0, 1), (2, -1)):
        image[..., channel] += lag * (np.roll(image[..., channel], rows, axis=0) - image[..., channel])
    image += grain(rng, size)[..., None] * rng.uniform(0, 2) * (image < 243)
    return Shot(to_bytes(image), quad, quality)
