"""What each role may do. Every key acts within its own tenant."""

from enum import StrEnum
from typing import Literal

Permission = Literal["read", "submit", "review", "retain", "hold", "administer", "monitor"]

DEFAULT_TENANT = "default"


class Role(StrEnum):
    PLATFORM = "platform"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    ADMIN = "admin"
    MONITOR = "monitor"


PERMISSIONS: dict[str, frozenset[Permission]] = {
    Role.PLATFORM: frozenset({"read", "submit", "retain"}),
    Role.REVIEWER: frozenset({"read", "submit", "review"}),
    Role.AUDITOR: frozenset({"read"}),
    Role.ADMIN: frozenset({"read", "submit", "review", "retain", "hold", "administer", "monitor"}),
    Role.MONITOR: frozenset({"monitor"}),
}
