"""Whether a whole frame shows a lit screen: a bezel, a viewer's bars, a glow in a dim room."""

import timm
import torch
from torch import nn

from intaglio.inference.networks.normalization import Normalize


class Overview(nn.Module):
    """(n, OVERVIEW_SIZE, OVERVIEW_SIZE, 3) RGB to (n, 1) log odds."""

    def __init__(self, backbone: str, pretrained: bool) -> None:
        super().__init__()
        self.normalize = Normalize()
        self.encoder = timm.create_model(backbone, pretrained, features_only=True, out_indices=[-1])
        self.classifier = nn.Linear(self.encoder.feature_info.channels()[0], 1)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.classifier(self.encoder(self.normalize(pixels))[0].mean(dim=(2, 3)))


def build(backbone: str, pretrained: bool = False) -> Overview:
    return Overview(backbone, pretrained)
