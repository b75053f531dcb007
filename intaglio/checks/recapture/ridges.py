"""The Meijering and Sato ridge filters, as scikit-image defines them, from one shared Hessian."""

from functools import cache, partial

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
    # The binomial kernel's variance is _PREFILTER_VARIANCE. Half the size has four times the curvature.
    coarse = cv2.pyrDown(image, borderType=cv2.BORDER_REFLECT) / 4
    meijering, sato = np.zeros_like(image), np.zeros_like(image)
    for sigma in SIGMAS:
        if sigma < _COARSE_FROM:
            mean, difference, shear = _hessian(image, sigma)
        else:
            # pyrUp smooths as much as pyrDown did, which is right only for what is linear in the image.
            halves = _hessian(coarse, np.sqrt(sigma**2 - 2 * _PREFILTER_VARIANCE) / 2)
            mean, difference, shear = (cv2.pyrUp(half, dstsize=image.shape[::-1]) for half in halves)
        # The eigenvalues are the mean, plus and minus this.
        radius = cv2.magnitude(difference, shear)
        cv2.max(sato, cv2.addWeighted(mean, sigma**2, radius, sigma**2, 0), sato)
        # Of the two blended eigenvalues, the larger in size is positive only where their mean is.
        response = cv2.multiply(
            cv2.scaleAdd(mean, 2, radius), cv2.threshold(mean, 0, 1, cv2.THRESH_BINARY)[1]
        )
        response *= 1 / max(float(response.max()), 1e-12)
        cv2.max(meijering, response, meijering)
    return meijering, sato


def _hessian(image: Array, sigma: float) -> tuple[Array, Array, Array]:
    """The mean of its diagonal, half the diagonal's difference, and the mixed derivative."""
    bell, slope = _kernels(sigma)
    filtered = partial(cv2.sepFilter2D, ddepth=cv2.CV_32F, borderType=cv2.BORDER_REFLECT)
    along_x = partial(filtered, kernelX=slope, kernelY=bell)
    along_y = partial(filtered, kernelX=bell, kernelY=slope)
    x, y = along_x(image), along_y(image)
    xx, yy = along_x(x), along_y(y)
    return cv2.addWeighted(xx, 0.5, yy, 0.5, 0), cv2.addWeighted(xx, 0.5, yy, -0.5, 0), along_x(y)


@cache
def _kernels(sigma: float) -> tuple[Array, Array]:
    """A Gaussian and its slope. scikit-image differentiates twice, each time at sigma / sqrt(2)."""
    reach = int(np.ceil(3 * sigma))
    x = np.arange(-reach, reach + 1)
    bell = np.exp(-((x / sigma) ** 2))
    bell /= bell.sum()
    return bell.astype(np.float32), (-2 * x / sigma**2 * bell).astype(np.float32)


def histogram(response: Array, bins: int, border: int) -> Array:
    """The share of the pixels inside the border at each level, from 0 to the response's own maximum."""
    inner = response[border:-border, border:-border]
    counts = cv2.calcHist([inner], [0], None, [bins], [0, float(inner.max()) * (1 + 1e-6) + 1e-9])
    return counts.ravel() / inner.size
