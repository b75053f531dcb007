"""A folder of models. Each has a record, and either ONNX with safetensors or plain arrays."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from intaglio.arrays import Array
from intaglio.findings import Record
from intaglio.inference import runtime
from intaglio.settings import Device


class ModelRecord(Record):
    format: Literal[1] = 1
    arguments: dict[str, Any] = {}
    """What the `build` function of the network's module in `networks` takes."""
    input_shape: tuple[int, ...] = ()
    """One uint8 input, without the batch axis."""
    training: dict[str, Any] = {}
    """How and on what it was trained, for the model card."""

    def write(self, bundle: Path, name: str) -> None:
        (bundle / f"{name}.json").write_text(self.model_dump_json(indent=1) + "\n")


class Bundle:
    """Loads each model on first use, so that a process pays only for the steps it runs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._networks: dict[tuple[str, Device], runtime.Network] = {}
        self._arrays: dict[str, dict[str, Array]] = {}

    def record(self, name: str) -> ModelRecord:
        return ModelRecord.model_validate_json((self.path / f"{name}.json").read_bytes())

    def arrays(self, name: str) -> dict[str, Array]:
        if name not in self._arrays:
            with np.load(self.path / f"{name}.npz") as stored:
                self._arrays[name] = dict(stored)
        return self._arrays[name]

    def network(self, name: str, device: Device = "cpu") -> runtime.Network:
        if (name, device) not in self._networks:
            if runtime.resolve(device) == "cuda":
                from intaglio.inference.torch_runtime import TorchNetwork, load_module

                self._networks[name, device] = TorchNetwork(load_module(self, name), "cuda")
            else:
                self._networks[name, device] = runtime.OnnxNetwork(self.path / f"{name}.onnx")
        return self._networks[name, device]


# Enrolling a type makes a new release with the same bundle; its networks stay loaded.
open_bundle = lru_cache(maxsize=2)(Bundle)
