"""Marks the pixels that belong to an identity document, and which way is up on it."""

import timm
import torch
from torch import nn
from torch.nn import functional

from intaglio.inference.networks.normalization import Normalize


class Locator(nn.Module):
    """(n, size, size, 3) RGB to (n, 3, size / 4, size / 4): the document's logit, and x and y of its up."""

    def __init__(self, backbone: str, width: int, pretrained: bool) -> None:
        super().__init__()
        self.normalize = Normalize()
        self.encoder = timm.create_model(backbone, pretrained, features_only=True, out_indices=(1, 2, 3, 4))
        channels = self.encoder.feature_info.channels()
        self.lateral = nn.ModuleList(nn.Conv2d(count, width, 1) for count in channels)
        self.merge = nn.ModuleList(
            nn.Sequential(nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU())
            for _ in channels
        )
        self.head = nn.Conv2d(width, 3, 1)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        levels = self.encoder(self.normalize(pixels))
        merged = self.merge[-1](self.lateral[-1](levels[-1]))
        for level in reversed(range(len(levels) - 1)):
            coarser = functional.interpolate(merged, scale_factor=2.0, mode="bilinear")
            merged = self.merge[level](self.lateral[level](levels[level]) + coarser)
        return self.head(merged)


def build(backbone: str, width: int, pretrained: bool = False) -> Locator:
    return Locator(backbone, width, pretrained)
