"""Pictures as the bytes of a file."""

import cv2

from intaglio.arrays import Gray, Image


def jpeg(image: Image, quality: int) -> bytes:
    colors = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", colors, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def png(image: Image | Gray) -> bytes:
    return cv2.imencode(".png", image[..., ::-1] if image.ndim == 3 else image)[1].tobytes()
