"""What a second camera does to a copy's tones, and what any camera does to any frame."""

from dataclasses import replace

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks.deepqd import overview_of
from intaglio.documents import geometry
from intaglio.simulator.camera import Camera, compressed, steepened, toned
from intaglio.simulator.noise import log_uniform, saturation, smooth_field, to_bytes
from intaglio.simulator.printers import bled

_LEVELS = np.linspace(0, 1, 256)[:, None]


def _at_times(rng: np.random.Generator, most: float, share: float = 0.5) -> float:
    """No trait is in every copy, so the classifier has to learn each of them."""
    return rng.uniform(0, most) * (rng.random() < share)


def of_a_screen(image: Image, rng: np.random.Generator) -> Image:
    """Its blacks and whites lean to blue, and its light scatters in the glass and the lens."""
    black = _at_times(rng, 0.18) * np.exp(rng.normal(0, 0.12, 3) + np.array([-0.2, -0.1, 0.3]) * rng.random())
    white = np.array([-1, -0.2, 1]) * _at_times(rng, 0.14, 0.6)
    image = _photographed_again(image, black, white, _at_times(rng, 0.35), rng)
    light, scattered = image.astype(np.float32) ** 2, _at_times(rng, 0.28, 0.6)
    halo = cv2.resize(
        cv2.GaussianBlur(geometry.shrink(light, 120), (0, 0), log_uniform(rng, 1, 5)), light.shape[1::-1]
    )
    return to_bytes(np.sqrt(light * (1 - 0.7 * scattered) + scattered * halo))


def of_a_print(image: Image, room: Image, rng: np.random.Generator) -> Image:
    """A printer runs low on an ink, gloss mirrors the room, and the phone casts its shadow on the sheet."""
    size = (image.shape[1], image.shape[0])
    image = cv2.LUT(image, to_bytes(255 * _LEVELS ** np.exp(rng.normal(0, _at_times(rng, 0.2), 3)))[None])
    mirrored = cv2.blur(room[::-1], (int(log_uniform(rng, 8, 60)),) * 2)
    image = cv2.scaleAdd(mirrored, _at_times(rng, 0.2, 0.25), image)
    shadow = np.clip(smooth_field(rng, size, (3, 3)) * log_uniform(rng, 1, 6) - 0.5, 0, 1)
    image = to_bytes(image * (1 - _at_times(rng, 0.35, 0.3) * shadow)[..., None])
    black = _at_times(rng, 0.18) * np.exp(rng.normal(0, 0.12, 3))
    image = _photographed_again(image, black, np.zeros(3), _at_times(rng, 0.7), rng)
    return cv2.transform(image, saturation(1 + _at_times(rng, 0.3)))


def _photographed_again(
    image: Image, black: Array, white: Array, contrast: float, rng: np.random.Generator
) -> Image:
    """Shadows sink into a floor, highlights flatten or clip, and noise reduction smears color once more."""
    levels = steepened(np.minimum(np.hypot(_LEVELS, black), 1), contrast)
    levels *= 1 + levels * (white + rng.normal(0, 0.02, 3))
    if rng.random() < 0.4:
        shoulder = rng.uniform(0.7, 1.8)
        levels = rng.uniform(0.75, 1) * np.tanh(levels * shoulder) / np.tanh(shoulder)
    levels = np.minimum(levels * (1 + _at_times(rng, 0.3, 0.3)), 1) * (1 - _at_times(rng, 0.2, 0.3))
    planes = cv2.cvtColor(cv2.LUT(image, to_bytes(255 * levels)[None]), cv2.COLOR_RGB2YCrCb)
    if rng.random() < 0.6:
        planes[..., 1:] = cv2.GaussianBlur(planes, (0, 0), log_uniform(rng, 0.7, 3))[..., 1:]
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2RGB)


def softened(image: Image, rng: np.random.Generator) -> Image:
    """A scene, blurred as simulating a copy blurs it. At the overview's size, real copies are as sharp."""
    frame = geometry.frame_quad(image)
    askew = geometry.expand(frame, -rng.uniform(0.01, 0.04)) + rng.normal(0, 0.008, (4, 2)) * frame[2]
    image = geometry.warp(image, askew.astype(np.float32), *image.shape[1::-1])
    return bled(image, rng.uniform(0.4, 1.2), _at_times(rng, 0.6, 0.4)) if rng.random() < 0.5 else image


def recorded(image: Image, rng: np.random.Generator) -> Image:
    """Through a phone's processing, which is the same for every class, to the network's input."""
    if rng.random() < 0.3:
        camera = replace(Camera.random(rng), oversampling=1, blur=log_uniform(rng, 0.3, 1.2))
        image = camera.record(image, (image.shape[1], image.shape[0]), rng)
    if rng.random() < 0.4:
        image = cv2.bilateralFilter(image, 5, rng.uniform(5, 25), 3)
    sharpening, around = _at_times(rng, 1, 0.6), cv2.GaussianBlur(image, (0, 0), log_uniform(rng, 0.8, 2.5))
    image = cv2.addWeighted(image, 1 + sharpening, around, -sharpening, 0)
    if rng.random() < 0.75:
        image = toned(image, rng)
    image = cv2.transform(image, np.diag(np.exp(rng.normal(0, 0.025, 3))) @ saturation(rng.uniform(0.7, 1.1)))
    if rng.random() < 0.06:
        # Video apps pad a clip to another shape with black.
        across, down = rng.permutation([0, int(rng.integers(10, 200))]).tolist()
        image = cv2.copyMakeBorder(image, down, down, across, across, cv2.BORDER_CONSTANT)
    image = cv2.convertScaleAbs(image, alpha=log_uniform(rng, 0.35 if rng.random() < 0.08 else 0.8, 1.15))
    image = np.rot90(image, rng.choice(4, p=(0.7, 0.12, 0.06, 0.12)))[:, :: rng.choice([-1, 1])]
    return overview_of(compressed(np.ascontiguousarray(image), int(rng.integers(60, 97))))
