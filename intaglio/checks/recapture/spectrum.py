"""Peaks in the spectrum: a screen's grid, its moire, and a printer's halftone are all periodic."""

import cv2
import numpy as np

from intaglio.arrays import Array
from intaglio.observation import PATCH_SIZE

TAPER = cv2.createHanningWindow((PATCH_SIZE, PATCH_SIZE), cv2.CV_32F)
# Luminance, and the two color differences that a Bayer sensor turns a fine grid into.
OPPONENTS = np.array([[0.3, 0.59, 0.11], [0.5, -1, 0.5], [0.7, 0, -0.7]], np.float32)
# About what rounding to 8 bits leaves, so that flat patches have no peaks.
POWER_FLOOR = 300
_X, _Y = np.meshgrid(*[np.abs(np.arange(PATCH_SIZE) - PATCH_SIZE // 2)] * 2)
_RADIUS = np.hypot(_X, _Y) / PATCH_SIZE
# JPEG and H.264 blocks leave peaks of their own at multiples of an eighth, along the axes.
_CODEC = (np.minimum(_X, _Y) <= 1) & (np.maximum(_X, _Y) % (PATCH_SIZE // 8) == 0)
_BANDS = [
    (low <= _RADIUS) & (high > _RADIUS) & ~_CODEC for low, high in ((0.06, 0.16), (0.16, 0.3), (0.3, 0.8))
]
_FINE = _BANDS[1] | _BANDS[2]


def prominence(patches: Array) -> Array:
    """(n, 3, size, size): how far each frequency stands above its neighbors, in log power."""
    peaks = np.zeros((len(patches), 3, PATCH_SIZE, PATCH_SIZE), np.float32)
    for index, patch in enumerate(patches):
        for channel, plane in enumerate(cv2.split(cv2.transform(patch.astype(np.float32), OPPONENTS))):
            spectrum = cv2.dft((plane - plane.mean()) * TAPER, flags=cv2.DFT_COMPLEX_OUTPUT)
            power = cv2.blur(np.fft.fftshift(cv2.magnitude(*cv2.split(spectrum)) ** 2), (2, 2))
            level = cv2.log(power + POWER_FLOOR)
            # An edge draws a line through the spectrum; a peak stands out across and along it.
            around = cv2.max(
                cv2.max(cv2.blur(level, (13, 1)), cv2.blur(level, (1, 13))), cv2.blur(level, (9, 9))
            )
            peaks[index, channel] = level - around
    return peaks


def peak_features(patches: Array, margin_patches: Array) -> Array:
    """The highest peaks in single patches, those that all patches share, and those that cross the edge."""
    inner = prominence(patches)
    shared = inner.mean(axis=0) * np.sqrt(len(inner) / 12)
    features = []
    for band in _BANDS:
        highest = np.sort(inner[:, :, band].max(axis=2), axis=0)
        features += [highest[len(highest) // 2], highest[-min(2, len(highest))], shared[:, band].max(axis=1)]
    # Guilloche is periodic too, but it ends where the document does. A screen's grid goes on.
    crossing = np.zeros(3, np.float32)
    if len(margin_patches):
        outer = prominence(margin_patches).mean(axis=0) * np.sqrt(len(margin_patches) / 12)
        crossing = np.maximum(np.minimum(shared, outer)[:, _FINE].max(axis=1) - 0.5, 0)
    return np.concatenate([*features, crossing])
