"""Running a network with PyTorch, which serves the `gpu` queue on CUDA."""

from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
import torch
from safetensors.torch import load_file

from intaglio.arrays import Array

if TYPE_CHECKING:
    from intaglio.inference.bundle import Bundle


def load_module(bundle: Bundle, name: str) -> torch.nn.Module:
    module = import_module(f"intaglio.inference.networks.{name}").build(**bundle.record(name).arguments)
    module.load_state_dict(load_file(bundle.path / f"{name}.safetensors"))
    return module.eval()


class TorchNetwork:
    """Uploads bytes; the conversion to floats happens on the device."""

    def __init__(self, module: torch.nn.Module, device: str) -> None:
        self._module = module.to(device, memory_format=torch.channels_last)
        self._device = device

    def __call__(self, inputs: Array) -> Array:
        try:
            with torch.inference_mode(), torch.autocast("cuda", enabled=self._device == "cuda"):
                return self._module(torch.tensor(inputs, device=self._device)).float().cpu().numpy()
        except torch.OutOfMemoryError:
            if len(inputs) == 1:
                raise
        # Outside the handler, whose traceback would keep the failed activations alive.
        return np.concatenate([self(half) for half in np.array_split(inputs, 2)])
