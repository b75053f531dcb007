"""Writing a trained network into a bundle."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from safetensors.torch import save

from intaglio.arrays import Array
from intaglio.inference.bundle import ModelRecord
from intaglio.inference.runtime import OnnxNetwork

# Float32 kernels that sum in another order differ by about 1e-5; a wrong export differs by far more.
AGREEMENT = 2e-3


def export(module: torch.nn.Module, out: Path, name: str, record: ModelRecord, examples: Array) -> None:
    """Write safetensors, ONNX and the record, and check on `examples` (two or more) that they agree."""
    out.mkdir(parents=True, exist_ok=True)
    module = module.cpu().eval()
    # The master copy is stored in half precision, so everything else is made from the rounded weights.
    weights = {
        key: (value.half() if value.ndim > 1 else value).contiguous()
        for key, value in module.state_dict().items()
    }
    module.load_state_dict(weights)
    (out / f"{name}.safetensors").write_bytes(save(weights))

    inputs = torch.tensor(examples)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module, (inputs[:2],), input_names=["input"], dynamic_shapes=({0: "batch"},), verbose=False
        )
    model = program.model_proto
    # The exporter notes on every node the source file that made it, with this machine's paths.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]
    onnx.save(model, out / f"{name}.onnx")

    with torch.no_grad():
        expected = module(inputs).numpy()
    np.testing.assert_allclose(
        OnnxNetwork(out / f"{name}.onnx")(examples),
        expected,
        rtol=AGREEMENT,
        atol=AGREEMENT,
        err_msg=f"the ONNX export of {name} disagrees with PyTorch",
    )
    record.model_copy(update={"input_shape": examples.shape[1:]}).write(out, name)
