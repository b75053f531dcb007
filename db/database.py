"""Connections, transactions and the one clock that all hosts share."""

import sqlite3
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, bindparam, create_engine, event, func, make_url, select
from sqlalchemy.orm import Session, sessionmaker

from db.settings import RecordSettings

CONNECT_SECONDS = 5
BUSY_SECONDS = 30
# A process that freezes inside a transaction must not hold its locks for longer than a lease.
IDLE_TRANSACTION_MS = 15_000
# SQLAlchemy's own limit, but all are kept: PostgreSQL starts a process for each new one.
CONNECTIONS = 15

_SQLITE_CLOCK = select(func.strftime("%Y-%m-%d %H:%M:%fZ", "now"))
_POSTGRESQL_CLOCK = select(func.clock_timestamp())
_TAKE = select(func.pg_advisory_xact_lock(bindparam("lock")))


class Lock(IntEnum):
    """PostgreSQL advisory locks; the numbers are arbitrary."""

    MIGRATION = 0x1A7A6101
    CHAIN = 0x1A7A6102


class Database:
    def __init__(self, settings: RecordSettings) -> None:
        default = URL.create("sqlite", database=str(settings.home / "intaglio.sqlite"))
        url = make_url(settings.database_url or default)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite(url) if self.is_sqlite else _postgresql(url)
        self._readers = sessionmaker(self.engine, expire_on_commit=False)
        self._writers = sessionmaker(self.engine.execution_options(writing=True), expire_on_commit=False)

    def read(self) -> AbstractContextManager[Session]:
        """On PostgreSQL there is no transaction: each statement would see what is committed anyway."""
        return self._readers()

    def write(self) -> AbstractContextManager[Session]:
        """Commits on leaving. SQLite admits one writer at a time; PostgreSQL needs row locks."""
        return self._writers.begin()

    def drop_old_pages(self) -> None:
        """SQLite's write-ahead log holds earlier versions of rows, erased ones included."""
        if self.is_sqlite:
            with self.engine.raw_connection() as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def on_sqlite(session: Session) -> bool:
    return session.get_bind().dialect.name == "sqlite"


def now(session: Session, plus_seconds: float = 0) -> datetime:
    """The database's time, read once a transaction. No host's own clock is ever compared with it."""
    if "now" not in session.info:
        # Not through the session, which would first write out every half-made change.
        connection = session.connection()
        if on_sqlite(session):
            session.info["now"] = datetime.fromisoformat(connection.execute(_SQLITE_CLOCK).scalar_one())
        else:
            moment = connection.info.get("began") or connection.execute(_POSTGRESQL_CLOCK).scalar_one()
            session.info["now"] = moment.astimezone(UTC)
    return session.info["now"] + timedelta(seconds=plus_seconds)


def take(session: Session, lock: Lock) -> None:
    """Hold the lock until the transaction ends. A SQLite writer is alone already."""
    if not on_sqlite(session):
        session.connection().execute(_TAKE, {"lock": int(lock)})


def _postgresql(url: URL) -> Engine:
    # A search needs a plan for its own values. Writers find their rows by key, and keep their plans.
    options = (
        f"-c timezone=UTC -c idle_in_transaction_session_timeout={IDLE_TRANSACTION_MS}"
        " -c plan_cache_mode=force_custom_plan"
    )
    opening = "SELECT clock_timestamp(); BEGIN; SET LOCAL plan_cache_mode = auto"
    engine = create_engine(
        url,
        pool_pre_ping=True,
        pool_size=CONNECTIONS,
        max_overflow=0,
        pool_use_lifo=True,
        hide_parameters=True,
        connect_args={
            "autocommit": True,
            "connect_timeout": CONNECT_SECONDS,
            "tcp_user_timeout": BUSY_SECONDS * 1000,
            "options": f"{options} {url.query.get('options', '')}",
        },
    )

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        writing = connection.get_execution_options().get("writing")
        connection.info["began"] = connection.exec_driver_sql(opening).scalar_one() if writing else None

    return engine


def _sqlite(url: URL) -> Engine:
    # SQLite gives its log files the mode of the database file.
    Path(str(url.database)).touch(mode=0o600)
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": BUSY_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, record: Any) -> None:
        connection.isolation_level = None
        for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A reader that turns writer later fails at once on a busy database, instead of waiting.
        writing = connection.get_execution_options().get("writing")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine
