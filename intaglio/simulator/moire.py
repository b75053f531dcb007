"""What sensors and scalers fold a screen's grid down to: sets of waves, of any period, that bend."""

from collections.abc import Iterator

import numpy as np

from intaglio.arrays import Array
from intaglio.simulator.backgrounds import Size
from intaglio.simulator.camera import harmonic
from intaglio.simulator.noise import log_uniform, smooth_field

_Tint = tuple[tuple[float, ...], tuple[float, ...]]
"""Each channel's share of a wave, and its lag in cycles."""
_Wave = tuple[Array, float, _Tint]
"""Cycles a pixel across and down, relative depth, and color."""
# Gray, subpixels in turn, green against magenta, red against blue.
_TINTS: tuple[_Tint, ...] = (
    ((1, 1, 1), (0, 0, 0)),
    ((1, 0.8, 1), (1 / 3, 0, -1 / 3)),
    ((1, 0.5, 1), (0.5, 0, 0.5)),
    ((1, 0.1, -1), (0, 0, 0)),
)


def moire(size: Size, rng: np.random.Generator) -> Array:
    """(height, width, 3) float32 gains around 1."""
    depth, gains = log_uniform(rng, 0.008, 0.09), np.ones((3, size[1], size[0]), np.float32)
    across, down = np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)[:, None]
    for slope, share, (shares, lags) in _lattice(rng) if rng.random() < 0.35 else _stripes(rng):
        phase = smooth_field(rng, size, (3, 3)) * log_uniform(rng, 0.02, 1.2) * max(size) / 96
        phase += across * float(slope[0]) + down * float(slope[1]) + rng.random()
        strength = depth * share * np.exp(0.3 * smooth_field(rng, size, (2, 2)))
        lagging = rng.choice([-1, 1]) * rng.uniform(0.5, 1)
        for gain, own, lag in zip(gains, shares, lags, strict=True):
            gain += strength * harmonic(phase + float(lag * lagging), 0, 0, own)
    if rng.random() < 0.2:
        gains += _maze(size, rng)
    return gains.transpose(1, 2, 0)


def _stripes(rng: np.random.Generator) -> Iterator[_Wave]:
    """Of a panel whose subpixels stand in columns. People hold a phone nearly square to it."""
    roll = rng.normal(0, rng.choice([0.03, 0.1, 0.5], p=(0.5, 0.35, 0.15))) + rng.integers(2) * np.pi / 2
    for order in range(rng.choice([1, 2, 3, 4, 6])):
        if order == 0 or rng.random() < 0.5:
            cycles = rng.uniform(0.18, 0.5) if rng.random() < 0.62 else log_uniform(rng, 0.02, 0.18)
            # The coarser a beat, the more a small turn of the grid turns it.
            heading = roll + (rng.random() < 0.3) * np.pi / 2 + rng.normal(0, 0.01 / cycles)
            slope = cycles * np.array([np.cos(heading), np.sin(heading)])
        else:
            slope = slope + rng.normal(0, 0.025, 2)
        # Noise reduction takes the color out of fine waves, and leaves it in broad ones.
        broad = np.hypot(*slope) < 0.12
        tint = _TINTS[rng.choice(3, p=(0.15, 0.55, 0.3) if broad else (0.55, 0.3, 0.15))]
        yield slope, rng.uniform(0.3, 1) ** min(order, 1) * (1 + broad), tint


def _lattice(rng: np.random.Generator) -> Iterator[_Wave]:
    """Of a phone's diamond layout, which folds down to a square plaid at any angle."""
    for order in range(rng.choice([1, 1, 2])):
        broad = rng.random() < 0.4
        cycles = log_uniform(rng, 0.03, 0.16) if broad else rng.uniform(0.16, 0.5)
        first = cycles * np.exp(1j * rng.uniform(0, np.pi))
        second = first * np.exp(1j * rng.normal(np.pi / 2, 0.1) + rng.normal(0, 0.08))
        tint = _TINTS[rng.choice(4, p=(0, 0.2, 0.2, 0.6) if broad else (0.7, 0.1, 0.1, 0.1))]
        diagonals = rng.uniform(0, 0.7) * (rng.random() < 0.4)
        waves = (first, second, first + second, first - second)
        for wave, share in zip(waves, (1, rng.uniform(0.3, 1), diagonals, diagonals), strict=True):
            if share:
                yield np.array([wave.real, wave.imag]), share * 0.7**order, tint


def _maze(size: Size, rng: np.random.Generator) -> Array:
    """Demosaicing takes a grid as fine as the sensor's for lines: across here, and down there."""
    span = log_uniform(rng, 8, 60)
    choice = smooth_field(rng, size, (int(size[0] / span), int(size[1] / span))) + rng.normal(0, 0.7)
    across, down = (
        harmonic(place * rng.uniform(0.25, 0.5) + smooth_field(rng, size, (4, 4)) * rng.uniform(0, 0.8), 0, 0)
        for place in np.indices(size[::-1], np.float32)
    )
    gap = rng.uniform(0, 0.7)
    lines = across * np.clip(3 * (choice - gap), 0, 1) + down * np.clip(-3 * (choice + gap), 0, 1)
    return lines * log_uniform(rng, 0.015, 0.08)
