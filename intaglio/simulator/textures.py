"""Things that repeat and are no screen: weaves, meshes, ribs and ruled lines."""

import cv2
import numpy as np

from intaglio.arrays import Image
from intaglio.documents import geometry
from intaglio.simulator.camera import harmonic, plane_coordinates
from intaglio.simulator.noise import log_uniform, smooth_field, to_bytes


def woven(picture: Image, rng: np.random.Generator) -> Image:
    """The picture as the dye of a cloth, or seen through a mesh. Threads wander, unlike pixels."""
    size = (picture.shape[1], picture.shape[0])
    frame = geometry.frame_quad(picture)
    askew = cv2.boxPoints(
        (tuple(frame[2] / 2), tuple(frame[2]), rng.choice([rng.normal(0, 6), rng.uniform(0, 90)]))
    )
    askew += rng.normal(0, 0.04, (4, 2)).astype(np.float32) * min(size)
    period, depth, thin = (
        max(size) / log_uniform(rng, 12, 130),
        log_uniform(rng, 0.03, 0.5),
        rng.random() < 0.4,
    )
    cells = [max(2, int(side / period / log_uniform(rng, 1, 6))) for side in size]
    shade = np.zeros(size[::-1], np.float32)
    for axis, share in zip(
        plane_coordinates(askew, size[1] / size[0], size), (1, rng.random() ** 0.5), strict=True
    ):
        wander = smooth_field(rng, size, (cells[0], cells[1])) * np.float32(log_uniform(rng, 0.07, 0.4))
        wander += smooth_field(rng, size, (4, 4)) * np.float32(rng.uniform(0, 1.5))
        threads = harmonic(axis / np.float32(period * rng.uniform(0.8, 1.25)) + wander, 0, 0)
        shade += np.float32(share) * (np.maximum(threads, 0) ** 3 * 2 - 0.4 if thin else threads)
    shade *= 1 + smooth_field(rng, size, (cells[0] * 2, cells[1] * 2)) * np.float32(rng.uniform(0.1, 0.6))
    shade += smooth_field(rng, size, (size[0] // 2, size[1] // 2)) * np.float32(rng.uniform(0.1, 0.8))
    dye = cv2.blur(picture, (int(log_uniform(rng, 1, 80)),) * 2)
    contrast = (depth * rng.choice([-1, 1]) * rng.uniform(0.8, 1.2, 3)).astype(np.float32)
    return to_bytes(dye * (1 + shade[..., None] * contrast))
