"""A clip played on a screen, and filmed from a stand or by hand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.simulator import scene, screens
from intaglio.simulator.backgrounds import Size, background
from intaglio.simulator.camera import Camera
from intaglio.simulator.pose import Pose


def replayed(
    frames: Iterable[Image], size: Size, rng: np.random.Generator, shake: int = 0
) -> Iterator[Image]:
    """A careful forger frames out the device, as happens here about half the time.

    A hand moves the screen and its grid by up to `shake` pixels in each frame.
    """
    camera = replace(Camera.random(rng), oversampling=1)
    tilt = rng.uniform(-6, 6, 2)
    pose = Pose((tilt[0], tilt[1]), rng.normal(0, 1.5), rng.uniform(0.9, 1.3))
    room, screen = background(rng, size), int(rng.integers(2**31))
    # The distance stays the same, so the first frame's grid serves for all.
    grids: list[Array] = []
    for frame in frames:
        aspect, image = frame.shape[1] / frame.shape[0], room.copy()
        quad = pose.quad(aspect, size)
        scene.lay(image, frame, quad, radius=0, shadow=0)
        image, structure = screens.display(image, quad, aspect, room, np.random.default_rng(screen))
        if not grids:
            grids.append(structure(np.ones(image.shape, np.float32), camera.blur))
        recorded = camera.record(image, size, rng, lambda light, blur: light * grids[0])
        moved = np.column_stack([np.eye(2), rng.integers(-shake, shake + 1, 2)])
        yield cv2.warpAffine(recorded, moved, size, borderMode=cv2.BORDER_REFLECT)
