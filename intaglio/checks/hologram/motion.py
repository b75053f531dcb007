"""Whether the hologram's appearance moves as diffraction does: without rest, and with the tilt."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array
from intaglio.checks.hologram.glints import CELLS, Glints

# A frame is lit when it shows this many pixels' worth of glints, and a tenth of what the best ones show.
MIN_LIT_PIXELS = 3
# Frames that are this alike show one appearance. Frames of one print are at 0.95, or 0.65 through glare.
SAME_APPEARANCE = 0.6
# Degrees of tilt over which a grating's glint fades.
GLINT_WIDTH = 3.0
# Frames this many steps apart are no more alike for being close in time.
FORGOTTEN_AFTER = 6
# Levels above its usual brightness at which a part of the page is under glare.
GLARE_LEVEL = 40
WASHED_OUT = 235


@dataclass(frozen=True)
class Motion:
    lit_frames: int
    held: float
    """Near 1 when the lit frames fall into a few unchanging appearances with nothing in between."""
    travel_while_held: float
    """The longest way that the light went, in document widths, while an appearance stayed."""
    follows_tilt: float | None
    """The correlation between two frames being equally tilted and looking alike. None with no pose."""
    revisits: float
    """About how many pairs of lit frames came back to one tilt, and so put that to the test."""


def measure_motion(glints: Glints, near: Array, tilts: Array | None) -> Motion:
    pixels = near & (glints.heat > 0.15)
    amounts = glints.strength[:, pixels].sum(axis=1)
    lit = np.flatnonzero(amounts > max(MIN_LIT_PIXELS, 0.1 * np.quantile(amounts, 0.9)))
    if len(lit) < 2:
        return Motion(len(lit), 0.0, 0.0, None if tilts is None else 0.0, 0.0)

    appearances = glints.change[:, pixels][lit].reshape(len(lit), -1)
    products = appearances @ appearances.T
    alike = 2 * products / np.add.outer(products.diagonal(), products.diagonal())
    # A slow, real movement links into one long chain too, but the ends of that chain differ.
    chains = np.linalg.matrix_power(alike > SAME_APPEARANCE, len(lit))
    linked = chains & ~np.eye(len(lit), dtype=bool)
    held = float(((alike * linked).sum(axis=1) / np.maximum(linked.sum(axis=1), 1)).mean())
    stays = [lit[chain] for chain in np.unique(chains, axis=0)]
    travel = max((light_travel(glints, frames) for frames in stays if len(frames) > 1), default=0.0)
    if tilts is None:
        return Motion(len(lit), held, travel, None, 0.0)

    where = np.sqrt(glints.strength[:, pixels][lit])
    where /= np.sqrt((where**2).sum(axis=1, keepdims=True) + MIN_LIT_PIXELS)
    first, second = np.triu_indices(len(lit), 1)
    apart = np.linalg.norm(tilts[lit[first]] - tilts[lit[second]], axis=1)
    close, steps = np.exp(-((apart / GLINT_WIDTH) ** 2) / 2), lit[second] - lit[first]
    # Any smooth animation is alike in neighboring frames, so what time explains is taken out.
    looks, poses = (_beyond_time(pairs, steps) for pairs in ((where @ where.T)[first, second] ** 2, close))
    follows = float(looks @ poses / (np.linalg.norm(looks) * np.linalg.norm(poses) + 1e-9))
    return Motion(len(lit), held, travel, follows, float(close[steps > 1].sum()))


def _beyond_time(pairs: Array, steps: Array) -> Array:
    steps = np.minimum(steps, FORGOTTEN_AFTER)
    return pairs - (np.bincount(steps, pairs) / np.maximum(np.bincount(steps), 1))[steps]


def light_travel(glints: Glints, frames: Array | slice = np.s_[:]) -> float:
    """How far apart, in document widths, the middle of the glare was seen in these frames."""
    passing = np.maximum(glints.sheen - np.quantile(glints.sheen, 0.2, axis=0) - GLARE_LEVEL, 0)[frames]
    # A reflection that stays put flickers at its rims. Counting its core keeps that from looking like travel.
    parked = (cv2.blur(glints.resting, (9, 9))[CELLS].min(axis=2) > WASHED_OUT) * 2 * GLARE_LEVEL
    glare = passing[np.count_nonzero(passing, axis=(1, 2)) >= 2] + parked
    places = np.tensordot(glare, np.indices(parked.shape), ((1, 2), (1, 2))) / glare.sum(axis=(1, 2))[:, None]
    return float(np.linalg.norm(places[:, None] - places, axis=2).max(initial=0)) / parked.shape[1]
