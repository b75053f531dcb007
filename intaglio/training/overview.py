"""Training the network that looks for a screen or a print in the whole frame."""

import numpy as np
import torch
from torch.nn import functional

from intaglio.evaluation.splits import fingerprints
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.networks.overview import build
from intaglio.training.export import export
from intaglio.training.loop import batch_growth, fit, starting_module, tensor
from intaglio.training.overview_examples import SHOWN, examples
from intaglio.training.run import TrainingRun
from intaglio.training.varying import varied

ARGUMENTS = {"backbone": "mobilenetv3_large_100.ra_in1k"}
STEPS = 600
BATCH = 16
LEARNING_RATE = 3e-4
# Their edges and colors need no relearning, and leaving them halves the cost of a step.
FROZEN_STAGES = 3


def train(run: TrainingRun) -> None:
    frames, classes = examples(run)
    module, arguments = starting_module(run, "overview", build, ARGUMENTS)
    for early in (module.encoder.conv_stem, module.encoder.bn1, *module.encoder.blocks[:FROZEN_STAGES]):
        early.requires_grad_(False)

    def loss(rng: np.random.Generator) -> torch.Tensor:
        chosen = rng.integers(len(frames), size=BATCH * batch_growth(run))
        logits = module(varied(frames[chosen], rng))
        return functional.cross_entropy(logits, tensor(classes[chosen]), label_smoothing=0.02)

    steps = max(2, round(STEPS * run.effort / batch_growth(run)))
    fit(run, "overview", module, loss, steps=steps, learning_rate=LEARNING_RATE)
    groups = fingerprints(capture.group for capture in run.captures if capture.label in SHOWN)
    training = {"steps": steps, "simulated": len(frames), "groups": groups}
    export(module, run.out, "overview", ModelRecord(arguments=arguments, training=training), frames[:4])
