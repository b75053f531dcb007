"""Bag of visual words, as in "Enhancing Identity Document Classification in KYC Processes"."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
import typer
from sklearn.model_selection import KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.papers._photos import photos
from intaglio.arrays import Array, Image
from intaglio.documents import geometry
from intaglio.documents.vocabulary import fit_vocabulary, nearest_words
from intaglio.errors import InputError
from intaglio.evaluation.labels import LabelledCapture, read_labels
from intaglio.evaluation.rates import rate
from intaglio.evaluation.splits import folds
from intaglio.evaluation.tables import bounded
from service.cli.terminal import console, print_table

WIDTH = 320
LEAST_VISIBLE = 0.1
PAPERS_K = (96, 128, 160, 192)
# More descriptors than this move the cluster centers very little, and each fold clusters anew.
CLUSTERED = 30_000

Split = Literal["holders", "conditions", "frames"]


class Variant(StrEnum):
    WHOLE = "whole"
    SEGMENTED = "segmented"
    RECTIFIED = "rectified"


def main(
    data: Path,
    k: Annotated[list[int] | None, typer.Option(min=2, help="Words; by default the paper's four.")] = None,
    variant: Annotated[list[Variant] | None, typer.Option(help="By default whole and segmented.")] = None,
    split: Annotated[
        Split, typer.Option(help="What the test part differs in. The paper's is MIDV-500's conditions.")
    ] = "holders",
    seed: int = 0,
) -> None:
    """Same-variant, cross-variant and 10-fold accuracy, on the photos that have a type and a quad."""
    variants = variant or [Variant.WHOLE, Variant.SEGMENTED]
    captures, described = _describe([c for c in read_labels(data) if c.document_type and c.quad], variants)
    types = np.array([capture.document_type for capture in captures])
    if len(captures) < 10 or len(set(types)) < 2:
        raise InputError(f"{data} needs at least 10 photos with a quad, of two types or more")
    train, test = _split(captures, split, seed)

    def accuracy(predicted: Array, of: Array) -> str:
        return bounded(
            rate([(bool(p == types[i]), captures[i].group) for p, i in zip(predicted, of, strict=True)])
        )

    rows = []
    for words in k or PAPERS_K:
        for trained_on, descriptors in described.items():
            predict = fit(descriptors[train], types[train], words, seed)
            held_out = [accuracy(predict(tested[test]), test) for tested in described.values()]
            predicted = np.empty_like(types)
            for others, fold in KFold(10, shuffle=True, random_state=seed).split(types):
                predicted[fold] = fit(descriptors[others], types[others], words, seed)(descriptors[fold])
            rows.append([words, trained_on, *held_out, accuracy(predicted, np.arange(len(types)))])
    console.print(
        f"{len(set(types))} types; {len(train)} photos train and {len(test)} test, split by {split}."
    )
    print_table(["k", "trained on", *(f"tested on {name}" for name in described), "10-fold by frame"], rows)


def view(pixels: Image, quad: Array, variant: Variant) -> Image:
    """Segmenting blacks out the background and crops to the document, without undoing perspective."""
    if variant is Variant.RECTIFIED:
        width, height = geometry.side_lengths(quad)
        return geometry.rectify(pixels, quad, WIDTH, round(WIDTH * height / width))
    if variant is Variant.SEGMENTED:
        mask = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [quad.round().astype(np.int32)], 1)
        x, y, across, down = cv2.boundingRect(mask)
        pixels = (pixels * mask[..., None])[y : y + down, x : x + across]
    return geometry.resize(pixels, WIDTH, max(1, round(WIDTH * pixels.shape[0] / pixels.shape[1])))


def fit(described: Array, types: Array, words: int, seed: int) -> Callable[[Array], Array]:
    """From each photo's SIFT descriptors to its type."""
    pooled = np.concatenate(list(described))
    chosen = np.random.default_rng(seed).permutation(len(pooled))[:CLUSTERED]
    vocabulary = fit_vocabulary(pooled[chosen].astype(np.float32), words, seed)

    def histograms(photos: Array) -> Array:
        counts = np.array([np.bincount(nearest_words(one, vocabulary), minlength=words) for one in photos])
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    svm = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(histograms(described), types)
    return lambda photos: svm.predict(histograms(photos))


def _describe(
    captures: Sequence[LabelledCapture], variants: Sequence[Variant]
) -> tuple[list[LabelledCapture], dict[Variant, Array]]:
    sift = cv2.SIFT_create()
    visible: list[LabelledCapture] = []
    described = {variant: np.empty(len(captures), object) for variant in variants}
    for capture, pixels in photos(captures):
        quad = np.array(capture.quad, np.float32)
        if geometry.shared_area(quad, geometry.frame_quad(pixels)) <= LEAST_VISIBLE * geometry.area(quad):
            continue
        for variant, descriptors in described.items():
            gray = cv2.cvtColor(view(pixels, quad, variant), cv2.COLOR_RGB2GRAY)
            found = sift.detectAndCompute(gray, None)[1]
            descriptors[len(visible)] = (np.zeros((0, 128)) if found is None else found).astype(np.uint8)
        visible.append(capture)
    return visible, described


def _split(captures: Sequence[LabelledCapture], split: Split, seed: int) -> tuple[Array, Array]:
    if split == "frames":
        train, test = train_test_split(np.arange(len(captures)), test_size=0.2, random_state=seed)
        return train, test
    if split == "conditions":
        # MIDV's folders start with their condition: partial, distorted and low light are "unclear".
        tested = np.array([bool(re.fullmatch("[PDL][A-Z]", c.path.parent.name)) for c in captures])
    else:
        tested = np.zeros(len(captures), bool)
        for name in {capture.document_type for capture in captures}:
            own = [i for i, capture in enumerate(captures) if capture.document_type == name]
            groups = [captures[i].group for i in own]
            if (count := len(set(groups))) > 1:
                tested[own] = np.equal(folds(groups, min(count, 5), seed), 0)
    if tested.all() or not tested.any():
        raise InputError(f"these captures cannot be split by {split}; choose another --split")
    return np.flatnonzero(~tested), np.flatnonzero(tested)
