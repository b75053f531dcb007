"""A display showing a picture: its tone, its subpixel grid and its refresh bands."""

import cv2
import numpy as np

from intaglio.arrays import Array, Gray, Image, Quad
from intaglio.documents import geometry
from intaglio.simulator.backgrounds import Size
from intaglio.simulator.camera import Structure, harmonic, plane_coordinates, steepened
from intaglio.simulator.devices import device_showing
from intaglio.simulator.moire import moire
from intaglio.simulator.noise import log_uniform, saturation, smooth_field, to_bytes
from intaglio.simulator.scene import blend, illuminate

# Sensor pixels for each of the screen's: from a phone, whose pixels no lens resolves, to a monitor close up.
PITCHES = (0.8, 5.5)


def display(
    picture: Image, shown: Quad, aspect: float, room: Image | None, rng: np.random.Generator, pitch: float = 0
) -> tuple[Image, Structure]:
    """The scene in which a screen shows the part of `picture` within `shown`.

    Without a `room` for the device to stand in, the picture fills the frame. Without a `pitch`, one is drawn.
    """
    size = (picture.shape[1], picture.shape[0])
    pitch = pitch or log_uniform(rng, *PITCHES)
    # A viewer's scaling, and a picture with fewer pixels than the screen, blur beyond the pitch.
    image = cv2.GaussianBlur(picture, (0, 0), pitch * log_uniform(rng, 0.2, 0.8))
    if room is None:
        return glowing(image, rng), _pixel_grid(shown, aspect, pitch, np.full(size[::-1], 255, np.uint8), rng)

    device = device_showing(shown, aspect, size, rng)
    blend(image, device.paint, 255 - device.picture)
    image = glowing(image, rng)
    # The camera exposes and balances for the screen, which leaves the room dim and warm.
    light = log_uniform(rng, 0.25, 1.1) * np.exp(np.array([1, 0, -1.5]) * rng.uniform(-0.03, 0.2))
    around = room.copy()
    blend(around, device.paint, device.body)
    blend(image, cv2.transform(around, np.diag(light)), 255 - device.panel)
    mirrored = cv2.GaussianBlur(geometry.shrink(room[::-1, ::-1], 160), (0, 0), log_uniform(rng, 0.4, 6))
    reflection = cv2.resize(cv2.convertScaleAbs(mirrored, alpha=0.3 * rng.random() ** 2), size)
    cv2.add(image, reflection, image, device.body)
    return image, _pixel_grid(shown, aspect, pitch, device.panel, rng)


def glowing(image: Image, rng: np.random.Generator) -> Image:
    """Through a second tone curve, with the backlight's white, its leak into black, and its falloff."""
    levels = np.linspace(0, 1, 256)[:, None] ** (rng.uniform(0.85, 1.45) * rng.uniform(0.95, 1.05, 3))
    levels = steepened(levels, rng.uniform(0, 0.6))
    white = np.exp(np.array([-0.8, 0, 1]) * rng.normal(0.05, 0.07) + rng.normal(0, 0.02, 3))
    black = rng.choice([0, log_uniform(rng, 4, 40)]) * np.exp(np.array([-0.2, -0.2, 1]) * rng.uniform(0, 0.8))
    image = cv2.LUT(image, to_bytes(black + (255 - black) * levels * white * rng.uniform(0.85, 1.25))[None])
    image = cv2.transform(image, saturation(rng.uniform(0.85, 1.35)))
    falloff = rng.normal(0, rng.uniform(0, 0.1), (2, 2, 1)) + rng.normal(0, 0.015, (2, 2, 3))
    # From close up, the corners of an LCD are seen at a slant, and are dimmer than its middle.
    down, across = (np.linspace(-1, 1, 17) - middle for middle in rng.normal(0, 0.2, 2))
    slant = down[:, None] ** 2 * rng.uniform(0.4, 1) + across**2 * rng.uniform(0.4, 1) - 0.2
    slant *= rng.uniform(0, 0.4)
    falloff = cv2.resize(falloff, (17, 17)) - slant[..., None] * (rng.random() < 0.5)
    return illuminate(image, cv2.resize(np.exp(falloff).astype(np.float32), image.shape[1::-1]))


def _pixel_grid(quad: Quad, aspect: float, pitch: float, panel: Gray, rng: np.random.Generator) -> Structure:
    size: Size = (panel.shape[1], panel.shape[0])
    contrast = log_uniform(rng, 0.2, 1)
    stripes, rows, gaps = contrast * rng.uniform((0.2, 0.05, 0), (0.7, 0.4, 0.25))
    turned, staggered = rng.random() < 0.35, rng.random() < 0.2
    bands = rng.uniform(0.01, 0.06) * (rng.random() < 0.2), log_uniform(rng, 30, 400)
    # A lens bends the grid by a pixel or so, which is enough to curl its moire.
    distortion = smooth_field(rng, size, (3, 3)) * np.float32(log_uniform(rng, 0.05, 1))
    focus = np.exp(smooth_field(rng, size, (2, 2)) * np.float32(rng.uniform(0, 0.5)))

    # Video modes skip and bin the sensor's rows, which folds the grid down once more.
    folds, own = rng.random() < 0.5, rng.spawn(1)[0]

    def structure(light: Array, blur: float) -> Array:
        folded = moire(size, own) - 1 if folds else np.zeros((1, 1, 3), np.float32)
        x, y = (axis / np.float32(pitch) + distortion for axis in plane_coordinates(quad, aspect, size))
        if turned:
            x, y = y, x
        shared = harmonic(y, 1 / pitch, blur, rows) + harmonic(x + 1 / 6, 1 / pitch, blur, gaps)
        shared += harmonic(3 * x, 3 / pitch, blur, 0.2 * contrast)
        shared += harmonic(np.arange(size[1], dtype=np.float32)[:, None] / bands[1], 0, 0, bands[0])
        lit = panel * focus * np.float32(1 / 255)
        for channel in range(3):
            if staggered and channel != 1:
                # Diamond OLED layouts put red and blue on alternate squares of a checkerboard.
                phases = [((x + sign * y) / 2 + channel / 4, 0.707, 0.5) for sign in (1, -1)]
            else:
                phases = [(x - channel / 3, 1, 1), (2 * (x - channel / 3), 2, 0.5)]
            grid = sum(
                harmonic(phase, order / pitch, blur, stripes * share) for phase, order, share in phases
            )
            light[..., channel] *= 1 + lit * (shared + grid + folded[..., channel])
        return light

    return structure
