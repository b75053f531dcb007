"""One process's handles on the database, the media store and the releases."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from db import archives, schema
from db.database import Database
from db.errors import MediaMissing, NotFound
from db.scratch import scratch
from db.settings import RecordSettings
from db.store import MediaStore

if TYPE_CHECKING:
    from intaglio.releases import Shelf


class Records:
    """Make it in the process that uses it: connections do not survive a fork."""

    def __init__(self, settings: RecordSettings) -> None:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings
        self.database = Database(settings)
        self.shared_releases: set[str] = set()

    @classmethod
    def open(cls, settings: RecordSettings | None = None) -> Records:
        """With the schema checked."""
        records = cls(settings or RecordSettings())
        schema.require_current(records.database)
        return records

    @cached_property
    def store(self) -> MediaStore:
        return MediaStore(self.settings)

    @cached_property
    def shelf(self) -> Shelf:
        # Imported here, so that listing cases does not wait for OpenCV.
        from intaglio.releases import Shelf

        return Shelf(self.settings.home, self._fetch)

    def _fetch(self, name: str, folder: Path) -> None:
        with scratch(self.settings.home) as work:
            try:
                self.store.download(f"releases/{name}", work / "archive")
            except MediaMissing:
                raise NotFound(f"no release, bundle, type or set of policies is named {name}") from None
            archives.unpack(work / "archive", folder)
