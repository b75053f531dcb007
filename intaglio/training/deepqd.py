"""Training DeepQD on similar and dissimilar pairs of one document."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from intaglio.arrays import Image
from intaglio.evaluation.splits import fingerprints
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.networks.deepqd import build
from intaglio.simulator.camera import compressed, filmed
from intaglio.simulator.moire import moire
from intaglio.simulator.noise import to_bytes
from intaglio.training.copy_examples import CLASSES, Examples, examples, usable
from intaglio.training.export import export
from intaglio.training.loop import batch_growth, fit, starting_module, tensor
from intaglio.training.run import TrainingRun
from intaglio.training.varying import varied

ARGUMENTS = {
    "backbone": "mobilenetv4_conv_small.e2400_r224_in1k",
    "stage": 2,
    "view": "detail",
    "k": 1,
    "spectral": True,
}
STEPS = 4000
PAIRS = 16
# Of the pairs: a bona fide patch, and the very same under moire. Real screens differ from simulated
# ones in much else, and these pairs leave the network nothing else to go by.
MOIRE_SHARE = 0.375
REAL_SHARE = 0.3
BONA_FIDE_WEIGHT = 2.5


def train(run: TrainingRun) -> None:
    stills = examples(run)
    steps = max(2, round(STEPS * run.effort / batch_growth(run)))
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
    order = np.argsort(families, kind="stable")
    starts, ends = (np.searchsorted(families[order], families, side) for side in ("left", "right"))
    chance = np.where(real, 0.0, (1 - REAL_SHARE) / max((~real).sum(), 1))
    # Each real type weighs about the same in each class. Otherwise the few bona fide photos from a sharp
    # camera drown among the copies filmed with one, and sharpness becomes the sign of a print.
    _, cell, counts = np.unique(
        np.stack([classes, families])[:, real], axis=1, return_inverse=True, return_counts=True
    )
    weight = np.where(classes[real] == 0, BONA_FIDE_WEIGHT, 1) / counts[cell] ** 0.7
    chance[real] = REAL_SHARE * weight / max(weight.sum(), 1)
    bounds, bona_fide = (np.cumsum(each / each.sum())[:-1] for each in (chance, chance * (classes == 0)))
    pairs = PAIRS * batch_growth(run)
    waved = round(pairs * MOIRE_SHARE)

    def loss(rng: np.random.Generator) -> torch.Tensor:
        first = np.searchsorted(bounds, rng.random(pairs - waved))
        chosen = np.stack([first, order[rng.integers(starts[first], ends[first])]])
        clean = stills.patches[np.searchsorted(bona_fide, rng.random(waved))]
        twins = np.stack([_with_and_without_moire(patch, rng) for patch in clean], axis=1)
        pixels = varied(np.concatenate(np.hstack([stills.patches[chosen], twins])), rng)
        features = module.embed(pixels)
        labels = tensor(np.hstack([classes[chosen], np.tile([[CLASSES["screen"]], [0]], waved)]).ravel())
        distance = functional.pairwise_distance(*functional.normalize(features).chunk(2))
        pairing = torch.where(labels[:pairs] == labels[pairs:], distance, functional.relu(1 - distance)) ** 2
        answers = [module.classifier(features), *([module.spectral(pixels)] if module.spectral else [])]
        misfits = [functional.cross_entropy(logits, labels, label_smoothing=0.01) for logits in answers]
        return torch.stack(misfits).sum() + 0.2 * pairing.mean()

    fit(run, "deepqd", module, loss, steps=steps, learning_rate=5e-4 if run.start else 3e-3)
    return module, arguments


def _with_and_without_moire(patch: Image, rng: np.random.Generator) -> list[Image]:
    pair = [to_bytes(patch * moire(patch.shape[:2], rng)), patch]
    if rng.random() < 0.25:
        # H.264 keeps a faint wave in some blocks and wipes it from the others.
        pair = np.split(filmed(np.concatenate(pair), int(rng.integers(20, 34))), 2)
    quality = int(rng.integers(40, 97))
    return [compressed(each, quality) for each in pair]
