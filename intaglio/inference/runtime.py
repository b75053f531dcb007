"""Running a network on the CPU, and choosing the device."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import onnxruntime

from intaglio.arrays import Array
from intaglio.errors import InputError
from intaglio.settings import Device

Network = Callable[[Array], Array]
"""From a batch of uint8 inputs, channels last, to a float32 batch. Normalization is inside."""

# Small batches keep activations in the processor's cache, and memory flat however many cases wait.
CPU_BATCH = 4


def limit_threads(count: int) -> None:
    """Give this process its share of the cores. Call it before the first network is loaded."""
    cv2.setNumThreads(count)


@cache
def resolve(device: Device) -> Literal["cpu", "cuda"]:
    if device == "cpu":
        return "cpu"
    if find_spec("torch"):
        import torch

        if torch.cuda.is_available():
            return "cuda"
    if device == "cuda":
        raise InputError("--device cuda needs a CUDA GPU and the `gpu` extra, and PyTorch finds no GPU here")
    return "cpu"


class OnnxNetwork:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cv2.getNumThreads()
        # The arena never gives back the memory of the largest batch.
        options.enable_cpu_mem_arena = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        size = self._session.get_inputs()[0].shape[0]
        self._batch = size if isinstance(size, int) else CPU_BATCH

    def __call__(self, inputs: Array) -> Array:
        batches = (inputs[start : start + self._batch] for start in range(0, len(inputs), self._batch))
        return np.concatenate([self._session.run(None, {"input": batch})[0] for batch in batches])
