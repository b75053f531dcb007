"""Receiving a submission. Files go to disk as they arrive, and a megabyte past a limit ends it at the latest.

FastAPI's own form handling would read a whole body before anyone had checked the key.
"""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from db import intake
from db.scratch import scratch
from db.tables import Case
from intaglio.errors import InputError
from intaglio.media.limits import enforce
from intaglio.settings import Settings
from service.api.access import Caller
from service.api.problems import Refusal
from service.failures import as_input_error

LISTS = ("kinds", "countries")
# All that is not a file: boundaries, headers and fields.
MAX_TEXT_BYTES = 2**16
# Handing a piece to a thread costs more than parsing it, so most photos go in one.
PIECE_BYTES = 2**20

log = logging.getLogger(__name__)


async def submit(
    request: Request,
    caller: Caller,
    idempotency_key: str | None = None,
    screen: Callable[[dict[str, Any]], None] = lambda fields: None,
) -> Case:
    """`screen` may refuse the form, or take fields of its own out of it."""
    service = caller.service
    with scratch(service.settings.home) as folder:
        form = await _receive(request, folder, service.settings)
        screen(form.fields)
        with as_input_error():
            asked = intake.Request.model_validate(form.fields)

        def accept() -> Case:
            accepted = intake.accept(
                service.records,
                caller.actor,
                caller.key.tenant,
                asked,
                form.uploads,
                idempotency_key=idempotency_key,
                backlog=service.backlog,
            )
            log.info("case accepted", extra={"case_id": accepted.case.id})
            service.broker.wake(accepted.ready)
            return accepted.case

        return await run_in_threadpool(accept)


class _Form:
    """The parser's callbacks."""

    def __init__(self, folder: Path, settings: Settings, files: ExitStack) -> None:
        self.fields: dict[str, Any] = {}
        self.uploads: list[intake.Upload] = []
        self.file_bytes, self.complete = 0, False
        self._folder, self._settings, self._files = folder, settings, files
        self.on_part_begin()

    def on_part_begin(self) -> None:
        self._header = self._value = self._text = self._name = b""
        self._filename: bytes | None = None
        self._file: IO[bytes] | None = None

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def on_header_end(self) -> None:
        if self._header.lower() == b"content-disposition":
            options = parse_options_header(self._value)[1]
            self._name, self._filename = options.get(b"name", b""), options.get(b"filename")
        self._header = self._value = b""

    def on_headers_finished(self) -> None:
        if self._name == b"captures":
            enforce(self._settings, "max_captures", "the case has at least", len(self.uploads) + 1)
            path = self._folder / str(len(self.uploads))
            self.uploads.append(intake.Upload((self._filename or b"").decode(errors="replace"), path))
            self._file = self._files.enter_context(path.open("wb"))
        elif self._filename:
            raise InputError("files go in the field `captures`")

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._file is None:
            self._text += data[start:end]
            return
        self.file_bytes += self._file.write(data[start:end])
        enforce(self._settings, "max_file_mb", "a file has at least", self._file.tell() / 1e6)

    def on_part_end(self) -> None:
        name, text = self._name.decode(), self._text.decode()
        if name in LISTS:
            self.fields.setdefault(name, []).extend(text.replace(",", " ").split())
        elif name in self.fields:
            raise InputError(f"{name}: given twice")
        elif text:
            self.fields[name] = text

    def on_end(self) -> None:
        self.complete = True


async def _pieces(request: Request) -> AsyncIterator[bytes]:
    piece = bytearray()
    async for chunk in request.stream():
        piece += chunk
        if len(piece) >= PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


async def _receive(request: Request, folder: Path, settings: Settings) -> _Form:
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() != b"multipart/form-data" or not options.get(b"boundary"):
        raise Refusal(415, "unsupported_media_type", "send multipart/form-data, with the files as `captures`")
    with ExitStack() as files:
        form, received = _Form(folder, settings, files), 0
        callbacks: Any = {name: getattr(form, name) for name in dir(form) if name.startswith("on_")}
        try:
            parser = MultipartParser(options[b"boundary"], callbacks)
            async for chunk in _pieces(request):
                received += len(chunk)
                await run_in_threadpool(parser.write, chunk)
                if received - form.file_bytes > MAX_TEXT_BYTES:
                    raise Refusal(413, "limit_exceeded", f"a form's text may have {MAX_TEXT_BYTES} bytes")
        except FormParserError, UnicodeDecodeError:
            form.complete = False
    if not form.complete:
        raise Refusal(400, "bad_request", "the form is cut short or malformed, or its text is not UTF-8")
    return form
