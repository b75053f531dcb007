"""The embedding of Pouliquen et al. (ICDAR 2024): one vector for each frame's portrait region."""

import timm
import torch

from intaglio.inference.networks.normalization import Normalize


def build(backbone: str, pretrained: bool = False) -> torch.nn.Module:
    return torch.nn.Sequential(Normalize(), timm.create_model(backbone, pretrained=pretrained, num_classes=0))
