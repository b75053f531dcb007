"""What the commands that work on the record have in common."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from db.audit import Actor
    from db.records import Records


def opened() -> tuple[Records, Actor]:
    """The configured record, and the operator, who sees every tenant."""
    from db.audit import Actor
    from db.records import Records
    from service.cli.terminal import operator

    return Records.open(), Actor(operator())
