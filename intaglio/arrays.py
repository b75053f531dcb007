"""Names for the arrays that pass between modules."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Image = Array
"""(height, width, 3) uint8, sRGB, in RGB order."""
Gray = Array
"""(height, width) uint8."""
Quad = Array
"""(4, 2) float32 x, y in pixels, clockwise from the document's own top-left corner."""
Box = tuple[float, float, float, float]
"""x0, y0, x1, y1 in fractions of the document."""
