"""JSON logs that carry the case id and nothing about the holder."""

import json
import logging
import traceback
from datetime import UTC, datetime
from types import TracebackType

FIELDS = ("case_id", "step", "seconds", "event_id", "answer", "method", "route", "status")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        } | {name: getattr(record, name) for name in FIELDS if hasattr(record, name)}
        if record.exc_info and record.exc_info[0]:
            # An exception's text may quote what was read from a document, so only its place is logged.
            kind, _, trace = record.exc_info
            frames = traceback.extract_tb(trace) if isinstance(trace, TracebackType) else []
            line |= {"error": kind.__name__, "trace": [f"{at.filename}:{at.lineno}" for at in frames]}
        return json.dumps(line)


def configure(level: int = logging.INFO, **_: object) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("workers", "service"):
        logging.getLogger(package).setLevel(level)
    logging.getLogger("tornado.access").setLevel(logging.ERROR)
    # Flower asks for the workers before they have started, and warns of each question.
    logging.getLogger("flower.inspector").setLevel(logging.ERROR)
    # It quotes the bytes of a malformed upload.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
