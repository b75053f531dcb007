"""Training DeepQD on similar and dissimilar pairs of one document."""

from typing import Any

import cv2
import numpy as np
import torch
from torch.nn import functional

from intaglio.arrays import Image
from intaglio.evaluation.splits import fingerprints
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.networks.deepqd import build
from intaglio.training.copy_examples import Examples, examples, usable
from intaglio.training.export import export
from intaglio.training.loop import fit, starting_module, tensor
from intaglio.training.run import TrainingRun

ARGUMENTS = {"backbone": "efficientnet_b0.ra_in1k", "stage": 2, "view": "plain", "k": 1}
STEPS = 2400
PAIRS = 16
REAL_SHARE = 0.3
BONA_FIDE_WEIGHT = 2.5


def train(run: TrainingRun) -> None:
    stills = examples(run)
    steps = max(2, round(STEPS * run.effort))
    module, arguments = fit_network(run, stills, ARGUMENTS, steps)
    groups = fingerprints(capture.group for capture in usable(run))
    training = {"steps": steps, "simulated": int((~stills.real).sum()), "groups": groups}
    export(module, run.out, "deepqd", ModelRecord(arguments=arguments, training=training), stills.patches[:8])


def fit_network(
    run: TrainingRun, stills: Examples, arguments: dict[str, Any], steps: int
) -> tuple[torch.nn.Module, dict[str, Any]]:
    module, arguments = starting_module(run, "deepqd", build, arguments)
    classes, families, real = (
        column[stills.owners] for column in (stills.classes, stills.families, stills.real)
    )
    members = {family: np.flatnonzero(families == family) for family in np.unique(families)}
    chance = np.where(real, 0.0, (1 - REAL_SHARE) / max((~real).sum(), 1))
    # Each real type weighs the same in each class. Otherwise the few bona fide photos from a sharp
    # camera drown among the copies filmed with one, and sharpness becomes the sign of a print.
    _, cell, counts = np.unique(
        np.stack([classes, families])[:, real], axis=1, return_inverse=True, return_counts=True
    )
    weight = np.where(classes[real] == 0, BONA_FIDE_WEIGHT, 1) / counts[cell]
    chance[real] = REAL_SHARE * weight / max(weight.sum(), 1)
    bounds = np.cumsum(chance / chance.sum())

    def loss(rng: np.random.Generator) -> torch.Tensor:
        first = np.searchsorted(bounds[:-1], rng.random(PAIRS))
        chosen = np.concatenate([first, [rng.choice(members[families[index]]) for index in first]])
        features = module.embed(tensor([_augmented(stills.patches[index], rng) for index in chosen]))
        labels = tensor(classes[chosen])
        distance = functional.pairwise_distance(*functional.normalize(features).chunk(2))
        pairing = torch.where(labels[:PAIRS] == labels[PAIRS:], distance, functional.relu(1 - distance)) ** 2
        return (
            functional.cross_entropy(module.classifier(features), labels, label_smoothing=0.02)
            + 0.2 * pairing.mean()
        )

    fit(run, "deepqd", module, loss, steps=steps, learning_rate=5e-4 if run.start else 2e-3)
    return module, arguments


def _augmented(patch: Image, rng: np.random.Generator) -> Image:
    """Only changes that resample nothing."""
    patch = np.rot90(patch[:, :: rng.choice([-1, 1])], int(rng.integers(4)))
    gains = np.exp(rng.normal(0, 0.05, 3) + rng.normal(0, 0.1))
    return cv2.multiply(np.ascontiguousarray(patch), (*gains, 0))
