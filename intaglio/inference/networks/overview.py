"""Whether a whole frame shows a scene or a picture of one: by a bezel, a glow, a margin, the tones of ink."""

import timm
import torch
from torch import nn

from intaglio.checks.deepqd import OVERVIEW_SIZE, Sight
from intaglio.inference.networks.byte_linear import store_in_bytes
from intaglio.inference.networks.normalization import Normalize

_HIDDEN = 64


class Classifier(nn.Module):
    center: torch.Tensor
    spread: torch.Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("center", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.layers = nn.Sequential(
            nn.Dropout(0.4), nn.Linear(width, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, len(Sight))
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.layers((features - self.center) / self.spread)


class Overview(nn.Module):
    """(n, OVERVIEW_SIZE, OVERVIEW_SIZE, 3) RGB to a logit for each `Sight`.

    The encoder is a vision transformer that stays as real photos made it, where ours are drawn. Only the
    classifier learns, from the outputs of the blocks in `taps`.
    """

    def __init__(self, backbone: str, taps: list[int], pretrained: bool) -> None:
        super().__init__()
        self.normalize, self.taps = Normalize(), taps
        self.encoder = timm.create_model(backbone, pretrained, img_size=OVERVIEW_SIZE).requires_grad_(False)
        self.encoder.prune_intermediate_layers(taps, prune_norm=True)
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
    """The published weights stay floats until training has frames to fit their bytes to."""
    module = Overview(backbone, taps, pretrained)
    if not pretrained:
        store_in_bytes(module.encoder, None)
    return module
