"""Bag of visual words: SIFT descriptors, a k-means vocabulary, and histograms of its words."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from intaglio.arrays import Array, Quad
from intaglio.documents import geometry
from intaglio.documents.pyramid import Pyramid

# SIFT doubles its input first, so this resolves the small print while costing about 20 ms.
VIEW_SIZE = (400, 272)
VIEW_MARGIN = 0.06
# Words are counted in a grid over the document, because types share their letters but not their layout.
GRID = (8, 6)
_MOST_KEYPOINTS = 900

FLIPS = ((False, False), (True, True), (True, False), (False, True))
"""Whether x and y are reversed: upright, upside down, and the two mirrored ways."""


@dataclass(frozen=True)
class Keypoints:
    points: Array
    """(n, 2) float32, in fractions of the document."""
    descriptors: Array
    """(n, 128) uint8 SIFT, all computed upright, since the document is rectified."""

    def select(self, chosen: Array) -> Keypoints:
        return Keypoints(self.points[chosen], self.descriptors[chosen])

    def flipped(self, x: bool, y: bool) -> Keypoints:
        """As if the picture had been flipped: an upright descriptor's bins merely change places."""
        bins = self.descriptors.reshape(-1, 4, 4, 8)
        if x:
            bins = bins[:, :, ::-1][..., (4 - np.arange(8)) % 8]
        if y:
            bins = bins[:, ::-1][..., -np.arange(8) % 8]
        return Keypoints(np.where((x, y), 1 - self.points, self.points), bins.reshape(-1, 128))

    @cached_property
    def unit_descriptors(self) -> Array:
        """RootSIFT, whose dot product is the Hellinger kernel."""
        bins = self.descriptors.astype(np.float32)
        return np.sqrt(bins / np.maximum(bins.sum(axis=1, keepdims=True), 1))


def flipped_quad(quad: Quad, x: bool, y: bool) -> Quad:
    quad = quad[[1, 0, 3, 2]] if x else quad
    return quad[::-1].copy() if y else quad


def describe(frame: Pyramid, quad: Quad, blur: float = 0) -> Keypoints:
    """The keypoints on and just around the document at `quad`, whose first side is a long one."""
    gray = frame.gray(geometry.expand(quad, VIEW_MARGIN), *VIEW_SIZE).astype(np.float32) + 8
    if blur:
        gray = cv2.GaussianBlur(gray, (0, 0), blur)
    # Dividing by the local mean makes shadows and dim light harmless.
    gray = cv2.divide(gray, cv2.blur(gray, (41, 41)), scale=150, dtype=cv2.CV_8U)
    sift = cv2.SIFT_create(_MOST_KEYPOINTS, contrastThreshold=0.02, enable_precise_upscale=True)
    found = list({keypoint.pt: keypoint for keypoint in sift.detect(gray)}.values())
    if not found:
        return Keypoints(np.zeros((0, 2), np.float32), np.zeros((0, 128), np.uint8))
    for keypoint in found:
        keypoint.angle = 0
    found, descriptors = sift.compute(gray, found)
    points = (cv2.KeyPoint_convert(found) + 0.5) / VIEW_SIZE * (1 + 2 * VIEW_MARGIN) - VIEW_MARGIN
    return Keypoints(points.astype(np.float32), descriptors.astype(np.uint8))


def fit_vocabulary(descriptors: Array, size: int, seed: int = 0) -> Array:
    """(size, 128) float32 cluster centers."""
    from sklearn.cluster import MiniBatchKMeans

    means = MiniBatchKMeans(size, batch_size=4096, n_init=1, random_state=seed).fit(descriptors)
    return means.cluster_centers_.astype(np.float32)


def nearest_words(descriptors: Array, vocabulary: Array) -> Array:
    return np.argmax(_closeness(descriptors, vocabulary), axis=1)


def _closeness(descriptors: Array, vocabulary: Array) -> Array:
    """Orders the words as their distance from each descriptor does, in reverse."""
    return descriptors @ vocabulary.T - (vocabulary**2).sum(axis=1) / 2


def histogram(points: Array, words: Array, size: int) -> Array:
    """Unit-length counts of each word in each cell of the grid; a point counts toward its nearest cells.

    `words` has one for each point, or a row of them.
    """
    inside = (np.abs(points - 0.5) < 0.5).all(axis=1)
    across, down = (
        np.maximum(0, 1 - np.abs(points[inside, axis, None] * cells - 0.5 - np.arange(cells)))
        for axis, cells in enumerate(GRID)
    )
    named = np.zeros((size, len(across)), np.float32)
    named[words[inside].T, np.arange(len(across))] = 1
    counts = named @ (down[:, :, None] * across[:, None, :]).reshape(-1, GRID[0] * GRID[1]).astype(np.float32)
    return np.sqrt(counts.ravel() / max(counts.sum(), 1e-6))


def bag(keypoints: Keypoints, vocabulary: Array, words_each: int = 1) -> Array:
    """The histogram of each keypoint's nearest `words_each` words."""
    closeness = _closeness(keypoints.unit_descriptors, vocabulary)
    words = np.zeros((len(closeness), words_each), int)
    for nearest in words.T:
        nearest[:] = closeness.argmax(axis=1)
        closeness[np.arange(len(nearest)), nearest] = -np.inf
    return histogram(keypoints.points, words, len(vocabulary))
