"""The first layer of every network that starts from published weights."""

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD


class Normalize(torch.nn.Module):
    """(n, height, width, 3) RGB in 0..255 to (n, 3, height, width) on ImageNet's scale."""

    def __init__(self) -> None:
        super().__init__()
        for name, levels in (("mean", IMAGENET_DEFAULT_MEAN), ("std", IMAGENET_DEFAULT_STD)):
            self.register_buffer(name, torch.tensor(levels).reshape(3, 1, 1) * 255, persistent=False)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        # Channels first: broadcasting along a last axis of three took half of a small network's time.
        return (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.std
