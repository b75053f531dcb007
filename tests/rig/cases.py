"""Cases in any state, made through the real state changes but without examining pixels."""

import uuid

from db import intake, leases
from db.audit import Actor
from db.cases import find, view
from db.graph import StepOutput
from intaglio.findings import CaptureFacts
from intaglio.pipeline import STEPS
from intaglio.result import CaptureResult, CaseResult, CheckResult

OPERATOR = Actor("operator")
STEP = {step.name: step for step in STEPS}
QUAD = [(0, 0), (85, 0), (85, 54), (0, 54)]
A_PHOTO = StepOutput(captures=(CaptureFacts(file=0, medium="photo", quad=QUAD),))
SURNAME = "ZWICKELBACH"


def submit(records, content=None, *, tenant="default", name="photo.jpg", key=None, **fields):
    file = records.settings.home.parent / f"upload-{uuid.uuid4()}"
    file.write_bytes(content or uuid.uuid4().bytes)
    request, uploads = intake.Request(**fields), [intake.Upload(name, file)]
    try:
        return intake.accept(records, OPERATOR, tenant, request, uploads, idempotency_key=key).case.id
    finally:
        file.unlink()


def result_for(claim, verdict="review", reasons=("uncertain",)):
    limits = {"pass_below": 0.5, "fail_from": 0.8}
    zone = CheckResult(
        outcome="pass",
        score=0.1,
        details={"surname": SURNAME, "thresholds": limits},
        personal_fields=["surname"],
    )
    return CaseResult(
        id=claim.case_id,
        status="decided",
        verdict=verdict,
        reasons=[*reasons, *(["duplicate_capture"] if claim.submission.duplicate_of else [])],
        risk=0.1 + 0.2,
        checks={"mrz": zone},
        captures=[CaptureResult(file=0, quad=QUAD, checks={"mrz": zone})],
        policy=claim.submission.policy,
        release=claim.release,
    )


def run(records, case_id, step, output=None):
    (claim,) = leases.claim(records, STEP[step], case_id)
    return leases.complete(records, claim, output or StepOutput(), 0.2).ready


def decide(records, case_id, verdict="review", reasons=("uncertain",)):
    run(records, case_id, "classify")
    (claim,) = leases.claim(records, STEP["decide"], case_id)
    leases.complete(records, claim, result_for(claim, verdict, reasons), 0.01)
    return case_id


def fail(records, case_id):
    (claim,) = leases.claim(records, STEP["classify"], case_id)
    leases.give_up(records, claim, failure="processing_error", detail="ValueError in classify", final=True)
    return case_id


def shown(records, case_id):
    with records.database.read() as session:
        return view(session, find(session, case_id, OPERATOR), with_personal=True)
