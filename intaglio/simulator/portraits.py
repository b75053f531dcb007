"""Drawn faces. They belong to nobody, and differ enough to tell two holders apart."""

import cv2
import numpy as np

from intaglio.arrays import Image
from intaglio.simulator.noise import random_color, skin_color, smooth_field, to_bytes

WIDTH, HEIGHT = 300, 384


def draw_portrait(seed: int) -> Image:
    rng = np.random.default_rng([seed, 3])
    canvas = np.full((HEIGHT, WIDTH, 3), random_color(rng, (0, 0.15), (0.8, 0.98)), np.uint8)
    skin = np.array(skin_color(rng), float)
    hair = np.array([1, rng.uniform(0.65, 0.95), rng.uniform(0.4, 0.85)]) * skin[0] * rng.uniform(0.12, 0.5)
    x, y = 150 + rng.uniform(-8, 8), 180 + rng.uniform(-12, 12)
    across, down = rng.uniform(74, 92), rng.uniform(104, 124)

    def blob(dx: float, dy: float, rx: float, ry: float, color: np.ndarray, soft: float = 0.8) -> None:
        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        center, axes = (int(x + dx * across), int(y + dy * down)), (int(rx * across), int(ry * down))
        cv2.ellipse(mask, center, axes, 0, 0, 360, 255, -1, cv2.LINE_AA)
        weight = cv2.blur(mask, (int(soft * 3),) * 2).astype(np.float32) / 255
        paint = cv2.add(np.zeros_like(canvas), (*color.tolist(), 0))
        canvas[:] = cv2.blendLinear(paint, canvas, weight, 1 - weight)

    length = rng.choice([0.0, 0.0, 0.2, 0.5])
    blob(0, length - 0.25, rng.uniform(1.08, 1.25) + length / 3, rng.uniform(0.95, 1.1) + length, hair, 2)
    blob(0, 1.95, 2.0, 0.8, np.array(random_color(rng, (0, 0.7), (0.1, 0.8)), float))
    blob(0, 0.95, 0.55, 0.5, skin * 0.72)
    blob(0, 0, 1, 1, skin * 0.82)
    blob(rng.uniform(-0.1, 0.1), -0.02, 0.76, 0.85, skin, 10)
    if rng.random() < 0.2:
        blob(0, 0.72, 0.62, 0.3, (hair + skin * 0.4) / 1.4, 5)
    blob(rng.uniform(-0.3, 0.3), -0.92, rng.uniform(0.7, 1), rng.uniform(0.2, 0.42), hair, 3)
    apart, level, brow = rng.uniform(0.38, 0.46), rng.uniform(-0.18, -0.08), rng.uniform(0.025, 0.05)
    iris = np.array(random_color(rng, (0.2, 0.6), (0.1, 0.35)), float)
    for eye in (-apart, apart):
        blob(eye, level - 0.03, 0.3, 0.14, skin * 0.66, 6)
        blob(eye, level - 0.17, 0.26, brow, hair * 0.7, 1.5)
        blob(eye, level - 0.012, 0.2, 0.062, skin * 0.25)
        blob(eye, level, 0.17, 0.05, np.array([205.0, 198, 192]))
        blob(eye, level, 0.085, 0.06, iris)
    nose, mouth = rng.uniform(0.24, 0.33), rng.uniform(0.28, 0.42)
    blob(0, nose, rng.uniform(0.2, 0.28), 0.07, skin * 0.55, 3)
    blob(0, nose - 0.16, 0.1, 0.17, skin * 1.04, 3)
    blob(0, nose + 0.27, mouth, rng.uniform(0.06, 0.1), skin * (0.82, 0.55, 0.62), 1.5)
    blob(0, nose + 0.27, mouth, 0.015, skin * 0.35)

    size = (WIDTH, HEIGHT)
    strands = smooth_field(rng, size, (110, 16)) * (canvas.mean(axis=2) < hair.mean() + 8)
    shading = (
        1 + 0.05 * smooth_field(rng, size, (3, 3)) + 0.015 * smooth_field(rng, size, (60, 80)) + 0.2 * strands
    )
    return to_bytes(canvas * shading[..., None])
