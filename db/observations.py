"""The pixels that `classify` hands on, in the media store: lossless, and copied as little as can be.

The stored form is the length of a JSON description, that description, the arrays' bytes, and a CRC-32.
A clip's arrays take 45 MB for each side, so they are written in pieces and read as views of one buffer.
"""

import json
import struct
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from db.store import MediaStore
from intaglio.arrays import Array
from intaglio.observation import Observation

ALIGNMENT = 16
PIECE_BYTES = 2**22
_NUMBER = struct.Struct("<I")


def put(store: MediaStore, key: str, observations: Sequence[Observation]) -> None:
    parts: list[Array] = []

    def describe(array: Array) -> dict[str, Any]:
        start = sum(map(len, parts))
        parts.extend([array.ravel().view(np.uint8), np.zeros(-array.nbytes % ALIGNMENT, np.uint8)])
        return {"$start": start, "dtype": array.dtype.str, "shape": array.shape}

    layout = json.dumps([observation.model_dump() for observation in observations], default=describe).encode()
    layout += b" " * (-(_NUMBER.size + len(layout)) % ALIGNMENT)
    parts.insert(0, np.frombuffer(_NUMBER.pack(len(layout)) + layout, np.uint8))
    pieces = _pieces(parts)
    # In pieces, an object takes three requests to S3 instead of one.
    store.put(key, pieces if sum(map(len, parts)) > PIECE_BYTES else b"".join(pieces), durable=False)


def get(store: MediaStore, key: str) -> tuple[Observation, ...]:
    """Their arrays are read-only."""
    stored = store.get(key)
    # It is not flushed, so a power cut can leave anything here.
    body, checksum = stored[: -_NUMBER.size], stored[-_NUMBER.size :]
    if not body or _NUMBER.pack(zlib.crc32(body)) != checksum:
        raise ValueError("the stored observations are damaged")
    arrays_from = _NUMBER.size + _NUMBER.unpack_from(stored)[0]

    def restore(node: dict[str, Any]) -> Array | dict[str, Any]:
        if "$start" not in node:
            return node
        return np.ndarray(node["shape"], node["dtype"], stored, arrays_from + node["$start"])

    layout = json.loads(bytes(stored[_NUMBER.size : arrays_from]), object_hook=restore)
    return tuple(map(Observation.model_validate, layout))


def _pieces(parts: Sequence[Array]) -> Iterator[bytes]:
    checksum = 0
    for part in parts:
        for start in range(0, len(part), PIECE_BYTES):
            piece = part[start : start + PIECE_BYTES].tobytes()
            checksum = zlib.crc32(piece, checksum)
            yield piece
    yield _NUMBER.pack(checksum)
