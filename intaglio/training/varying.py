"""Changes to a batch of square pictures that resample nothing, made on the training device."""

import numpy as np
import torch

from intaglio.arrays import Array
from intaglio.simulator.noise import saturation
from intaglio.training.loop import tensor


def varied(pictures: Array, rng: np.random.Generator) -> torch.Tensor:
    """Turned, mirrored and in other light. Some lose their color, whose absence is for `color` to judge."""
    count, pixels = len(pictures), tensor(pictures)
    for changed in (lambda x: x.flip(1), lambda x: x.flip(2), lambda x: x.transpose(1, 2)):
        pixels = torch.where(tensor(rng.random((count, 1, 1, 1)) < 0.5), changed(pixels), pixels)
    vivid = np.where(rng.random(count) < 0.15, rng.uniform(0, 0.5, count), 1)[:, None, None]
    gains = np.exp(rng.normal(0, 0.05, (count, 3, 1)) + rng.normal(0, 0.1, (count, 1, 1)))
    mixing = tensor((gains * saturation(vivid)).astype(np.float32))
    return (pixels.flatten(1, 2).float() @ mixing.mT).reshape(pixels.shape).round().clamp(0, 255)
