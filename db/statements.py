"""The statements that every case needs go past the ORM's unit of work, which costs more than they do.

They are built once, when their module is imported: building one takes as long as running it.
"""

from functools import cache
from typing import Any

import sqlalchemy
from sqlalchemy import CursorResult, Executable
from sqlalchemy.orm import Session

from db.tables import Table

_insertion = cache(sqlalchemy.insert)


def run(session: Session, statement: Executable, **parameters: object) -> CursorResult[*tuple[Any, ...]]:
    """Gives plain rows. Changes that wait in the session's objects are not written first."""
    return session.connection().execute(statement, parameters)


def insert(session: Session, *rows: Table) -> None:
    """Rows of one table with the same columns set, now. They do not join the session."""
    if rows:
        values = [{name: value for name, value in vars(row).items() if name[0] != "_"} for row in rows]
        session.connection().execute(_insertion(type(rows[0])), values)
