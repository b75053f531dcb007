"""A frame with its halves, which the many looks at one document share."""

import cv2

from intaglio.arrays import Gray, Image, Quad
from intaglio.documents import geometry


class Pyramid:
    """Each level is made when it is first needed, so a view costs the same from any size of photo."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.size = image.shape[1], image.shape[0]
        self.quad = geometry.frame_quad(image)
        self._levels = [image]
        self._grays: dict[int, Gray] = {}

    def resize(self, width: int, height: int) -> Image:
        level = self._level(min(self.size[0] / width, self.size[1] / height))
        return geometry.resize(self._levels[level], width, height)

    def shrink(self, long_side: int) -> Image:
        return geometry.shrink(self._levels[self._level(max(self.size) / long_side)], long_side)

    def rectify(self, quad: Quad, width: int, height: int) -> Image:
        level = self._level(geometry.side_lengths(quad)[0] / width)
        return geometry.warp(self._levels[level], quad / 2**level, width, height)

    def gray(self, quad: Quad, width: int, height: int) -> Gray:
        """Sampled at twice the size, against aliasing."""
        level = self._level(geometry.side_lengths(quad)[0] / width / 2)
        if level not in self._grays:
            self._grays[level] = cv2.cvtColor(self._levels[level], cv2.COLOR_RGB2GRAY)
        return geometry.halve(geometry.warp(self._grays[level], quad / 2**level, 2 * width, 2 * height))

    def _level(self, reduction: float) -> int:
        """The one that leaves a reduction of at most two, which interpolation does well."""
        level = 0
        while reduction > 2 ** (level + 1) and min(self._levels[level].shape[:2]) > 1:
            level += 1
            if level == len(self._levels):
                self._levels.append(geometry.halve(self._levels[-1]))
        return level
