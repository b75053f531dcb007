"""Whole frames with and without a lit screen in them, as small as the overview network sees them."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.checks.deepqd import overview_of
from intaglio.documents import geometry
from intaglio.simulator import scene, screens
from intaglio.simulator.backgrounds import Size, background, keys
from intaglio.simulator.camera import Camera, compressed
from intaglio.simulator.devices import device_showing
from intaglio.simulator.noise import log_uniform, random_color, smooth_field, to_bytes
from intaglio.simulator.pose import Pose
from intaglio.simulator.textures import woven
from intaglio.training.material import Artworks, Photographs
from intaglio.training.parallel import in_parallel
from intaglio.training.run import TrainingRun

SETS = 1200
"""Each is two pictures, seen directly and on a screen."""
SHOWN = frozenset({"genuine", "print_gray", "print_color"})
"""The captures that lend their pictures."""
_SIZES = ((336, 448), (448, 336), (270, 480), (480, 270))


def examples(run: TrainingRun) -> tuple[Array, Array]:
    """The frames, and whether each shows a screen."""
    frames = np.concatenate([*in_parallel(_set, _material(run))])
    return frames, np.arange(len(frames)) % 2 == 1


def _material(run: TrainingRun) -> Iterator[tuple[Image, list[Image], Size, np.random.Generator]]:
    count, rng = max(2, round(SETS * run.effort)), np.random.default_rng(run.seed)
    artworks = Artworks(run, min(2 + count // 30, 100), 480)
    photographs = Photographs(run, SHOWN, 900)
    for done in range(count):
        size = _SIZES[rng.integers(len(_SIZES))]
        parts = [photographs.pick(rng, size[0] / size[1], least) for least in (400, 200, 200)]
        yield artworks.pick(rng), [geometry.resize(part, *size) for part in parts], size, rng.spawn(1)[0]
        run.progress("simulating screens", done + 1, count)


def _set(artwork: Image, photographs: list[Image], size: Size, rng: np.random.Generator) -> Array:
    subject, *places = photographs
    desk, room = (_place(photograph, rng) for photograph in places)
    kind, other = rng.random(), subject
    if kind < 0.15:
        # Anything flat lies on desks, so that a rectangle with a picture in it is not yet a screen.
        other = _lying(subject, room, rng)
    elif kind < 0.27:
        other = _switched_off(room, 0, rng)
    elif kind < 0.4:
        # Nor is a light in the dark.
        other = cv2.LUT(subject, to_bytes(255 * np.linspace(0, 1, 256) ** log_uniform(rng, 2, 8)))
    elif kind < 0.5:
        other = room
    frames = []
    for picture, flat, around in ((_lying(artwork, desk, rng), artwork, room), (other, subject, desk)):
        frames += [_recorded(picture, rng), _recorded(_on_screen(picture, flat, around, rng), rng)]
    return np.stack(frames)


def _place(photograph: Image, rng: np.random.Generator) -> Image:
    kind = rng.random()
    if kind < 0.2:
        return woven(photograph, rng)
    return photograph if kind < 0.6 else background(rng, (photograph.shape[1], photograph.shape[0]))


def _posed(aspect: float, size: Size, fills: tuple[float, float], rng: np.random.Generator) -> Quad:
    tilt, offset = rng.uniform(-22, 22, 2), rng.normal(0, 0.06, 2)
    roll = rng.normal(0, rng.choice([2, 8, 20]))
    return Pose((tilt[0], tilt[1]), roll, rng.uniform(*fills), (offset[0], offset[1])).quad(aspect, size)


def _lying(flat: Image, desk: Image, rng: np.random.Generator) -> Image:
    """On a desk, and often on something that a bezel could be taken for."""
    size, aspect, image = (desk.shape[1], desk.shape[0]), flat.shape[1] / flat.shape[0], desk.copy()
    quad, under = _posed(aspect, size, (0.45, 0.95), rng), rng.random()
    if under < 0.2:
        # A passport's cover, a wallet, a mouse mat.
        color = random_color(rng, (0, 0.9), (0.03, 0.45))
        leather = to_bytes((1 + 0.12 * smooth_field(rng, (120, 80), (40, 30)))[..., None] * color)
        margin = log_uniform(rng, 0.01, 0.4)
        shift = rng.normal(0, 0.3 * margin, 2) * geometry.side_lengths(quad)[0]
        scene.lay(image, leather, (geometry.expand(quad, margin) + shift).astype(np.float32))
    elif under < 0.35:
        image = _switched_off(desk, rng.uniform(0, 0.7), rng)
    elif under < 0.55:
        board = cv2.convertScaleAbs(keys(rng, (1300, 450)), alpha=rng.uniform(0.4, 1.2))
        board = cv2.copyMakeBorder(board, 50, 70, 30, 30, cv2.BORDER_CONSTANT, value=board.mean(axis=(0, 1)))
        wider = geometry.UNIT_SQUARE * (3.2, 1.4) * rng.uniform(1, 1.6) - rng.uniform((0.2, 0.1), (2, 0.4))
        scene.lay(image, board, geometry.project(wider, geometry.homography(geometry.UNIT_SQUARE, quad)))
    if rng.random() < 0.2:
        flat = scene.illuminate(flat, scene.lighting(rng, (flat.shape[1], flat.shape[0])))
    scene.lay(image, flat, quad, shadow=rng.uniform(0, 0.6), radius=scene.CORNER_RADIUS * rng.random())
    if rng.random() < 0.3:
        scene.hold(image, quad, rng)
    image = scene.illuminate(image, scene.lighting(rng, size, harsh=rng.random() < 0.25))
    if rng.random() < 0.3:
        image = scene.add_glare(
            image, quad, (rng.random(), rng.random()), rng.uniform(0.04, 0.2), rng.random()
        )
    if rng.random() < 0.2:
        return geometry.rectify(image, geometry.expand(quad, rng.uniform(-0.02, 0.06)), *size)
    return image


def _switched_off(place: Image, raised: float, rng: np.random.Generator) -> Image:
    """A device whose screen only mirrors the room, `raised` frame heights above the center."""
    size, image, aspect = (place.shape[1], place.shape[0]), place.copy(), rng.choice([0.5, 1.6])
    quad = _posed(aspect, size, (0.35, 1.1), rng) - np.array([0, raised * size[1]], np.float32)
    device = device_showing(quad, aspect, size, rng)
    scene.blend(image, device.paint, device.body)
    mirrored = cv2.blur(place[::-1], (int(log_uniform(rng, 3, 60)),) * 2)
    scene.blend(
        image, cv2.convertScaleAbs(mirrored, None, rng.uniform(0, 0.25), rng.uniform(0, 40)), device.panel
    )
    return image


def _on_screen(picture: Image, flat: Image, room: Image, rng: np.random.Generator) -> Image:
    size = (room.shape[1], room.shape[0])
    if rng.random() < 0.3 or picture.mean() < 50:
        picture = flat
    elif rng.random() < 0.3:
        picture = np.ascontiguousarray(np.rot90(picture))
    aspect = picture.shape[1] / picture.shape[0]
    quad, image = _posed(aspect, size, (0.45, 1.3), rng), room.copy()
    scene.lay(image, picture, geometry.expand(quad, 0.005), radius=0, shadow=0)
    image, _ = screens.display(image, quad, aspect, room, rng)
    if rng.random() < 0.2:
        scene.hold(image, geometry.expand(quad, 0.1), rng)
    return image


def _recorded(image: Image, rng: np.random.Generator) -> Image:
    if rng.random() < 0.5:
        camera = replace(Camera.random(rng), oversampling=1, blur=log_uniform(rng, 0.3, 1.5))
        image = camera.record(image, (image.shape[1], image.shape[0]), rng)
    if rng.random() < 0.08:
        # Video apps pad a clip to another shape with black.
        across, down = rng.permutation([0, int(rng.integers(10, 200))]).tolist()
        image = cv2.copyMakeBorder(image, down, down, across, across, cv2.BORDER_CONSTANT)
    image = cv2.convertScaleAbs(image, alpha=log_uniform(rng, 0.3 if rng.random() < 0.15 else 0.8, 1.15))
    return overview_of(compressed(image, int(rng.integers(60, 97))))
