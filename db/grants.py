"""PostgreSQL roles that can read the reporting views and nothing else."""

from psycopg import sql
from sqlalchemy import text

from db import audit
from db.audit import Actor
from db.database import Database
from intaglio.errors import InputError

VIEWS = ("report_cases", "report_reasons", "report_checks", "report_decisions", "report_audit")
PERSONAL_VIEW = "report_personal"


def grant_reading(database: Database, actor: Actor, role: str, *, personal: bool) -> None:
    """A role that does not exist is made without a login, to be granted to people's own."""
    if database.is_sqlite:
        raise InputError("roles need PostgreSQL; the views of a SQLite file are open to whoever can read it")
    views = sql.SQL(", ").join(map(sql.Identifier, (*VIEWS, PERSONAL_VIEW) if personal else VIEWS))
    with database.write() as session:
        cursor = session.connection().connection.cursor()
        if not session.scalar(text("SELECT 1 FROM pg_roles WHERE rolname = :role"), {"role": role}):
            if not session.scalar(
                text("SELECT rolcreaterole OR rolsuper FROM pg_roles WHERE rolname = user")
            ):
                raise InputError(f"this database user may not create roles; have {role} created first")
            cursor.execute(sql.SQL("CREATE ROLE {} NOLOGIN").format(sql.Identifier(role)))
        cursor.execute(sql.SQL("GRANT SELECT ON {} TO {}").format(views, sql.Identifier(role)))
        audit.log(session, actor, "views.granted", role=role, personal=personal)
