"""Histograms of Meijering and Sato responses, as Magee, Sheridan and Thorpe classify recaptures."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.papers._photos import photos
from intaglio.arrays import Array
from intaglio.checks.recapture.ridges import histogram, ridge_responses
from intaglio.documents import geometry
from intaglio.errors import InputError
from intaglio.evaluation.labels import read_labels
from intaglio.evaluation.trials import COPIES
from service.cli.terminal import console, print_table

PAPERS_BINS = (8, 10, 16, 32, 48, 50, 64, 128, 256)
BORDER = 50
FOLDS = 10
# The paper's third criterion, log loss, is scikit-learn's other name for entropy.
CLASSIFIERS = {
    "SVM": SVC(),
    "tree, Gini": DecisionTreeClassifier(random_state=0),
    "tree, entropy": DecisionTreeClassifier(criterion="entropy", random_state=0),
}


def main(
    data: Path,
    bins: Annotated[list[int] | None, typer.Option(min=2, help="By default the paper's nine.")] = None,
    runs: Annotated[int, typer.Option(min=1, help="Each with its own seed.")] = 20,
) -> None:
    """Mean APCER and BPCER over seeded runs of stratified 10-fold validation, genuine against copies."""
    features, attacks = defaultdict(list), []
    for capture, pixels in photos([c for c in read_labels(data) if c.label in ("genuine", *COPIES)]):
        if capture.quad:
            quad = np.array(capture.quad)
            width, height = geometry.side_lengths(quad)
            pixels = geometry.rectify(pixels, quad, round(width), round(height))
        if min(pixels.shape[:2]) <= 2 * BORDER:
            continue
        responses = ridge_responses(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
        for name, response in zip(("Meijering", "Sato"), responses, strict=True):
            for count in bins or PAPERS_BINS:
                features[name, count].append(histogram(response, count, BORDER))
        attacks.append(capture.label != "genuine")
    if min(attacks.count(False), attacks.count(True)) < FOLDS:
        raise InputError(f"{data} needs at least {FOLDS} genuine photos and {FOLDS} of copies")

    console.print(
        f"{attacks.count(False)} genuine photos and {attacks.count(True)} of copies; APCER / BPCER, %"
    )
    rows = []
    for (name, count), histograms in features.items():
        rates = (errors(one, np.array(histograms), np.array(attacks), runs) for one in CLASSIFIERS.values())
        rows.append([name, count, *(f"{100 * apcer:.1f} / {100 * bpcer:.1f}" for apcer, bpcer in rates)])
    print_table(["filter", "bins", *CLASSIFIERS], rows)


def errors(classifier: BaseEstimator, features: Array, attacks: Array, runs: int) -> tuple[float, float]:
    """APCER and BPCER. As in the paper, folds are drawn by photo, and not by group."""
    splits = (StratifiedKFold(FOLDS, shuffle=True, random_state=seed) for seed in range(runs))
    wrong = np.array([cross_val_predict(classifier, features, attacks, cv=cv) != attacks for cv in splits])
    return float(wrong[:, attacks].mean()), float(wrong[:, ~attacks].mean())
