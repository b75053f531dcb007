"""The two ways in which a file is turned away: it is past a limit, or it cannot be decoded."""

from collections.abc import Iterator
from contextlib import contextmanager

from intaglio.errors import LimitExceeded
from intaglio.settings import Settings

_UNITS = {
    "max_file_mb": "MB",
    "max_captures": "captures",
    "max_megapixels": "megapixels",
    "max_video_side": "pixels a side",
    "max_video_seconds": "seconds",
    "max_pdf_pages": "pages",
}


class UnreadableMedia(Exception):
    """The message is the cause. It names no file, since file names hold personal data."""


def enforce(settings: Settings, limit: str, subject: str, amount: float, slack: float = 0) -> None:
    allowed, unit = getattr(settings, limit), _UNITS[limit]
    if amount > allowed * (1 + slack):
        raise LimitExceeded(
            f"{subject} {amount:g} {unit}; the limit is {allowed:g} {unit} (INTAGLIO_{limit.upper()})"
        )


@contextmanager
def unreadable_as(cause: str) -> Iterator[None]:
    """Decoders fail on damaged bytes with exceptions of many types, whose text may quote the file.

    A call that does not fit the installed library is no fault of the file's, and fails the case.
    """
    try:
        yield
    except UnreadableMedia, LimitExceeded, MemoryError, AttributeError, ImportError, TypeError:
        raise
    except Exception as error:
        raise UnreadableMedia(cause) from error
