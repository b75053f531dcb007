"""Which identity document is in a photo or video, and is it the real thing?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from intaglio.errors import InputError
    from intaglio.result import CaseResult
    from intaglio.verification import verify

__all__ = ["CaseResult", "InputError", "verify"]

_HOMES = {"CaseResult": "result", "InputError": "errors", "verify": "verification"}


def __getattr__(name: str) -> Any:
    # Lazy, so that `intaglio --help` does not pay for OpenCV.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"intaglio.{_HOMES[name]}"), name)
