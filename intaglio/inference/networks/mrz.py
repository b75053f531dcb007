"""Names the character under each column of a strip, and says where that character's center is."""

import torch
from torch import nn

from intaglio.checks.mrz.alphabet import OUTPUTS, PITCH, STRIP_HEIGHT

# Gray levels of local contrast below which a strip is noise, and is not amplified further.
NOISE_FLOOR = 2.0


def _layer(inputs: int, outputs: int, kernel: tuple[int, int], **options: object) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, bias=False, **options), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Recognizer(nn.Module):
    """(n, STRIP_HEIGHT, width, 1) uint8 to (n, width / STRIDE, OUTPUTS).

    It sees about two characters to each side: too few to learn a check digit and mend a zone by it.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        wide = 4 * channels
        self.local = nn.AvgPool2d((1, 2 * PITCH + 1), 1, (0, PITCH), count_include_pad=False)
        self.shapes = nn.Sequential(
            _layer(1, channels, (6, 6), stride=2, padding=2),
            _layer(channels, channels, (3, 3), padding=1),
            _layer(channels, 2 * channels, (4, 4), stride=2, padding=1),
            _layer(2 * channels, 2 * channels, (3, 3), padding=(0, 1)),
            _layer(2 * channels, wide, (STRIP_HEIGHT // 4 - 2, 1)),
        )
        self.context = nn.Sequential(
            _layer(wide, wide, (1, 3), padding=(0, 1)),
            _layer(wide, wide, (1, 3), padding=(0, 3), dilation=(1, 3)),
        )
        self.head = nn.Conv2d(wide, OUTPUTS, 1)

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        gray = strips.float().permute(0, 3, 1, 2)
        gray = gray - self.local(gray.mean(2, keepdim=True))
        gray = gray / (self.local(gray.abs().mean(2, keepdim=True)) + NOISE_FLOOR)
        features = self.shapes(gray)
        return self.head(features + self.context(features))[:, :, 0].permute(0, 2, 1)


def build(channels: int, pretrained: bool = False) -> nn.Module:
    """There are no weights to start from: ImageNet has nothing to say about 12-pixel glyphs."""
    return Recognizer(channels)
