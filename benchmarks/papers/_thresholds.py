"""Deciding by one score, as the hologram papers do."""

from collections.abc import Sequence

import numpy as np

from intaglio.arrays import Array
from intaglio.training.hologram import best_threshold, f_score


def flagged(scores: Array, genuine: Array, fitting: Array) -> Array:
    """Which clips are called attacks, by the column and threshold with the best F-score on `fitting`."""
    columns = scores.reshape(len(scores), -1).T
    calls = [column < best_threshold(column[fitting], genuine[fitting]) for column in columns]
    return max(calls, key=lambda call: f_score(call[fitting], genuine[fitting]))


def whole_video(running: Sequence[Array]) -> Array:
    return np.array([scores[-1] for scores in running])


def cumulative(running: Sequence[Array]) -> Array:
    """A clip is genuine as soon as its score crosses the threshold, from its fifth frame on."""
    return np.array([scores[min(4, len(scores) - 1) :].max(axis=0) for scores in running])
