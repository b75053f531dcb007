"""Whether a whole frame shows a scene or a picture of one: by a bezel, a glow, a margin, the tones of ink."""

import timm
import torch
from torch import nn

from intaglio.inference.networks.normalization import Normalize


class Overview(nn.Module):
    """(n, OVERVIEW_SIZE, OVERVIEW_SIZE, 3) RGB to (n, 3) logits: a scene, a screen, a print."""

    def __init__(self, backbone: str, pretrained: bool) -> None:
        super().__init__()
        self.normalize = Normalize()
        self.encoder = timm.create_model(backbone, pretrained, features_only=True, out_indices=[-1])
        self.classifier = nn.Linear(self.encoder.feature_info.channels()[0], 3)

    def train(self, mode: bool = True) -> "Overview":
        """The encoder keeps the statistics of ImageNet's real photos, where ours would be of drawn ones."""
        super().train(mode)
        self.encoder.eval()
        return self

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.classifier(self.encoder(self.normalize(pixels))[0].mean(dim=(2, 3)))


def build(backbone: str, pretrained: bool = False) -> Overview:
    return Overview(backbone, pretrained)
