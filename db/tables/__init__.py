"""Every table. The migrations add the append-only triggers and the reporting views."""

from db.tables.base import Table
from db.tables.cases import OPEN, Capture, Case, PersonalData, StepRun, Sweep
from db.tables.proof import Activation, AuditEvent, CaseReason, CheckRow, Decision
from db.tables.service import Delivery, Endpoint, Key, SignIn, Tally

__all__ = [
    "OPEN",
    "Activation",
    "AuditEvent",
    "Capture",
    "Case",
    "CaseReason",
    "CheckRow",
    "Decision",
    "Delivery",
    "Endpoint",
    "Key",
    "PersonalData",
    "SignIn",
    "StepRun",
    "Sweep",
    "Table",
    "Tally",
]
