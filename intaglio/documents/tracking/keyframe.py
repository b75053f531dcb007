"""Registering a frame to one clear, rectified look at the document.

Frames are never registered to their predecessors, so errors do not add up.
"""

from functools import cached_property

import cv2
import numpy as np

from intaglio.arrays import Array, Gray, Quad
from intaglio.documents import geometry

# Corners are taken from every cell of this grid, so that the MRZ does not supply them all.
GRID = (6, 4)
CORNERS_PER_CELL = 5
# Two types agreed on up to 28% of their corners, mostly in the zone; 99.5% of a clip's frames on over 59%.
MIN_AGREEING, MIN_AGREEING_SHARE = 16, 0.4
# A bent page leaves its best plane by about this many pixels.
TOLERANCE = 1.5
# After a correction of fewer pixels than this, another pass moves nothing.
SETTLED = 2.0
SEARCH_SIDE = 720
FLOW_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)


def flatten(gray: Gray) -> Gray:
    """Detail relative to its surroundings, which exposure and shading do not change."""
    return cv2.divide(gray, cv2.blur(gray, (21, 21)), scale=128)


def clarity(gray: Gray) -> float:
    """Fine detail in the weaker direction. Blur, glare and bad exposure all lower it."""
    across = cv2.norm(gray[:, 1:], gray[:, :-1], cv2.NORM_L2)
    down = cv2.norm(gray[1:], gray[:-1], cv2.NORM_L2)
    washed_out = np.count_nonzero(gray > 245) / gray.size
    return float(min(across, down) / gray.size**0.5 * (1 - washed_out) ** 6)


class Keyframe:
    def __init__(self, rectified: Gray, mirrored: bool) -> None:
        self.clarity = clarity(rectified)
        self._gray, self._mirrored = rectified, mirrored
        self._fine, self._coarse = flatten(rectified), flatten(geometry.halve(rectified))
        self._corners = _spread_corners(self._fine)

    def register(self, gray: Gray, guess: Quad) -> Quad | None:
        """Where the document lies in a frame, given a guess within about a tenth of its width."""
        quad = self._correct(gray, guess, coarse=True)
        for _ in range(2):
            if quad is None:
                return None
            before, quad = quad, self._correct(gray, quad, coarse=False)
            scale = self._fine.shape[1] / geometry.side_lengths(before)[0]
            if quad is not None and np.abs(quad - before).max() * scale < SETTLED:
                break
        return quad

    def slide(self, gray: Gray, guess: Quad) -> Quad | None:
        """The same after a jerk, which may have moved it by half its size."""
        own = flatten(geometry.resize(self._gray, *np.array(self._gray.shape[::-1]) // 6))
        size = np.array(own.shape[::-1])
        around = geometry.expand(guess, 0.5)
        if not geometry.is_plausible(around):
            return None
        seen = flatten(geometry.rectify(gray, around, *2 * size))
        corner = cv2.minMaxLoc(cv2.matchTemplate(seen, own, cv2.TM_CCOEFF_NORMED))[3]
        to_frame = geometry.homography(geometry.frame_quad(seen), around)
        return self.register(gray, geometry.project(geometry.frame_quad(own) + corner, to_frame))

    def search(self, gray: Gray) -> Quad | None:
        """The same with no guess, as when the document comes back into view."""
        small = geometry.shrink(gray, SEARCH_SIDE)
        own_points, own = self._landmarks
        points, descriptors = _describe(small, 2000)
        if min(len(points), len(own_points)) < MIN_AGREEING:
            return None
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(own, descriptors, 2)
        kept = [(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < 0.85 * b.distance]
        if len(kept) < MIN_AGREEING:
            return None
        mine, theirs = np.transpose(kept)
        matrix, _ = cv2.findHomography(own_points[mine], points[theirs], cv2.USAC_FAST, 4.0)
        if matrix is None:
            return None
        guess = geometry.project(geometry.frame_quad(self._gray), matrix) * (gray.shape[1] / small.shape[1])
        return self.register(gray, guess) if geometry.is_plausible(guess) else None

    @cached_property
    def _landmarks(self) -> tuple[Array, Array]:
        points, descriptors = _describe(cv2.flip(self._gray, 1) if self._mirrored else self._gray, 500)
        if self._mirrored:
            points[:, 0] = self._gray.shape[1] - 1 - points[:, 0]
        return points, descriptors

    def _correct(self, gray: Gray, quad: Quad, coarse: bool) -> Quad | None:
        own = self._coarse if coarse else self._fine
        corners = np.ascontiguousarray(self._corners[::2] / 2 if coarse else self._corners)
        needed = MIN_AGREEING * 3 // 4 if coarse else max(MIN_AGREEING, MIN_AGREEING_SHARE * len(corners))
        if len(corners) < needed:
            return None
        seen = flatten(geometry.rectify(gray, quad, own.shape[1], own.shape[0]))
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            own, seen, corners, None, winSize=(16, 16), maxLevel=2 if coarse else 0, criteria=FLOW_STOP
        )
        # Flow stands still on a blank picture, which would pass for a perfect match.
        found = found.ravel().astype(bool) & (_likeness(own, corners, seen, moved) > 0.5)
        if found.sum() < needed:
            return None
        matrix, agreeing = cv2.findHomography(
            corners[found] + 0.5, moved[found] + 0.5, cv2.RANSAC, TOLERANCE, maxIters=200
        )
        if matrix is None or agreeing.sum() < needed:
            return None
        outline = geometry.frame_quad(own)
        corrected = geometry.project(outline, geometry.homography(outline, quad) @ matrix)
        return corrected if geometry.is_plausible(corrected) else None


def _likeness(first: Gray, first_points: Array, second: Gray, second_points: Array) -> Array:
    """The correlation of the two pictures around each pair of points."""
    patches = []
    for picture, points in ((first, first_points), (second, second_points)):
        grid = points[:, None] + np.mgrid[-5:6, -5:6].reshape(2, -1).T.astype(np.float32)
        patch = cv2.remap(picture, grid, None, cv2.INTER_LINEAR).astype(np.float32)
        patch -= patch.mean(axis=1, keepdims=True)
        patches.append(patch / (np.linalg.norm(patch, axis=1, keepdims=True) + 1e-3))
    return np.einsum("ij,ij->i", *patches)


def _spread_corners(flat: Gray) -> Array:
    height, width = flat.shape
    inside = np.zeros_like(flat)
    inside[10:-10, 10:-10] = 255
    corners = cv2.goodFeaturesToTrack(flat, 0, 0.005, 12, mask=inside, blockSize=7)
    if corners is None:
        return np.empty((0, 2), np.float32)
    corners = corners.reshape(-1, 2)
    column, row = (corners / (width, height) * GRID).astype(int).T
    cells = row * GRID[0] + column
    return np.concatenate([corners[cells == cell][:CORNERS_PER_CELL] for cell in np.unique(cells)])


def _describe(gray: Gray, count: int) -> tuple[Array, Array]:
    orb = cv2.ORB_create(count, nlevels=6, edgeThreshold=19, fastThreshold=10)
    keypoints, descriptors = orb.detectAndCompute(flatten(gray), None)
    return np.array([keypoint.pt for keypoint in keypoints], np.float32).reshape(-1, 2), descriptors
