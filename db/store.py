"""The media store: a private folder, or an S3-compatible bucket.

cases/ID/captures/N           what was submitted
cases/ID/evidence/N-NAME.jpg  pictures for a reviewer
cases/ID/work/TOKEN           what `classify` hands to the checks; gone once the case ends
releases/HASH                 one folder of a release, zipped
erasures/ID                   empty; outlives a restore of the database
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from db.errors import MediaMissing, StoreUnavailable
from db.settings import RecordSettings


class MediaStore:
    def __init__(self, settings: RecordSettings) -> None:
        self.url = settings.media_url or (settings.home / "media").as_uri()
        self._folder: Path | None = None
        self._objects: LocalStore | S3Store
        with self._reaching():
            if self.url.startswith("s3://"):
                # Failing soon is right: the step is tried again, and a submission gets its 503.
                self._objects = S3Store.from_url(
                    self.url, retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)}
                )
            else:
                self._folder = Path(unquote(urlsplit(self.url).path))
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._objects = LocalStore(self._folder)

    def put(self, key: str, content: bytes | Iterator[bytes] | Path, *, durable: bool = True) -> None:
        """Atomic. What can be made again from the captures need not be `durable`."""
        with self._reaching():
            self._objects.put(key, content, max_concurrency=2)
            if durable and self._folder:
                for part in (Path(key), *Path(key).parents):
                    _flush(self._folder / part)

    def probe(self) -> None:
        """Raises unless the store takes a write."""
        self.put("probe", bytes(2**12), durable=False)

    def get(self, key: str) -> memoryview:
        with self._reading():
            return memoryview(self._objects.get(key).bytes())

    def chunks(self, key: str) -> Iterator[bytes]:
        """Raises at once for an object that is not there."""
        with self._reading():
            stream = self._objects.get(key).stream(min_chunk_size=2**20)

        def read() -> Iterator[bytes]:
            with self._reaching():
                yield from map(bytes, stream)

        return read()

    def download(self, key: str, path: Path) -> None:
        with self._reaching(), path.open("wb") as file:
            file.writelines(self.chunks(key))

    def has(self, key: str) -> bool:
        with self._reaching(), suppress(FileNotFoundError):
            self._objects.head(key)
            return True
        return False

    def names(self, folder: str) -> Iterator[str]:
        """What lies under a folder, relative to it."""
        with self._reaching():
            for page in self._objects.list(folder):
                yield from (entry["path"].removeprefix(f"{folder}/") for entry in page)

    def remove(self, *folders: str) -> None:
        self._require_presence()
        with self._reaching():
            for folder in folders:
                if self._folder:
                    # A killed writer leaves a partial file that listing does not show.
                    with suppress(FileNotFoundError):
                        shutil.rmtree(self._folder / folder)
                elif keys := [f"{folder}/{name}" for name in self.names(folder)]:
                    self._objects.delete(keys)

    def _require_presence(self) -> None:
        # An unmounted volume or a wrong bucket looks empty, and the right store always holds a release.
        if not any(self.names("releases")):
            raise StoreUnavailable(f"{self.url} holds no release; is it the right store, and mounted?")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._reaching():
            try:
                yield
            except FileNotFoundError:
                self._require_presence()
                raise MediaMissing("the media store does not hold that file") from None

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            raise StoreUnavailable(str(error).partition("\n")[0]) from error


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
