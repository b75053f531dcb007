"""Waves that stand still in the frame while the document moves: the grid of a screen that plays a clip.

A wave too faint for any one frame adds up over many, because its phase stays. The phase of whatever is
printed on the document turns as the document moves.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.checks.recapture.spectrum import OPPONENTS, TAPER
from intaglio.observation import PATCH_SIZE, Window

# With fewer, chance is as coherent as a grid. With more, the limit would depend on the clip's length.
_LEAST_FRAMES, _MOST_FRAMES = 8, 25
_PIXELS_APART = 2
# OpenCV's taper is the root of Hann's, and leaks a strong printed line far across the spectrum.
_HANN = TAPER**2
_DOWN, _ACROSS = np.fft.fftshift(np.fft.fftfreq(PATCH_SIZE))[:, None], np.fft.rfftfreq(PATCH_SIZE)[None]


def _searched() -> Array:
    """(3, rows, columns): the frequencies at which only a screen leaves standing waves."""
    radius = np.hypot(_DOWN, _ACROSS)
    bins = np.abs(np.broadcast_arrays(_DOWN, _ACROSS) * np.array(PATCH_SIZE)).round()

    def near(period: int, reach: int) -> Array:
        """The multiples of a pattern that repeats every `period` pixels, and where the taper spreads them."""
        return ((bins + reach) % (PATCH_SIZE // period) <= 2 * reach).all(axis=0)

    # A codec's macroblocks, its blocks, and the sensor's mosaic.
    codec = near(16, 0) | near(8, 1) | near(2, 2)
    # Shadows stand still too, but are broad. Video keeps color at half the resolution.
    luminance = (radius > 0.03) & ~(codec & (radius > 0.06))
    return np.stack([luminance, *[luminance & (radius < 0.25)] * 2])


_SEARCHED = _searched()


def coherence(windows: Sequence[Window]) -> float | None:
    """About the number of frames in which a wave kept its phase. None when the document hardly moved."""
    peaks = [_peak(window, apart) for window in windows if len(apart := _apart(window.path)) >= _LEAST_FRAMES]
    return float(np.percentile(peaks, 75)) if peaks else None


def _apart(path: Array) -> list[int]:
    """Frames that each show the document in another place."""
    kept: list[int] = []
    for index, place in enumerate(path):
        if (np.linalg.norm(path[kept] - place, axis=1) > _PIXELS_APART).all():
            kept.append(index)
    return kept[:_MOST_FRAMES]


def _peak(window: Window, frames: list[int]) -> float:
    details = np.stack([_detail(window.frames[index]) for index in frames]) * _HANN
    # Only with a `norm` does NumPy stay in single precision, which is twice as fast.
    spectra = np.fft.rfft2(details, norm="ortho")
    phases = spectra * (1 / (np.abs(spectra) + 1e-9))
    seen = np.fft.fftshift(np.abs(phases.sum(axis=0)) ** 2, axes=1)
    # What the document's own print would give: much, where its lines run along its movement.
    x, y = window.path[frames].T[..., None]
    printed = np.abs(np.exp(-2j * np.pi * y * _DOWN.T).T @ np.exp(-2j * np.pi * x * _ACROSS)) ** 2
    # The taper spreads such a line to its neighbors. Squaring keeps chance from spreading with it.
    printed = np.maximum(printed, cv2.dilate((printed / len(frames)) ** 2, np.ones((5, 5), np.uint8)))
    return float(max(cv2.blur(plane, (2, 2)).max() for plane in (seen - printed) * _SEARCHED / len(frames)))


def _detail(patch: Image) -> Array:
    """(3, size, size): without the broad shades, and damped near lettering, which would drown the wave."""
    planes = cv2.transform(patch.astype(np.float32), OPPONENTS)
    fine = planes[..., 0] - cv2.blur(planes[..., 0], (5, 5))
    damping = (cv2.blur(fine * fine, (5, 5)) + 2) ** 0.75
    return (planes - cv2.blur(planes, (9, 9))).transpose(2, 0, 1) / damping
