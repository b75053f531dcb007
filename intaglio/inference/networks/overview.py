"""Whether a whole frame shows a scene or a picture of one: by a bezel, a glow, a margin, the tones of ink."""

import timm
import torch
from torch import nn

from intaglio.checks.deepqd import OVERVIEW_SIZE
from intaglio.inference.networks.normalization import Normalize

_HIDDEN = 64


class ByteLinear(nn.Module):
    """A frozen linear layer that keeps a byte for each weight. It computes in floats all the same."""

    levels: torch.Tensor
    step: torch.Tensor
    bias: torch.Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().T.contiguous()
        step = weight.abs().amax(dim=0).clamp(min=1e-12) / 127
        self.register_buffer("levels", (weight / step).round().to(torch.int8))
        self.register_buffer("step", step)
        self.register_buffer("bias", linear.bias.detach())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return inputs @ (self.levels * self.step) + self.bias


class Classifier(nn.Module):
    """The mean of two that learn apart: a linear one weighs faint tones, the other is sure of devices."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.standardize = nn.BatchNorm1d(width, affine=False)
        self.linear = nn.Linear(width, 3)
        self.layered = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(width, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 3)
        )

    def train(self, mode: bool = True) -> "Classifier":
        """The features' statistics are set once, from all examples."""
        super().train(mode)
        self.standardize.eval()
        return self

    def answers(self, features: torch.Tensor) -> list[torch.Tensor]:
        standard = self.standardize(features)
        return [self.linear(standard), self.layered(standard)]

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.stack(self.answers(features)).mean(dim=0)


class Overview(nn.Module):
    """(n, OVERVIEW_SIZE, OVERVIEW_SIZE, 3) RGB to (n, 3) logits: a scene, a screen, a print.

    The encoder is a vision transformer that stays as real photos made it, where ours are drawn. Only the
    classifier learns, from the outputs of the blocks in `taps`.
    """

    def __init__(self, backbone: str, taps: list[int], pretrained: bool) -> None:
        super().__init__()
        self.normalize, self.taps = Normalize(), taps
        self.encoder = timm.create_model(backbone, pretrained, img_size=OVERVIEW_SIZE).requires_grad_(False)
        self.encoder.prune_intermediate_layers(taps, prune_norm=True)
        for name, layer in list(self.encoder.named_modules()):
            if isinstance(layer, nn.Linear):
                self.encoder.set_submodule(name, ByteLinear(layer))
        self.classifier = Classifier(2 * len(taps) * self.encoder.embed_dim)

    def embed(self, pixels: torch.Tensor) -> torch.Tensor:
        """Of each tap: its class token, and the mean of the others."""
        tapped = self.encoder.forward_intermediates(
            self.normalize(pixels), self.taps, True, output_fmt="NLC", intermediates_only=True
        )
        return torch.cat([part for rest, first in tapped for part in (first[:, 0], rest.mean(dim=1))], dim=1)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.classifier(self.embed(pixels))


def build(backbone: str, taps: list[int], pretrained: bool = False) -> Overview:
    return Overview(backbone, taps, pretrained)
