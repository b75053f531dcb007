"""Fitting the classifier on ridge histograms and spectral peaks."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from intaglio.arrays import Array
from intaglio.evaluation.splits import fingerprints
from intaglio.inference.bundle import ModelRecord
from intaglio.training.copy_examples import examples, usable
from intaglio.training.run import TrainingRun


def fit_linear(features: Array, classes: Array) -> tuple[Array, Array]:
    """Weights and intercepts that apply to features as they are measured."""
    scaler = StandardScaler().fit(features)
    model = LogisticRegression(alpha=20, max_iter=1000).fit(scaler.transform(features), classes)
    weights = model.coef_ / scaler.scale_
    return weights, model.intercept_ - weights @ scaler.mean_


def train(run: TrainingRun) -> None:
    """The problem is convex, so `run.start` would change nothing."""
    stills = examples(run)
    weights, intercepts = fit_linear(stills.features, stills.classes)
    run.out.mkdir(parents=True, exist_ok=True)
    np.savez(run.out / "recapture.npz", weights=weights, intercepts=intercepts)
    training = {"simulated": int((~stills.real).sum()), "groups": fingerprints(c.group for c in usable(run))}
    ModelRecord(training=training).write(run.out, "recapture")
