"""A small network on a patch's log spectrum, where a grid too faint to see is a peak."""

import torch
from torch import nn

from intaglio.checks.recapture.spectrum import OPPONENTS, POWER_FLOOR
from intaglio.observation import PATCH_SIZE

_WIDTH = 24


class LogSpectrum(nn.Module):
    """(n, size, size, 3) RGB to (n, 3, size, size / 2): rows from -size / 2, columns from 1 cycle a patch.

    The transform is written as matrix products, which export to ONNX.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        window, place = torch.hann_window(size), torch.arange(size)
        down = torch.outer(place - size // 2, place) * (2 * torch.pi / size)
        across = torch.outer(place, place[1 : size // 2 + 1]) * (2 * torch.pi / size)
        for name, value in {
            "opponents": torch.tensor(OPPONENTS)[..., None, None],
            "down": torch.cat([down.cos(), down.sin()]) * window,
            "across": torch.cat([across.cos(), across.sin()], dim=1) * window[:, None],
        }.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        # Power does not fit half precision.
        with torch.autocast(pixels.device.type, enabled=False):
            planes = nn.functional.conv2d(pixels.permute(0, 3, 1, 2).float() - 128, self.opponents)
            planes = planes - planes.mean(dim=(2, 3), keepdim=True)
            cosines, sines = (
                half.chunk(2, dim=3) for half in (self.down @ (planes @ self.across)).chunk(2, 2)
            )
            real, imaginary = cosines[0] - sines[1], cosines[1] + sines[0]
            return torch.log(real * real + imaginary * imaginary + POWER_FLOOR) / 2 - 4


class SpectrumClassifier(nn.Module):
    """(n, PATCH_SIZE, PATCH_SIZE, 3) RGB to (n, classes) logits."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.spectrum, self.first = LogSpectrum(PATCH_SIZE), _layer(3, _WIDTH, 2, 5)
        # Where a peak lies matters, which convolutions alone cannot know.
        down, across = torch.linspace(-1, 1, PATCH_SIZE // 2).abs(), torch.linspace(0, 1, PATCH_SIZE // 4)
        frequencies = torch.stack(torch.meshgrid(down, across, indexing="ij"))[None]
        self.register_buffer("frequencies", frequencies, persistent=False)
        self.place = nn.Conv2d(2, _WIDTH, 1)
        widths, strides = [_WIDTH * times for times in (1, 2, 2, 4, 4)], (2, 1, 2, 1)
        self.rest = nn.Sequential(*map(_layer, widths[:-1], widths[1:], strides, strict=True))
        self.classifier = nn.Linear(2 * widths[-1], classes)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        maps = self.rest(self.first(self.spectrum(pixels)) + self.place(self.frequencies))
        return self.classifier(torch.cat([maps.mean(dim=(2, 3)), maps.amax(dim=(2, 3))], dim=1))


def _layer(inputs: int, outputs: int, stride: int, size: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())
