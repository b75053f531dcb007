"""Staging the overview's examples: things on desks, and pictures held up to the camera."""

import cv2
import numpy as np

from intaglio.arrays import Image, Quad
from intaglio.documents import geometry
from intaglio.simulator import scene, screens, sheets
from intaglio.simulator.backgrounds import Size, background, keys
from intaglio.simulator.devices import device_showing
from intaglio.simulator.moire import moire
from intaglio.simulator.noise import log_uniform, random_color, saturation, smooth_field, to_bytes
from intaglio.simulator.pose import Pose
from intaglio.simulator.textures import woven
from intaglio.training.overview_tones import of_a_print, of_a_screen

# The other copies keep the simulator's plain tones.
_RETONED = 0.75


def look_alike(photograph: Image, room: Image, artwork: Image, rng: np.random.Generator) -> Image:
    """What shares a trait with screens or prints, and is neither."""
    kind = rng.random()
    if kind < 0.2:
        return _switched_off(room, 0, rng)
    if kind < 0.5:
        return dulled(photograph, rng)
    if kind < 0.65:
        # A closed laptop, a tray, a sheet with nothing on it.
        size = (artwork.shape[1], artwork.shape[0])
        shade = 1 + 0.1 * rng.random() * smooth_field(rng, size, (3, 3))
        return lying(to_bytes(shade[..., None] * random_color(rng, (0, 0.4))), room, rng)
    if kind < 0.8:
        return _in_the_room(photograph, room, rng)
    return room if kind < 0.88 else lying(artwork, room, rng)


def _in_the_room(picture: Image, room: Image, rng: np.random.Generator) -> Image:
    """A poster, a label or a book's cover. It is printed, but the photo is of the room."""
    image, margin = room.copy(), int(log_uniform(rng, 1, 40))
    edged = cv2.copyMakeBorder(picture, *[margin] * 4, cv2.BORDER_CONSTANT, value=random_color(rng, (0, 0.7)))
    for _ in range(rng.integers(1, 4)):
        quad = _posed(picture.shape[1] / picture.shape[0], (room.shape[1], room.shape[0]), (0.15, 0.45), rng)
        scene.lay(image, edged, quad + rng.normal(0, 60, 2).astype(np.float32), radius=0)
    return image


def dulled(photograph: Image, rng: np.random.Generator) -> Image:
    """As a poor snapshot: taken at night, or pale and out of focus."""
    if rng.random() < 0.3:
        return cv2.LUT(photograph, to_bytes(255 * np.linspace(0, 1, 256) ** log_uniform(rng, 2, 8)))
    pale = cv2.transform(photograph, saturation(rng.uniform(0.2, 1)))
    return cv2.GaussianBlur(pale, (0, 0), log_uniform(rng, 0.3, 4))


def place(photograph: Image, rng: np.random.Generator) -> Image:
    """A desk or a room: the photograph, a cloth dyed with it, or a drawn one of its size."""
    kind = rng.random()
    if kind < 0.2:
        return woven(photograph, rng)
    return photograph if kind < 0.6 else background(rng, (photograph.shape[1], photograph.shape[0]))


def _posed(aspect: float, size: Size, fills: tuple[float, float], rng: np.random.Generator) -> Quad:
    tilt, offset = rng.uniform(-22, 22, 2), rng.normal(0, 0.06, 2)
    roll = rng.normal(0, rng.choice([2, 8, 20]))
    return Pose((tilt[0], tilt[1]), roll, rng.uniform(*fills), (offset[0], offset[1])).quad(aspect, size)


def lying(flat: Image, desk: Image, rng: np.random.Generator) -> Image:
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
        # A phone's torch, or a tone curve, makes a document glow as a screen does.
        image = screens.glowing(image, rng)
    if rng.random() < 0.3:
        image = scene.add_glare(
            image, quad, (rng.random(), rng.random()), rng.uniform(0.04, 0.2), rng.random()
        )
    if rng.random() < 0.35:
        cropped = geometry.expand(quad, rng.uniform(-0.03, 0.06)) + rng.normal(0, 2, (4, 2))
        return geometry.rectify(image, cropped, *size)
    return image


def _switched_off(room: Image, raised: float, rng: np.random.Generator) -> Image:
    """A device whose screen only mirrors the room, `raised` frame heights above the center."""
    size, image, aspect = (room.shape[1], room.shape[0]), room.copy(), rng.choice([0.5, 1.6])
    quad = _posed(aspect, size, (0.35, 1.1), rng) - np.array([0, raised * size[1]], np.float32)
    device = device_showing(quad, aspect, size, rng)
    scene.blend(image, device.paint, device.body)
    mirrored = cv2.blur(room[::-1], (int(log_uniform(rng, 3, 60)),) * 2)
    scene.blend(
        image, cv2.convertScaleAbs(mirrored, None, rng.uniform(0, 0.25), rng.uniform(0, 40)), device.panel
    )
    return image


def filling(picture: Image, rng: np.random.Generator) -> tuple[Image, Quad]:
    """Where a copy's picture lies in a frame of its own size. A careful forger leaves a sliver at most."""
    frame = geometry.frame_quad(picture)
    askew = rng.normal(0, rng.uniform(0.005, 0.025), (4, 2)) * frame[2]
    return picture, (geometry.expand(frame, rng.uniform(-0.02, 0.08)) + askew).astype(np.float32)


def held_up(picture: Image, size: Size, most_fill: float, rng: np.random.Generator) -> tuple[Image, Quad]:
    picture = cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE) if rng.random() < 0.3 else picture
    return picture, _posed(picture.shape[1] / picture.shape[0], size, (0.45, most_fill), rng)


def on_screen(picture: Image, quad: Quad, room: Image, rng: np.random.Generator) -> Image:
    image = room.copy()
    scene.lay(image, picture, geometry.expand(quad, 0.005), radius=0, shadow=0)
    # These frames are small, and a screen's pixels far finer than theirs.
    image, _ = screens.display(image, quad, picture.shape[1] / picture.shape[0], room, rng, pitch=0.8)
    if rng.random() < 0.4:
        size = (image.shape[1], image.shape[0])
        waves = cv2.resize(moire((size[0] // 2, size[1] // 2), rng), size, interpolation=cv2.INTER_CUBIC)
        scene.blend(image, to_bytes(image * waves), scene.polygon(image, quad))
    if rng.random() < 0.25:
        scene.hold(image, geometry.expand(quad, 0.1), rng)
    return of_a_screen(image, rng) if rng.random() < _RETONED else image


def on_paper(picture: Image, quad: Quad, desk: Image, rng: np.random.Generator) -> Image:
    image = sheets.printed(picture, quad, desk, rng)
    return of_a_print(image, desk, rng) if rng.random() < _RETONED else image
