"""`intaglio keys` and `intaglio audit`."""

import json
import sys
from itertools import chain
from typing import Annotated

import typer

from intaglio.errors import InputError
from service.cli.record import opened
from service.roles import DEFAULT_TENANT, Role

keys_app = typer.Typer(help="Create, list and revoke keys for the API and the console.", no_args_is_help=True)
audit_app = typer.Typer(help="Read and verify the audit log, and grant SQL access.", no_args_is_help=True)


@keys_app.command()
def create(name: str, role: Annotated[Role, typer.Option()], tenant: str = DEFAULT_TENANT) -> None:
    """Print a new key. It is stored hashed, and cannot be shown again."""
    from db import keys

    records, actor = opened()
    print(keys.create(records.database, actor, tenant, name, role.value))


@keys_app.command("list")
def list_keys() -> None:
    """Show every key's name, role and tenant."""
    from db import keys
    from service.cli.terminal import print_table

    print_table(
        ("name", "role", "tenant", "created", "revoked"),
        (
            (key.name, key.role, key.tenant, key.created_at.date(), key.revoked_at and key.revoked_at.date())
            for key in keys.every(opened()[0].database)
        ),
    )


@keys_app.command()
def revoke(name: str, tenant: str = DEFAULT_TENANT) -> None:
    """End a key, and its console sign-ins, at once."""
    from db import keys

    records, actor = opened()
    keys.revoke(records.database, actor, tenant, name)


@audit_app.command()
def head() -> None:
    """Print the end of the chain. Save it where the database's owner cannot write."""
    from db import audit

    with opened()[0].database.read() as session:
        print(audit.head(session))


@audit_app.command()
def verify(
    saved: Annotated[str | None, typer.Option("--head", help="A head that was saved earlier.")] = None,
) -> None:
    """Check that no decision or event was changed, removed or slipped in."""
    from db import audit, tampering
    from service.cli.terminal import plain

    database, found = opened()[0].database, 0
    with database.read() as session:
        newest = audit.head(session)
    for problem in tampering.breaks(database, None if saved is None else audit.Head.parse(saved)):
        print(plain(problem))
        found += 1
    if found:
        raise InputError(f"the record is not intact: {found} finding(s)")
    print(f"The record is intact up to {newest}")


@audit_app.command()
def log() -> None:
    """Print every event as JSON Lines, oldest first."""
    from db import audit

    for event, _ in chain.from_iterable(audit.pages(opened()[0].database)):
        sys.stdout.write(
            json.dumps(audit.columns(event) | {"at": event.at.isoformat(), "hash": event.hash}) + "\n"
        )


@audit_app.command()
def grant(
    role: str, personal: Annotated[bool, typer.Option("--personal", help="Also the personal fields.")] = False
) -> None:
    """Let a PostgreSQL role read the reporting views of every tenant, and nothing else."""
    from db.grants import grant_reading

    records, actor = opened()
    grant_reading(records.database, actor, role, personal=personal)
