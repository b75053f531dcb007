"""Servers, homes and records for every test. Imports are late, so that a test pays only for what it uses."""

import os
import shutil

import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test may reach the developer's own home, database, store or broker."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [
            name for name in os.environ if name.upper().startswith(("INTAGLIO_", "AWS_", "CELERY_"))
        ]:
            patch.delenv(name)
        patch.setenv("INTAGLIO_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def redis():
    from tests.rig.servers import Redis

    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    from tests.rig.servers import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def _pristine(tmp_path_factory, postgres):
    """A migrated database of each kind, and a store that holds the default release."""
    from db import releases, schema
    from db.records import Records
    from db.settings import RecordSettings

    home, url = tmp_path_factory.mktemp("pristine"), postgres.new_database()
    for records in (Records(RecordSettings(home=home)), Records(RecordSettings(home=home, database_url=url))):
        schema.migrate(records.database)
        releases.share(records, records.shelf.default())
        records.database.engine.dispose()
    return home, url.rpartition("/")[2]


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request):
    """To run a test on one kind only, parametrize it with `backend`."""
    return request.param


@pytest.fixture
def records(backend, _pristine, postgres, redis, tmp_path, monkeypatch):
    """An empty record, which the environment also points at."""
    from db.records import Records
    from service.settings import ServiceSettings

    pristine, template = _pristine
    home = tmp_path / "home"
    shutil.copytree(pristine / "media", home / "media", copy_function=os.link)
    monkeypatch.setenv("INTAGLIO_HOME", str(home))
    if backend == "sqlite":
        shutil.copy(pristine / "intaglio.sqlite", home)
    else:
        monkeypatch.setenv("INTAGLIO_DATABASE_URL", postgres.new_database(template))
    redis.client.flushall()
    opened = Records.open(ServiceSettings(broker_url=redis.url))
    yield opened
    opened.database.engine.dispose()
    if backend != "sqlite":
        postgres.drop(opened.settings.database_url)


@pytest.fixture(scope="session")
def sample_release(tmp_path_factory):
    """The shipped bundle and policies, with the samples' types enrolled."""
    from intaglio.releases import Shelf
    from intaglio.samples import enroll_samples

    shelf = Shelf(tmp_path_factory.mktemp("samples"))
    return enroll_samples(shelf, shelf.default())


@pytest.fixture(scope="session")
def clip():
    """The genuine sample clip, which needs every step."""
    from intaglio.samples import SAMPLES

    return next(sample.path for sample in SAMPLES if sample.verdict == "accept")


@pytest.fixture(scope="session")
def photo():
    """The sample photo of a gray copy."""
    from intaglio.samples import SAMPLES

    return next(sample.path for sample in SAMPLES if sample.reason == "grayscale_copy")


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, because Playwright occupies the thread's event loop."""
    from playwright.sync_api import sync_playwright

    from tests.rig.servers import program

    with sync_playwright() as playwright:
        # It resolves no name, so a page that loaded anything from elsewhere would break.
        yield playwright.chromium.launch(
            executable_path=program("chromium") or program("google-chrome"),
            args=["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
