"""Training the zone's recognizer, on rendered lines alone."""

import numpy as np
import torch
from torch.nn import functional

from intaglio.checks.mrz.alphabet import CLASSES, PITCH, STRIP_CELLS
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.networks.mrz import build
from intaglio.training import mrz_strips
from intaglio.training.export import export
from intaglio.training.loop import fit, starting_module, tensor
from intaglio.training.run import TrainingRun

NAME = "mrz"
ARGUMENTS = {"channels": 32}
STEPS = 18000
BATCH = 16
LEARNING_RATE = 4e-3
# A short run at the full rate would wreck trained weights and end before it had mended them.
TUNING_RATE = 5e-5


def _batch(rng: np.random.Generator) -> list[np.ndarray]:
    examples = [mrz_strips.example(rng) for _ in range(BATCH)]
    return [np.stack(part) for part in zip(*examples, strict=True)]


def train(run: TrainingRun) -> None:
    module, arguments = starting_module(run, NAME, build, ARGUMENTS)

    def loss(rng: np.random.Generator) -> torch.Tensor:
        strips, classes, phases = map(tensor, _batch(rng))
        logits, phase = module(strips[..., None]).split([CLASSES, 2], dim=2)
        # No label smoothing: the reader takes these probabilities at their word.
        naming = functional.cross_entropy(
            logits.flatten(0, 1), classes.flatten(), ignore_index=mrz_strips.IGNORED
        )
        return naming + functional.mse_loss(phase, phases)

    steps = max(1, round(STEPS * run.effort))
    fit(run, NAME, module, loss, steps=steps, learning_rate=TUNING_RATE if run.start else LEARNING_RATE)
    training = {"data": "rendered lines", "lines": steps * BATCH, "seed": run.seed}
    strips = np.tile(_batch(np.random.default_rng(run.seed))[0], 3)[:4, :, : STRIP_CELLS * PITCH, None]
    export(module, run.out, NAME, ModelRecord(arguments=arguments, training=training), strips)
