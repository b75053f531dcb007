"""Frozen linear layers that keep a byte for each weight, and that ONNX Runtime multiplies as integers."""

from functools import partial

import torch
from torch import nn

# Processors without VNNI add two products of bytes in 16 bits, which larger weights would overflow.
_LARGEST_LEVEL = 64


class ByteLinear(nn.Module):
    """PyTorch computes it in floats. Its export also rounds the inputs to bytes, with one step for them all.

    `reach` is each input's greatest size. The weights take over half of its spread, or a few large inputs
    would leave the others no levels.
    """

    gain: torch.Tensor
    levels: torch.Tensor
    step: torch.Tensor
    bias: torch.Tensor

    def __init__(self, linear: nn.Linear, reach: torch.Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach().T.contiguous()
        gain = (weight.abs().amax(dim=1).clamp(min=1e-3) / reach.clamp(min=1e-3)).sqrt()
        weight = weight / gain[:, None]
        step = weight.abs().amax(dim=0).clamp(min=1e-12) / _LARGEST_LEVEL
        self.register_buffer("gain", gain)
        self.register_buffer("levels", (weight / step).round().to(torch.int8))
        self.register_buffer("step", step)
        self.register_buffer("bias", linear.bias.detach())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        inputs = inputs * self.gain
        if not torch.onnx.is_in_onnx_export():
            return inputs @ (self.levels * self.step) + self.bias
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            [inputs, self.levels, self.step, None, self.bias],
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], len(self.step)),
            version=1,
        )


def store_in_bytes(module: nn.Module, usual: torch.Tensor | None) -> None:
    """Replace its linear layers, fitted to `usual` inputs. Without any, they only await stored weights."""
    layers = {name: layer for name, layer in module.named_modules() if isinstance(layer, nn.Linear)}
    reach = {name: torch.ones(layer.in_features) for name, layer in layers.items()}

    def note(name: str, layer: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        reach[name] = inputs[0].abs().flatten(end_dim=-2).amax(dim=0)

    if usual is not None:
        for name, layer in layers.items():
            layer.register_forward_pre_hook(partial(note, name))
        module(usual)
    for name, layer in layers.items():
        module.set_submodule(name, ByteLinear(layer, reach[name]))
