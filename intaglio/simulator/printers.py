"""Office printers: lost detail, spread ink, a narrow gamut, halftone dots and paper grain."""

import cv2
import numpy as np

from intaglio.arrays import Array, Gray, Image, Quad
from intaglio.simulator.camera import Structure, harmonic, plane_coordinates
from intaglio.simulator.noise import Color, grain, log_uniform, smooth_field, to_bytes

# The customary screen angles of cyan, magenta and yellow, and of black alone.
_ANGLES = {False: (15, 75, 0), True: (45, 45, 45)}


def paper_color(rng: np.random.Generator) -> Color:
    tint = 0.06 if rng.random() < 0.15 else 0.012
    red, green, blue = (245 * np.exp(-np.abs(rng.normal(0, tint, 3)))).astype(int).tolist()
    return red, green, blue


def bled(image: Image, blur: float, spread: float) -> Image:
    """Blurred, and with its dark lines thickened as ink thickens them."""
    image = cv2.GaussianBlur(image, (0, 0), blur)
    return cv2.addWeighted(cv2.erode(image, np.ones((2, 2), np.uint8)), spread, image, 1 - spread, 0)


def reprint(artwork: Image, paper: Color, rng: np.random.Generator, gray: bool) -> Image:
    """The artwork as ink on paper, without the structure that only a close look shows."""
    image = bled(artwork, rng.uniform(0.5, 1.2), rng.uniform(0, 0.6))
    neutral = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    kept = 0 if gray else rng.uniform(0.65, 1.05)
    image = cv2.addWeighted(image, kept, neutral, 1 - kept, 0)
    black = rng.uniform(0.08, 0.25)
    gain = rng.uniform(0.95, 1.5) * (np.ones(3) if gray else rng.uniform(0.9, 1.1, 3))
    curve = (black + (1 - black) * np.linspace(0, 1, 256)[:, None] ** gain) * paper
    return cv2.LUT(image, to_bytes(curve)[None])


def halftone(quad: Quad, aspect: float, inked: Gray, rng: np.random.Generator, gray: bool) -> Structure:
    """Dots where `inked` is set: a laser printer's regular screen, or an inkjet's scatter."""
    size = (inked.shape[1], inked.shape[0])
    # 85 to 170 lines an inch, on a document of 3.4 to 4.9 inches.
    pitch = float(np.linalg.norm(quad[1] - quad[0])) / log_uniform(rng, 290, 700)
    laser, depth, streaks = rng.random() < 0.6, rng.uniform(0.5, 1.1), rng.uniform(0, 0.04)
    own = rng.spawn(1)[0]

    def structure(light: Array, blur: float) -> Array:
        x, y = (axis / np.float32(pitch) for axis in plane_coordinates(quad, aspect, size))
        white = np.float32(max(np.percentile(light[::8, ::8], 97), 1) * 1.12)
        mottle = streaks * smooth_field(own, size, (3, int(size[1] / pitch / 4))) + 0.03 * _specks(
            own, size, 2.5 * pitch
        )
        dots = mottle
        for channel, angle in enumerate(np.radians(_ANGLES[gray], dtype=np.float32)):
            if channel == 0 or not gray:
                if laser:
                    along, across = (
                        x * np.cos(angle) + y * np.sin(angle),
                        y * np.cos(angle) - x * np.sin(angle),
                    )
                    dots = mottle + (harmonic(along, 1 / pitch, blur) + harmonic(across, 1 / pitch, blur)) / 2
                else:
                    dots = mottle + 0.09 * min(pitch / blur, 3) * _specks(
                        own, size, max(0.5 * pitch, 1.5 * blur)
                    )
            # Dots show most at half coverage, and not at all in solid ink or on bare paper.
            level = np.minimum(light[..., channel] / white, 1)
            light[..., channel] += dots * level * (1 - level) * inked * (depth * white / 255)
        return light

    return structure


def _specks(rng: np.random.Generator, size: tuple[int, int], width: float) -> Array:
    if width <= 1:
        return grain(rng, size)
    return smooth_field(rng, size, (int(size[0] / width), int(size[1] / width)))
