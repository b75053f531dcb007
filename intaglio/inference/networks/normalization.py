"""The first layer of every network that starts from ImageNet weights."""

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD


class Normalize(torch.nn.Module):
    """(n, height, width, 3) RGB in 0..255 to (n, 3, height, width) on ImageNet's scale."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(IMAGENET_DEFAULT_MEAN) * 255, persistent=False)
        self.register_buffer("std", torch.tensor(IMAGENET_DEFAULT_STD) * 255, persistent=False)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return ((pixels.float() - self.mean) / self.std).permute(0, 3, 1, 2)
