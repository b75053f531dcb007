"""Which enrolled type a located document is: shortlisted by its visual words, confirmed by geometry."""

from dataclasses import dataclass

import cv2
import numpy as np

from intaglio.arrays import Array, Image, Quad
from intaglio.documents import geometry, landmarks, vocabulary
from intaglio.documents.catalog import Catalog
from intaglio.documents.types import Template
from intaglio.documents.vocabulary import Keypoints
from intaglio.inference.bundle import Bundle

SHORTLIST = 16
_ALIGNED = 3
# How far from its place on the specimen a keypoint may be found, in fractions of the document.
_KEYPOINT_REACH = 0.25
_RATIO = 0.85
_IN_PLACE = 0.65
# On real frames the right type has a support of 0.4 or more, and a wrong one 0.05 at most.
CONFIRMED = 0.2
_CERTAIN = 0.4


@dataclass(frozen=True)
class Match:
    template: Template
    quad: Quad
    """Where the specimen's corners fall."""
    support: float
    """The share of the specimen's landmarks that were found in place."""


def recognize(image: Image, quad: Quad, catalog: Catalog, bundle: Bundle) -> Match | None:
    """The type that fits best, however poorly: compare its support with `CONFIRMED`."""
    if not catalog.rows:
        return None
    width, height = geometry.side_lengths(quad)
    quad = quad if width >= height else np.roll(quad, 1, axis=0)
    keypoints = vocabulary.describe(image, quad)
    flips = [keypoints.flipped(*flip) for flip in vocabulary.FLIPS]
    scores = catalog.rank(
        np.array([vocabulary.bag(flip, bundle.arrays("vocabulary")["words"]) for flip in flips])
    )
    candidates = []
    for flip, row in zip(
        *np.unravel_index(np.argsort(-scores, axis=None)[:SHORTLIST], scores.shape), strict=True
    ):
        template = catalog.template(*catalog.rows[row])
        votes, rough = _place(flips[flip], vocabulary.flipped_quad(quad, *vocabulary.FLIPS[flip]), template)
        candidates.append((votes, rough, template))
    best = None
    for _, rough, template in sorted(candidates, key=lambda candidate: -candidate[0])[:_ALIGNED]:
        match = confirm(image, rough, template)
        if match and (best is None or match.support > best.support):
            best = match
        if best and best.support > _CERTAIN:
            break
    return best


def confirm(image: Image, rough: Quad, template: Template) -> Match | None:
    """Align the specimen to the document near `rough`, whose first side is a long one."""
    places, pieces = template.features["places"], template.features["pieces"].astype(np.float32)
    coarse = landmarks.align(image, rough, places, pieces, reach=14)
    fine = coarse and landmarks.align(image, coarse.quad, places, pieces, reach=4)
    if fine is None:
        return None
    quad = fine.quad if template.facts.aspect >= 1 else np.roll(fine.quad, -1, axis=0)
    return Match(template, quad, float(np.mean(fine.similarity[template.features["of_design"]] > _IN_PLACE)))


def _place(keypoints: Keypoints, quad: Quad, template: Template) -> tuple[int, Quad]:
    """How many keypoints agree on where the specimen lies, and that place."""
    features = template.features
    known = Keypoints(features["points"], features["descriptors"]).select(features["looks"] == 0)
    if min(len(keypoints.points), len(known.points)) < 4:
        return 0, quad
    similarity = known.unit_descriptors() @ keypoints.unit_descriptors().T
    for axis in range(2):
        similarity *= np.abs(known.points[:, axis, None] - keypoints.points[:, axis]) < _KEYPOINT_REACH
    everyone, nearest = np.arange(len(similarity)), similarity.argmax(axis=1)
    first = similarity[everyone, nearest].copy()
    similarity[everyone, nearest] = 0
    distinct = 1 - first < _RATIO**2 * (1 - similarity.max(axis=1))
    if distinct.sum() < 6:
        return 0, quad
    affine, agree = cv2.estimateAffine2D(
        known.points[distinct], keypoints.points[nearest[distinct]], ransacReprojThreshold=0.015, maxIters=500
    )
    if affine is None or not _is_mild(affine):
        return 0, quad
    return int(agree.sum()), geometry.project(
        geometry.UNIT_SQUARE @ affine[:, :2].T + affine[:, 2], geometry.homography(geometry.UNIT_SQUARE, quad)
    )


def _is_mild(affine: Array) -> bool:
    return bool(np.abs(affine[:, :2] - np.eye(2)).max() < 2 * _KEYPOINT_REACH)
