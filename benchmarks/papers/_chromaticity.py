"""The baseline that came with MIDV-Holo (Koliaskina et al., ICDAR 2023).

A pixel is holographic when it was strongly colored at some time while its mean color is nearly
neutral. A clip's score is the share of such pixels.
"""

from itertools import product

import numpy as np

from intaglio.arrays import Array

HIGHLIGHT = 240
SETTINGS = list(product((30, 40, 50), (0.15, 0.3, 0.45)))
"""The paper's S_thresh, each with a few values of T, the mean color over the strongest."""
_HUES = np.exp(2j * np.pi * np.arange(3) / 3).astype(np.complex64)


def holographic_shares(frames: Array) -> Array:
    """(n, len(SETTINGS)): the score after each frame."""
    total = np.zeros(frames.shape[1:3], np.complex64)
    strongest, seen = np.zeros((2, *total.shape), np.float32)
    shares = []
    for count, frame in enumerate(frames.astype(np.float32), 1):
        usable = frame @ np.full(3, 1 / 3, np.float32) <= HIGHLIGHT
        cast = (usable.ravel() @ frame.reshape(-1, 3) + 1) / (usable.sum() + 1)
        red, green, blue = np.moveaxis(frame * (cast.mean() / cast).astype(np.float32), 2, 0)
        saturation = (np.maximum.reduce([red, green, blue]) - np.minimum.reduce([red, green, blue])) * usable
        hue = red * _HUES[0] + green * _HUES[1] + blue * _HUES[2]
        total += saturation * hue / (np.abs(hue) + 1e-6)
        strongest, seen = np.maximum(strongest, saturation), seen + usable
        mean, colored = np.abs(total) / np.maximum(seen, 1), strongest * (seen > count / 2)
        shares.append([np.mean((colored > least) & (mean < most * colored)) for least, most in SETTINGS])
    return np.array(shares)
