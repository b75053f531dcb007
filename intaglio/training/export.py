"""Writing a trained network into a bundle."""

import json
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx.external_data_helper import set_external_data
from onnxscript import optimizer
from safetensors.torch import save

from intaglio.arrays import Array
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.networks.byte_linear import ByteLinear
from intaglio.inference.runtime import OnnxNetwork

# Pointing to fewer weights takes about as much room as they do.
_SHARED_FROM = 256


def agreement(module: torch.nn.Module) -> float:
    """How far an output of ONNX may lie from PyTorch's. A wrong export differs by far more.

    Float32 kernels that sum in another order differ by about 1e-5, and those that round to bytes by 0.15.
    """
    return 1 if _rounds(module) else 2e-3


def _rounds(module: torch.nn.Module) -> bool:
    return any(isinstance(layer, ByteLinear) for layer in module.modules())


def export(module: torch.nn.Module, out: Path, name: str, record: ModelRecord, examples: Array) -> None:
    """Write safetensors, ONNX and the record, and check on `examples` (two or more) that they agree."""
    out.mkdir(parents=True, exist_ok=True)
    module = module.cpu().eval()
    # The master copy is stored in half precision, so everything else is made from the rounded weights.
    weights = {
        key: (value.half() if value.ndim > 1 and value.is_floating_point() else value).contiguous()
        for key, value in module.state_dict().items()
    }
    module.load_state_dict(weights)
    (out / f"{name}.safetensors").write_bytes(save(weights))

    # The inputs of a batch would be rounded with one step, and so change each other's answers.
    inputs, singly = torch.tensor(examples), _rounds(module)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            (inputs[: 1 if singly else 2],),
            input_names=["input"],
            dynamic_shapes=None if singly else ({0: "batch"},),
            # Folding batch normalization into the weights is left to the runtime, so that they stay rounded.
            optimize=False,
            verbose=False,
        )
    optimizer.fold_constants(program.model)
    optimizer.remove_unused_nodes(program.model)
    model = program.model_proto
    # The exporter notes on every node the source file that made it, with this machine's paths.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]
    _share_weights(model.graph, out / f"{name}.safetensors", weights)
    onnx.save(model, out / f"{name}.onnx")

    with torch.no_grad():
        expected = module(inputs).numpy()
    np.testing.assert_allclose(
        OnnxNetwork(out / f"{name}.onnx")(examples),
        expected,
        rtol=2e-3,
        atol=agreement(module),
        err_msg=f"the ONNX export of {name} disagrees with PyTorch",
    )
    record.model_copy(update={"input_shape": examples.shape[1:]}).write(out, name)


def _share_weights(graph: onnx.GraphProto, master: Path, weights: dict[str, torch.Tensor]) -> None:
    """Have the graph read its weights from the master copy, so that a bundle holds them once."""
    content = master.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    for stored in graph.initializer:
        if (name := stored.name) not in weights or weights[name].numel() < _SHARED_FROM:
            continue
        wanted, (first, end) = stored.data_type, header[name]["data_offsets"]
        stored.CopyFrom(onnx.numpy_helper.from_array(weights[name].numpy(), f"{name}.stored"))
        set_external_data(stored, master.name, start + first, end - first)
        stored.ClearField("raw_data")
        graph.node.insert(0, onnx.helper.make_node("Cast", [stored.name], [name], to=wanted))
