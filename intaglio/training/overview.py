"""Training the network that looks for a lit screen in the whole frame."""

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


def train(run: TrainingRun) -> None:
    frames, on_screen = examples(run)
    module, arguments = starting_module(run, "overview", build, ARGUMENTS)

    def loss(rng: np.random.Generator) -> torch.Tensor:
        chosen = rng.integers(len(frames), size=BATCH * batch_growth(run))
        targets = tensor(np.where(on_screen[chosen], 0.99, 0.01).astype(np.float32))
        return functional.binary_cross_entropy_with_logits(module(varied(frames[chosen], rng))[:, 0], targets)

    steps = max(2, round(STEPS * run.effort / batch_growth(run)))
    fit(run, "overview", module, loss, steps=steps, learning_rate=LEARNING_RATE)
    groups = fingerprints(capture.group for capture in run.captures if capture.label in SHOWN)
    training = {"steps": steps, "simulated": len(frames), "groups": groups}
    export(module, run.out, "overview", ModelRecord(arguments=arguments, training=training), frames[:4])
