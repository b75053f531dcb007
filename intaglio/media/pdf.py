"""PDF pages as pictures."""

import math
import threading
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw

from intaglio.arrays import Image
from intaglio.media.limits import UnreadableMedia, enforce, unreadable_as
from intaglio.settings import Settings

DAMAGED_PDF = "the PDF is truncated or damaged"
# For a page without pictures, in pixels a point: 300 dpi, which makes an ID card 1,000 pixels wide.
VECTOR_SCALE = 300 / 72
# A4 at 600 dpi. A page's size costs its author nothing, so it must not decide how much memory is spent.
PAGE_MEGAPIXELS = 35
# A picture that covers less of the page is a logo or a portrait, and does not set the resolution.
SCAN_SHARE = 0.05

# PDFium may not be entered by two threads at once, even for different files.
_PDFIUM = threading.Lock()
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


@dataclass(frozen=True)
class Pages:
    path: Path
    scales: list[float]
    """For each page, the pixels a point at which its scan or photo keeps its own pixels."""

    def render(self, number: int) -> Image:
        with _PDFIUM, unreadable_as(DAMAGED_PDF), closing(pdfium.PdfDocument(self.path)) as document:
            # Sizes are rounded up, and one pixel too many would resample the whole picture.
            scale = self.scales[number] * (1 - 1e-6)
            with closing(document[number].render(scale, rev_byteorder=True)) as bitmap:
                return bitmap.to_numpy()[..., :3].copy()


def read_pages(path: Path, settings: Settings) -> Pages | None:
    """None when the file is no PDF."""
    with _PDFIUM, unreadable_as(DAMAGED_PDF):
        try:
            document = pdfium.PdfDocument(path)
        except pdfium.PdfiumError as error:
            if error.err_code in _LOCKED:
                raise UnreadableMedia("the PDF is encrypted") from error
            return None
        with closing(document):
            enforce(settings, "max_pdf_pages", "a PDF has", len(document))
            return Pages(path, [_scale(page, settings) for page in document])


def _scale(page: pdfium.PdfPage, settings: Settings) -> float:
    page_area = math.prod(page.get_size())
    scales = []
    for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
        pixels = math.prod(picture.get_px_size())
        enforce(settings, "max_megapixels", "a picture in a PDF has", pixels / 1e6)
        if (area := _area(picture)) >= SCAN_SHARE * page_area:
            scales.append(math.sqrt(pixels / area))
    largest = math.sqrt(min(PAGE_MEGAPIXELS, settings.max_megapixels) * 1e6 / page_area)
    return min(max(scales, default=VECTOR_SCALE), largest)


def _area(part: pdfium.PdfObject | None) -> float:
    """In square points: a picture is a unit square, placed by its matrix and those of the forms around it."""
    if part is None:
        return 1.0
    matrix = part.get_matrix()
    return abs(matrix.a * matrix.d - matrix.b * matrix.c) * _area(part.container)
