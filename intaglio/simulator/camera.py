"""A phone camera: lens, Bayer sensor, demosaicing, noise reduction, sharpening, compression."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np

from intaglio.arrays import Array, Image
from intaglio.encoding import jpeg
from intaglio.simulator.noise import grain, log_uniform, to_bytes

Structure = Callable[[Array, float], Array]
"""Adds to a float32 scene what is finer than the sensor's pixels, given the lens blur in pixels.

Subpixels and halftone dots are computed from their harmonics, each weakened as the lens would
weaken it, so that they alias on the sensor without the scene being drawn at a higher resolution.
"""


@dataclass(frozen=True)
class Camera:
    blur: float
    """Standard deviation of the lens's spot, in sensor pixels."""
    oversampling: float
    """Sensor pixels for each pixel of the file, across."""
    noise: float
    smoothing: float
    sharpening: float
    gamma: float
    saturation: float
    quality: int
    color_blur: float = 1.0
    """Scales how much noise reduction smears the color."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> Camera:
        return cls(
            blur=log_uniform(rng, 0.45, 1.1),
            oversampling=float(rng.choice([1, rng.uniform(1, 2)])),
            noise=log_uniform(rng, 0.8, 6),
            smoothing=rng.uniform(0, 1),
            sharpening=rng.uniform(0, 1.2),
            gamma=log_uniform(rng, 0.85, 1.25),
            saturation=rng.uniform(0.85, 1.25),
            quality=int(rng.integers(60, 97)),
        )

    def sensor_size(self, size: tuple[int, int]) -> tuple[int, int]:
        return 2 * round(size[0] * self.oversampling / 2), 2 * round(size[1] * self.oversampling / 2)

    def record(
        self,
        scene: Image,
        size: tuple[int, int],
        rng: np.random.Generator,
        structure: Structure | None = None,
    ) -> Image:
        """A picture of `size` from a scene of even width and height. It is not compressed yet."""
        light = cv2.GaussianBlur(scene, (0, 0), self.blur).astype(np.float32)
        if structure:
            light = structure(light, self.blur)
        mosaic = light[..., 1].copy()
        mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
        mosaic += grain(rng, scene.shape[1::-1]) * self.noise
        image = cv2.cvtColor(to_bytes(mosaic), cv2.COLOR_BayerRGGB2RGB_EA)
        if scene.shape[1::-1] != size:
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)

        luma, *chroma = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb))
        luma = cv2.addWeighted(
            cv2.bilateralFilter(luma, 5, 3 * self.noise, 2), self.smoothing, luma, 1 - self.smoothing, 0
        )
        luma = cv2.addWeighted(
            luma, 1 + self.sharpening, cv2.GaussianBlur(luma, (0, 0), 1.3), -self.sharpening, 0
        )
        luma = cv2.LUT(luma, to_bytes(255 * np.linspace(0, 1, 256) ** self.gamma))
        chroma = [
            cv2.GaussianBlur(plane, (0, 0), self.color_blur * (0.6 + 1.5 * self.smoothing))
            for plane in chroma
        ]
        chroma = [
            cv2.addWeighted(plane, self.saturation, plane, 0, 128 * (1 - self.saturation)) for plane in chroma
        ]
        return cv2.cvtColor(cv2.merge([luma, *chroma]), cv2.COLOR_YCrCb2RGB)


def toned(image: Image, rng: np.random.Generator) -> Image:
    """Phones expose for the middle, lift the shadows, and stretch a flat scene part of the way."""
    small = cv2.cvtColor(cv2.resize(image, (32, 32), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
    darkest, middle, lightest = np.percentile(small, (1, 50, 99))
    black = min(darkest * rng.uniform(0, 0.6), 50)
    white = 255 - min((255 - lightest) * rng.uniform(0, 0.6), 90)
    levels = np.clip((np.arange(256) - black) / (white - black), 0, 1)
    gamma = np.log(0.48) / np.log(np.clip(levels[int(middle)], 0.15, 0.75))
    return cv2.LUT(image, to_bytes(255 * levels ** (gamma ** rng.uniform(0.1, 0.8))))


def steepened(levels: Array, strength: float) -> Array:
    """Levels from 0 to 1, bent toward an S curve."""
    return levels + strength * (levels**2 * (3 - 2 * levels) - levels)


def compressed(image: Image, quality: int) -> Image:
    return cv2.imdecode(np.frombuffer(jpeg(image, quality), np.uint8), cv2.IMREAD_COLOR_RGB)


def filmed(image: Image, quantizer: int) -> Image:
    """As a frame of H.264 video; phones use quantizers of about 18 to 32."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = (side // 2 * 2 for side in image.shape[:2])
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 30)
    encoder.options = {"qp": str(quantizer), "preset": "superfast", "threads": "1"}
    even = np.ascontiguousarray(image[: encoder.height, : encoder.width])
    (packet,) = [*encoder.encode(av.VideoFrame.from_ndarray(even, "rgb24")), *encoder.encode(None)]
    decoder = av.CodecContext.create("h264", "r")
    (frame,) = [*decoder.decode(packet), *decoder.decode(None)]
    return frame.to_ndarray(format="rgb24")


def harmonic(phase: Array, frequency: float, blur: float, amplitude: float = 1) -> Array:
    """A cosine of `phase` cycles, as a lens and a pixel's area pass it at `frequency` cycles a pixel."""
    passed = np.exp(-2 * (np.pi * frequency) ** 2 * (0.45 * blur**2 + 0.04))
    return np.float32(amplitude * passed) * np.cos(np.float32(2 * np.pi) * phase)


def plane_coordinates(quad: Array, aspect: float, size: tuple[int, int]) -> tuple[Array, Array]:
    """For each pixel, float32 x and y on the document's plane, scaled to be about pixels."""
    width = float(np.linalg.norm(quad[1] - quad[0]))
    flat = np.array([[0, 0], [1, 0], [1, 1 / aspect], [0, 1 / aspect]], np.float32) * width
    matrix = cv2.getPerspectiveTransform(quad.astype(np.float32), flat).astype(np.float32)
    across, down = np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)[:, None]
    x, y, depth = (row[0] * across + (row[1] * down + row[2]) for row in matrix)
    return x / depth, y / depth
