"""A display showing a picture: its tone, its subpixel grid and its refresh bands."""

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents.geometry import expand
from intaglio.simulator.backgrounds import background
from intaglio.simulator.camera import Structure, harmonic, plane_coordinates
from intaglio.simulator.noise import log_uniform, random_color, smooth_field, to_bytes
from intaglio.simulator.scene import blend, polygon


def display(picture: Image, quad: Quad, aspect: float, rng: np.random.Generator) -> tuple[Image, Structure]:
    """The scene in which a screen, parallel to the document at `quad`, shows the picture."""
    size = (picture.shape[1], picture.shape[0])
    # Sensor pixels for each of the screen's: from a phone seen from afar to a monitor seen close up.
    pitch = log_uniform(rng, 1.15, 4.5)
    levels = np.linspace(0, 1, 256)[:, None] ** (rng.uniform(0.95, 1.45) * rng.uniform(0.95, 1.05, 3))
    white = np.exp(np.array([-1, 0, 1]) * rng.normal(0.03, 0.05) + rng.normal(0, 0.015, 3)) * rng.uniform(
        0.85, 1.15
    )
    black = rng.uniform(0, 22)
    image = cv2.LUT(
        cv2.GaussianBlur(picture, (0, 0), 0.3 * pitch), to_bytes(black + (255 - black) * levels * white)[None]
    )

    margin = log_uniform(rng, 0.08, 1.5)
    panel = polygon(image, expand(quad, margin)) if margin < 0.6 else np.full(size[::-1], 255, np.uint8)
    if margin < 0.6:
        room = background(rng, size) // 2
        blend(room, random_color(rng, (0, 0.2), (0.03, 0.2)), polygon(image, expand(quad, margin + 0.08)))
        blend(image, room, 255 - panel)

    contrast = log_uniform(rng, 0.3, 1)
    stripes, rows = contrast * rng.uniform(0.25, 0.6), contrast * rng.uniform(0.1, 0.35)
    turned, staggered = rng.random() < 0.35, rng.random() < 0.25
    bands = rng.uniform(0.01, 0.06) * (rng.random() < 0.3), log_uniform(rng, 30, 400)

    # Video modes skip and bin the sensor's rows, which folds the grid down into broad colored waves.
    waves = log_uniform(rng, 0.012, 0.05) * (rng.random() < 0.5)
    heading, period = rng.uniform(0, np.pi), log_uniform(rng, 8, 90)
    bend = smooth_field(rng, size, (3, 3)) * np.float32(rng.uniform(0.5, 2))

    def structure(light: Array, blur: float) -> Array:
        x, y = (axis / np.float32(pitch) for axis in plane_coordinates(quad, aspect, size))
        if turned:
            x, y = y, x
        shared = rows * harmonic(y, 1 / pitch, blur) + 0.2 * contrast * harmonic(3 * x, 3 / pitch, blur)
        shared += (
            bands[0]
            * np.sin(np.arange(size[1], dtype=np.float32) * np.float32(2 * np.pi / bands[1]))[:, None]
        )
        beat = (x * np.float32(np.cos(heading)) + y * np.float32(np.sin(heading))) * np.float32(
            pitch / period
        ) + bend
        lit = panel * np.float32(1 / 255)
        for channel in range(3):
            if staggered and channel != 1:
                # Diamond OLED layouts put red and blue on alternate squares of a checkerboard.
                grid = (
                    sum(harmonic((x + sign * y) / 2 + channel / 4, 0.707 / pitch, blur) for sign in (1, -1))
                    / 2
                )
            else:
                grid = (
                    harmonic(x - channel / 3, 1 / pitch, blur)
                    + harmonic(2 * (x - channel / 3), 2 / pitch, blur) / 2
                )
            light[..., channel] *= 1 + lit * (
                shared + stripes * grid + waves * harmonic(beat - channel / 3, 0, 0)
            )
        return light

    return image, structure
