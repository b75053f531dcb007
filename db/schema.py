"""Bringing a database to the schema that this version needs."""

import fcntl
from importlib.resources import files
from pathlib import Path

from sqlalchemy import inspect, text

from db.database import Database, Lock, take
from intaglio.errors import InputError

# The newest migration. Naming it here spares every command the import of Alembic.
REVISION = "0001"


def revision(database: Database) -> str | None:
    with database.read() as session:
        if not inspect(session.connection()).has_table("alembic_version"):
            return None
        return session.scalar(text("SELECT version_num FROM alembic_version"))


def require_current(database: Database) -> None:
    """A local SQLite file migrates itself; a shared database waits for its operator."""
    if revision(database) == REVISION:
        return
    if not database.is_sqlite:
        raise InputError("the database does not have this version's tables; run `intaglio migrate`")
    migrate(database)


def migrate(database: Database) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    if database.is_sqlite:
        _use_write_ahead_log(database)
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    with database.write() as session:
        take(session, Lock.MIGRATION)
        if not database.is_sqlite:
            # A migration that waits behind a long query would make everything else wait behind it.
            session.execute(text("SET LOCAL lock_timeout = '10s'"))
        config.attributes["connection"] = session.connection()
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise InputError(f"the database was made by a newer version of Intaglio: {error}") from None


def _use_write_ahead_log(database: Database) -> None:
    # The switch does not honor the busy timeout, so first commands that race take turns.
    with Path(f"{database.engine.url.database}.lock").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        with database.engine.raw_connection() as connection:
            connection.cursor().execute("PRAGMA journal_mode=WAL").close()
