"""The Meijering and Sato ridge filters, as scikit-image defines them, from one shared Hessian."""

from functools import cache

import cv2
import numpy as np

from intaglio.arrays import Array, Gray

SIGMAS = (1, 3, 5, 7, 9)
# From this scale on, the Hessian is smooth enough to be computed on every second pixel.
_COARSE_FROM = 7
_PREFILTER_VARIANCE = 1.0


def ridge_responses(gray: Gray) -> tuple[Array, Array]:
    """Meijering's and Sato's responses to dark ridges, as float32 maps, of the image scaled to 0..1."""
    image = gray.astype(np.float32) / 255
    # Its kernel is the binomial one, whose variance is _PREFILTER_VARIANCE.
    coarse = cv2.pyrDown(image, borderType=cv2.BORDER_REFLECT)
    meijering, sato = np.zeros_like(image), np.zeros_like(image)
    for sigma in SIGMAS:
        if sigma < _COARSE_FROM:
            mean, radius = _eigenvalues(image, sigma)
        else:
            # pyrUp smooths as much as pyrDown did.
            halves = _eigenvalues(coarse, np.sqrt(sigma**2 - 2 * _PREFILTER_VARIANCE) / 2, scale=0.25)
            mean, radius = (cv2.pyrUp(half, dstsize=image.shape[::-1]) for half in halves)
        cv2.max(sato, cv2.addWeighted(mean, sigma**2, radius, sigma**2, 0), sato)
        # Of the two blended eigenvalues, the larger in size is positive only where their mean is.
        response = cv2.multiply(
            cv2.scaleAdd(mean, 2, radius), cv2.threshold(mean, 0, 1, cv2.THRESH_BINARY)[1]
        )
        response *= 1 / max(float(response.max()), 1e-12)
        cv2.max(meijering, response, meijering)
    return meijering, sato


def _eigenvalues(image: Array, sigma: float, scale: float = 1) -> tuple[Array, Array]:
    """The Hessian's eigenvalues, as their mean and half their difference."""
    smooth, first, second = _kernels(sigma)
    xx, yy, xy = (
        cv2.sepFilter2D(image, cv2.CV_32F, across * np.float32(scale), down, borderType=cv2.BORDER_REFLECT)
        for across, down in ((second, smooth), (smooth, second), (first, first))
    )
    return cv2.addWeighted(xx, 0.5, yy, 0.5, 0), cv2.magnitude(cv2.addWeighted(xx, 0.5, yy, -0.5, 0), xy)


@cache
def _kernels(sigma: float) -> tuple[Array, ...]:
    """scikit-image differentiates twice at sigma / sqrt(2); these are those two passes in one."""
    reach = int(np.ceil(4.5 * sigma))
    x = np.arange(-reach, reach + 1)
    bell = np.exp(-((x / sigma) ** 2))
    bell /= bell.sum()
    slope = -2 * x / sigma**2 * bell
    pairs = ((bell, bell), (bell, slope), (slope, slope))
    return tuple(np.convolve(*pair, mode="same").astype(np.float32) for pair in pairs)


def histogram(response: Array, bins: int, border: int) -> Array:
    """The share of the pixels inside the border at each level, from 0 to the response's own maximum."""
    inner = response[border:-border, border:-border]
    counts = cv2.calcHist([inner], [0], None, [bins], [0, float(inner.max()) * (1 + 1e-6) + 1e-9])
    return counts.ravel() / inner.size
