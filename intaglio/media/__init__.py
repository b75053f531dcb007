"""From uploaded bytes to upright sRGB pixels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from intaglio.media.limits import UnreadableMedia

if TYPE_CHECKING:
    from intaglio.media.captures import Clip, Frame, Photo
    from intaglio.media.decoding import open_media
    from intaglio.media.headers import check_limits

__all__ = ["Clip", "Frame", "Photo", "UnreadableMedia", "check_limits", "open_media"]

_HOMES = {
    "Clip": "captures",
    "Frame": "captures",
    "Photo": "captures",
    "check_limits": "headers",
    "open_media": "decoding",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that a process that only checks limits does not pay for OpenCV.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"intaglio.media.{_HOMES[name]}"), name)
