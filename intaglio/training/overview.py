"""Training the classifier that looks for a screen or a print in the whole frame."""

from copy import deepcopy
from itertools import chain

import numpy as np
import torch
from torch.nn import functional

from intaglio.arrays import Array
from intaglio.evaluation.splits import fingerprints
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.networks.byte_linear import store_in_bytes
from intaglio.inference.networks.overview import Classifier, build
from intaglio.inference.runtime import Network, OnnxNetwork, resolve
from intaglio.inference.torch_runtime import TorchNetwork
from intaglio.training.export import export
from intaglio.training.loop import fit, starting_module, tensor
from intaglio.training.overview_examples import SHOWN, SIGHTS, examples
from intaglio.training.run import TrainingRun

# On real screens, these blocks did better than earlier ones, and no worse than the last two.
ARGUMENTS = {"backbone": "vit_small_patch14_dinov2.lvd142m", "taps": [5, 7, 9]}
STEPS = 3000
BATCH = 256
LEARNING_RATE = 1e-3
# On the squared distance from the starting weights, at an effort of 1 or more.
PENALTY = 0.006


def train(run: TrainingRun) -> None:
    module, arguments = starting_module(run, "overview", build, ARGUMENTS)
    sets = examples(run)
    first = next(sets)
    if not run.start:
        store_in_bytes(module.encoder, module.normalize(tensor(first)))
    features = list(map(served_encoder(run, module, first), chain([first], sets)))
    classes = np.tile(SIGHTS, len(features))
    fit_classifier(run, module.classifier, tensor(np.concatenate(features)), classes)
    groups = fingerprints(capture.group for capture in run.captures if capture.label in SHOWN)
    training = {"simulated": len(classes), "groups": groups}
    export(module, run.out, "overview", ModelRecord(arguments=arguments, training=training), first)


def served_encoder(run: TrainingRun, module: torch.nn.Module, frames: Array) -> Network:
    """Frames to features, rounded as serving will round them. On a processor that is also far faster."""
    encoder = deepcopy(module)
    encoder.classifier = torch.nn.Identity()
    if resolve("auto") == "cuda":
        return TorchNetwork(encoder, "cuda")
    export(encoder, run.work, "encoder", ModelRecord(), frames)
    return OnnxNetwork(run.work / "encoder.onnx")


def fit_classifier(run: TrainingRun, classifier: Classifier, features: torch.Tensor, classes: Array) -> None:
    """The fewer the examples, the nearer it stays to what the starting bundle knew."""
    if not run.start:
        classifier.spread, classifier.center = torch.std_mean(features, dim=0)
    matrices = [weights for weights in classifier.parameters() if weights.ndim > 1]
    known = [weights.detach().clone() if run.start else 0 for weights in matrices]

    def loss(rng: np.random.Generator) -> torch.Tensor:
        chosen = rng.integers(len(features), size=BATCH)
        misfit = functional.cross_entropy(classifier(features[chosen]), tensor(classes[chosen]))
        moved = [(weights - old).square().sum() for weights, old in zip(matrices, known, strict=True)]
        return misfit + PENALTY / min(run.effort, 1) * torch.stack(moved).sum()

    steps = max(2, round(STEPS * min(run.effort, 1)))
    fit(run, "overview", classifier, loss, steps=steps, learning_rate=LEARNING_RATE)
