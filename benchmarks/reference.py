"""The papers' recipes on stock libraries, as a plain implementation would run them. Only its time counts.

Every doubt is settled in its favor: models and specimen features are ready beforehand, SIFT sees a
reduced frame, only the right type is matched, a clip's still checks see one frame, and it draws no
evidence, measures no quality and reads no hologram's shape or motion.
"""

from pathlib import Path

import cv2
import numpy as np
import torch
from skimage.filters import meijering, sato

from benchmarks.papers import classification
from intaglio.arrays import Array, Gray, Image, Quad
from intaglio.checks.deepqd import overview_of
from intaglio.checks.hologram.embedding import cumulative_distances, portrait_regions
from intaglio.checks.mrz.recognition import recognize
from intaglio.documents import geometry
from intaglio.documents.stills import inner_patches
from intaglio.findings import Side
from intaglio.inference.torch_runtime import load_module
from intaglio.observation import STACK_FPS
from intaglio.releases import Release

# The size to which the hologram paper rectifies. Frames are reduced to the same long side for SIFT.
PAGE = (1123, 709)
WORDS, BINS, BORDER, GUIDE_K = 128, 16, 50, 8
LOWE_RATIO = 0.75


class Eager:
    """A network as it was trained: float32, with nothing fused or compiled."""

    def __init__(self, release: Release, name: str, device: str = "cpu") -> None:
        self._module, self._device = load_module(release.bundle, name).to(device), device

    def __call__(self, inputs: Array) -> Array:
        with torch.inference_mode():
            return self._module(torch.tensor(inputs, device=self._device)).cpu().numpy()


def ridge_responses(gray: Gray) -> tuple[Array, Array]:
    image = gray / 255
    return meijering(image), sato(image)


class Reference:
    def __init__(self, release: Release) -> None:
        self._release, self._sift = release, cv2.SIFT_create()
        self._networks = {name: Eager(release, name) for name in ("deepqd", "overview", "hologram", "mrz")}
        rows = release.catalog.rows
        pages = [cv2.resize(release.catalog.template(*row).specimen, PAGE) for row in rows]
        self._specimens = {row: self._describe(page, PAGE[0]) for row, page in zip(rows, pages, strict=True)}
        # A blank picture is a class of its own, so that one enrolled type is enough for an SVM.
        words = [self._words(page) for page in (*pages, np.zeros_like(pages[0]))]
        self._classify = classification.fit(np.array(words, object), np.arange(len(words)), WORDS, seed=0)

    def photo(self, path: Path, row: tuple[str, Side]) -> list[Array]:
        """`row` is the type and side that it shows."""
        image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        self._classify(self._words(image)[None])
        if (quad := self._register(image, row)) is None:
            raise ValueError(f"the reference finds no document in {path}")
        return self._judge_still(image, quad, row)

    def clip(self, path: Path, row: tuple[str, Side]) -> list[Array]:
        video = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, (cv2.CAP_PROP_N_THREADS, 1))
        step, at = max(1, round(video.get(cv2.CAP_PROP_FPS) / STACK_FPS)), 0
        side = self._release.bundle.record("hologram").input_shape[0]
        embeddings, first = [], None
        while (frame := video.read()[1]) is not None:
            if at % step == 0:
                image = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
                if (quad := self._register(image, row)) is not None:
                    page = _rectified(image, quad)
                    region = portrait_regions(page[None], None, None, side)
                    embeddings.append(self._networks["hologram"](region)[0])
                    first = first or (image, quad)
            at += 1
        if first is None:
            raise ValueError(f"the reference finds no document in {path}")
        self._classify(self._words(first[0])[None])
        return [*self._judge_still(*first, row), cumulative_distances(np.array(embeddings))]

    def _describe(self, image: Image, long_side: int) -> tuple[Array, Array]:
        small = geometry.shrink(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), long_side)
        keypoints, descriptors = self._sift.detectAndCompute(small, None)
        if not keypoints:
            return np.zeros((0, 2), np.float32), np.zeros((0, 128), np.float32)
        return cv2.KeyPoint_convert(keypoints) * (image.shape[1] / small.shape[1]), descriptors

    def _words(self, image: Image) -> Array:
        return self._describe(image, classification.WIDTH)[1]

    def _register(self, image: Image, row: tuple[str, Side]) -> Quad | None:
        (points, descriptors), (known_points, known) = self._describe(image, PAGE[0]), self._specimens[row]
        pairs = cv2.FlannBasedMatcher().knnMatch(descriptors, known, 2) if len(points) else ()
        kept = [(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < LOWE_RATIO * b.distance]
        if len(kept) < 4:
            return None
        seen, own = np.transpose(kept)
        matrix, _ = cv2.findHomography(known_points[own], points[seen], cv2.RANSAC, 5.0)
        return None if matrix is None else geometry.project(geometry.corners(*PAGE), matrix)

    def _judge_still(self, image: Image, quad: Quad, row: tuple[str, Side]) -> list[Array]:
        page = _rectified(image, quad)
        gray = cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
        inner = np.s_[BORDER:-BORDER, BORDER:-BORDER]
        scores = [np.histogram(response[inner], BINS)[0] for response in ridge_responses(gray)]
        scores.append(cv2.cvtColor(page, cv2.COLOR_RGB2Lab)[..., 1:].std(axis=(0, 1)))

        patches = inner_patches(image, quad)
        spectra = np.fft.fft2(patches, axes=(1, 2))
        spectra[:, GUIDE_K:-GUIDE_K, GUIDE_K:-GUIDE_K] = 0
        scores += [np.fft.ifft2(spectra, axes=(1, 2)).real, self._networks["deepqd"](patches)]
        scores.append(self._networks["overview"](overview_of(image)[None]))
        if self._release.catalog.template(*row).facts.has_mrz:
            recognize(page, self._networks["mrz"], upright=True)
        return scores


def _rectified(image: Image, quad: Quad) -> Image:
    return cv2.warpPerspective(image, geometry.homography(quad, geometry.corners(*PAGE)), PAGE)
