"""DeepQD and GuidedDeepQD: a shared encoder, and a classifier on its features."""

from typing import Literal

import timm
import torch
from torch import nn

from intaglio.checks.copies import COPIES
from intaglio.inference.networks.normalization import Normalize
from intaglio.inference.networks.spectrum import SpectrumClassifier
from intaglio.observation import PATCH_SIZE

View = Literal["plain", "guided", "both", "detail"]
"""The patch, the paper's guide to it, both, or the patch with its finest detail amplified beside it."""
_FEATURES = 96
# Brings one level of 255 to about a fifth of the range that ImageNet's weights expect.
_DETAIL_GAIN = 12


class Background(nn.Module):
    """What the paper's guide leaves: the frequencies within k of either axis of the spectrum.

    That is the union of a low-pass down the columns and one along the rows, so two matrix products
    give what an FFT and its inverse would, and they export to ONNX.
    """

    def __init__(self, size: int, k: int) -> None:
        super().__init__()
        lag = (torch.arange(size)[:, None] - torch.arange(size)) * (2 * torch.pi / size)
        low_pass = torch.cos(lag[..., None] * torch.arange(1 - k, k)).sum(dim=2) / size
        self.register_buffer("low_pass", low_pass, persistent=False)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        columns = self.low_pass @ images
        return columns + (images - columns) @ self.low_pass


class Detail(nn.Module):
    """Each pixel against its neighbors, amplified until an edge counts no more than faint moire."""

    def __init__(self) -> None:
        super().__init__()
        high_pass = torch.full((3, 3), -1 / 9)
        high_pass[1, 1] += 1
        self.register_buffer("kernel", _DETAIL_GAIN * torch.eye(3)[..., None, None] * high_pass, False)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return nn.functional.pad(nn.functional.conv2d(images, self.kernel), (1, 1, 1, 1)).clamp(-1.5, 1.5)


class DeepQD(nn.Module):
    """(n, PATCH_SIZE, PATCH_SIZE, 3) RGB to (n, 4) logits: bona fide, then `COPIES`."""

    def __init__(
        self, backbone: str, stage: int, view: View, k: int, spectral: bool, pretrained: bool
    ) -> None:
        super().__init__()
        self.view, self.stage = view, stage
        self.normalize, self.background, self.detail = Normalize(), Background(PATCH_SIZE, k), Detail()
        self.encoder = timm.create_model(
            backbone, pretrained, in_chans=3 if view in ("plain", "guided") else 6
        )
        self.encoder.prune_intermediate_layers([stage], prune_norm=True)
        with torch.no_grad():
            channels = self.eval()._maps(torch.zeros(1, PATCH_SIZE, PATCH_SIZE, 3)).shape[1]
        self.widen = nn.Sequential(
            nn.Conv2d(channels, 2 * _FEATURES, 1), nn.BatchNorm2d(2 * _FEATURES), nn.ReLU()
        )
        self.project = nn.Linear(2 * _FEATURES, _FEATURES)
        self.classifier = nn.Linear(_FEATURES, 1 + len(COPIES))
        # It has a loss of its own. Trained as one, the two lean on simulated tone, and miss real grids.
        self.spectral = SpectrumClassifier(1 + len(COPIES)) if spectral else None

    def _maps(self, pixels: torch.Tensor) -> torch.Tensor:
        images = self.normalize(pixels)
        if self.view == "detail":
            images = torch.cat([images, self.detail(images)], dim=1)
        elif self.view != "plain":
            background = self.background(images)
            images = background if self.view == "guided" else torch.cat([images, background], dim=1)
        return self.encoder.forward_intermediates(images, indices=[self.stage], intermediates_only=True)[0]

    def embed(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.project(self.widen(self._maps(pixels)).mean(dim=(2, 3)))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        logits = self.classifier(self.embed(pixels))
        return (logits + self.spectral(pixels)) / 2 if self.spectral else logits


def build(backbone: str, stage: int, view: View, k: int, spectral: bool, pretrained: bool = False) -> DeepQD:
    return DeepQD(backbone, stage, view, k, spectral, pretrained)
