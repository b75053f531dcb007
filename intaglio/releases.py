"""A release is a model bundle, a catalog of enrolled types and the policies."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from intaglio.decision.policy import Policy, PolicySet, read_policies
from intaglio.documents.catalog import Catalog
from intaglio.errors import InputError
from intaglio.findings import Record
from intaglio.folders import Fetch, Folders, shipped
from intaglio.inference.bundle import Bundle, open_bundle


class Manifest(Record):
    format: Literal[1] = 1
    bundle: str
    catalog: str
    policies: str


@dataclass(frozen=True)
class Release:
    id: str
    manifest: Manifest
    folders: Folders

    @cached_property
    def bundle(self) -> Bundle:
        return open_bundle(self.folders.path(self.manifest.bundle))

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.folders.path(self.manifest.catalog), self.folders)

    @cached_property
    def policies(self) -> PolicySet:
        return read_policies(self.folders.path(self.manifest.policies))

    def policy(self, name: str) -> Policy:
        if name not in self.policies.policies:
            raise InputError(f"no policy is named {name!r}; choose from {', '.join(self.policies.policies)}")
        return self.policies.policies[name]

    def parts(self) -> list[str]:
        """Every folder that another host needs to judge a case by this release, its own last."""
        manifest = self.manifest
        return [
            *self.catalog.versions.values(),
            manifest.bundle,
            manifest.catalog,
            manifest.policies,
            self.id,
        ]


class Shelf:
    """The releases under one home, and which of them is active there."""

    def __init__(self, home: Path, fetch: Fetch | None = None) -> None:
        self.folders = _folders(home / "releases", fetch)
        self._active = home / "active-release"

    def release(self, release_id: str) -> Release:
        return _release(self.folders, release_id)

    def default(self) -> Release:
        """The shipped bundle and policies, with no type enrolled."""
        manifest = Manifest(
            bundle=shipped("bundle"), catalog=shipped("catalog"), policies=shipped("policies")
        )
        return self._put(manifest)

    def active(self) -> Release:
        return self.release(self._active.read_text()) if self._active.exists() else self.default()

    def activate(self, release: Release) -> None:
        # An upgrade replaces the shipped folders, so an activated release keeps its own copies.
        for part in release.parts():
            if (path := self.folders.path(part)).parent != self.folders.root:
                self.folders.put(path)
        with self.folders.draft() as draft:
            (draft / "pointer").write_text(release.id)
            (draft / "pointer").replace(self._active)

    def revise(
        self,
        base: Release,
        *,
        bundle: str | None = None,
        catalog: str | None = None,
        policies: str | None = None,
    ) -> Release:
        """A release like `base` with some folders replaced. It is not activated."""
        bundle, catalog = bundle or base.manifest.bundle, catalog or base.manifest.catalog
        if bundle != base.manifest.bundle:
            # The SVMs count the bundle's visual words, so another bundle needs them fitted again.
            types = Catalog(self.folders.path(catalog), self.folders)
            catalog = types.revised(open_bundle(self.folders.path(bundle)), enroll=types.versions.values())
        return self._put(
            Manifest(bundle=bundle, catalog=catalog, policies=policies or base.manifest.policies)
        )

    def _put(self, manifest: Manifest) -> Release:
        with self.folders.draft() as draft:
            (draft / "release.json").write_text(manifest.model_dump_json())
            return self.release(self.folders.put(draft))


_folders = lru_cache(maxsize=8)(Folders)


@lru_cache(maxsize=4)
def _release(folders: Folders, release_id: str) -> Release:
    path = folders.path(release_id) / "release.json"
    if not path.exists():
        raise InputError(f"{release_id} is not a release")
    return Release(release_id, Manifest.model_validate_json(path.read_bytes()), folders)
