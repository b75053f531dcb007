"""The figures of ISO/IEC 30107-3, for each check and for the verdict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from intaglio.documents.geometry import iou, side_lengths
from intaglio.evaluation.labels import LABELS, Label, LabelledCapture
from intaglio.evaluation.rates import Estimate, Rate, Sample, bpcer_at, equal_error_rate, f_score, rate
from intaglio.evaluation.splits import fingerprint
from intaglio.evaluation.trials import COPIES, MEANT_FOR
from intaglio.findings import CheckName, Record
from intaglio.reasons import Verdict
from intaglio.result import CaseResult, worst

APCER_POINTS = {"10%": 0.10, "5%": 0.05, "1%": 0.01}
CORNER_TOLERANCE = 0.03
"""Of the document's width."""
LOCATED_IOU = 0.9
ENDINGS = (*(verdict.value for verdict in Verdict), "failed")


@dataclass(frozen=True)
class Judged:
    capture: LabelledCapture
    result: CaseResult

    @property
    def ending(self) -> str:
        return self.result.verdict.value if self.result.verdict else "failed"

    @property
    def group(self) -> str:
        return fingerprint(self.capture.group)


class Answer(NamedTuple):
    """What one check, or the verdict, said about one capture."""

    label: Label
    group: str
    said: str
    """`pass`, `fail`, or the way in which it abstained."""
    score: float | None


class Abstained(Record):
    bona_fide: Rate | None
    attacks: Rate | None


class Figures(Record):
    """A figure is None when the data has no capture for it."""

    apcer: dict[Label, Rate]
    """Attacks that passed."""
    worst_apcer: Rate | None
    bpcer: Rate | None
    """Bona fide captures that failed."""
    bona_fide_passed: Rate | None
    attacks_failed: Rate | None
    abstained: dict[str, Abstained]
    f_score: Estimate | None
    eer: Estimate | None
    eer_by_kind: dict[Label, Estimate]
    bpcer_at_apcer: dict[str, Estimate]


class Recognition(Record):
    type_right: Rate | None
    type_wrong: Rate | None
    """Another enrolled type was named."""
    corners_right: Rate | None
    located: Rate | None
    unknown_named: Rate | None
    """A type that is not enrolled was taken for one that is."""
    unknown_located: Rate | None


class TypeFigures(Record):
    captures: int
    verdict: Figures
    recognition: Recognition


class Metrics(Record):
    verdict: Figures
    checks: dict[str, Figures]
    recognition: Recognition
    by_type: dict[str, TypeFigures]
    confusion: dict[Label, dict[str, int]]


def measure(judged: Sequence[Judged], enrolled: Collection[str]) -> Metrics:
    types = defaultdict(list)
    for one in judged:
        if one.capture.document_type:
            types[one.capture.document_type].append(one)
    endings = Counter((one.capture.label, one.ending) for one in judged)
    return Metrics(
        verdict=verdict_figures(judged),
        checks={
            name: figures(said, ("inconclusive", "skipped")) for name, said in check_answers(judged).items()
        },
        recognition=recognition(judged, enrolled),
        by_type={
            name: TypeFigures(
                captures=len(some), verdict=verdict_figures(some), recognition=recognition(some, enrolled)
            )
            for name, some in sorted(types.items())
        },
        confusion={
            label: row for label in LABELS if any((row := {e: endings[label, e] for e in ENDINGS}).values())
        },
    )


def verdict_figures(judged: Sequence[Judged]) -> Figures:
    return figures(verdict_answers(judged), ("review", "retry", "failed"))


def verdict_answers(judged: Sequence[Judged]) -> list[Answer]:
    said = {"accept": "pass", "reject": "fail"}
    return [Answer(j.capture.label, j.group, said.get(j.ending, j.ending), j.result.risk) for j in judged]


def check_answers(judged: Sequence[Judged]) -> dict[str, list[Answer]]:
    """Each check on bona fide captures and the attacks it is meant for, and the pair that shares a job."""

    def answers(checks: Sequence[CheckName], attacks: Sequence[Label]) -> list[Answer]:
        found = []
        for one in judged:
            if one.capture.label in ("genuine", *attacks):
                results = [result for check, result in one.result.checks.items() if check in checks]
                score = max((result.score for result in results if result.score is not None), default=None)
                found.append(Answer(one.capture.label, one.group, worst(results).outcome, score))
        return found

    alone: dict[str, list[Answer]] = {check: answers([check], kinds) for check, kinds in MEANT_FOR.items()}
    return alone | {"recapture+deepqd": answers(["recapture", "deepqd"], COPIES)}


def figures(answers: Sequence[Answer], abstentions: Sequence[str]) -> Figures:
    """A skipped capture counts in nothing else, so that photos do not dilute a clip check's errors."""
    bona_fide = [answer for answer in answers if answer.label == "genuine"]
    attacks = [answer for answer in answers if answer.label != "genuine"]
    kinds = {label: some for label in LABELS if (some := [a for a in attacks if a.label == label])}

    def share(some: Sequence[Answer], said: str) -> Rate | None:
        return rate([(a.said == said, a.group) for a in some if a.said != "skipped" or said == "skipped"])

    apcer = {label: passed for label, some in kinds.items() if (passed := share(some, "pass"))}
    accused, caught = share(bona_fide, "fail"), share(attacks, "fail")
    good, bad = sample(bona_fide), sample(attacks)
    scored = {label: scores for label, some in kinds.items() if (scores := sample(some))}
    return Figures(
        apcer=apcer,
        worst_apcer=max(apcer.values(), key=lambda passed: (passed.value, passed.high), default=None),
        bpcer=accused,
        bona_fide_passed=share(bona_fide, "pass"),
        attacks_failed=caught,
        abstained={
            way: Abstained(bona_fide=share(bona_fide, way), attacks=share(attacks, way))
            for way in abstentions
        },
        f_score=f_score(caught, accused) if caught and accused else None,
        eer=equal_error_rate(good, bad) if good and bad else None,
        eer_by_kind={label: equal_error_rate(good, scores) for label, scores in scored.items() if good},
        bpcer_at_apcer={
            name: bpcer_at(point, good, [*scored.values()])
            for name, point in APCER_POINTS.items()
            if good and bad
        },
    )


def sample(answers: Sequence[Answer]) -> Sample | None:
    scored = [(answer.score, answer.group) for answer in answers if answer.score is not None]
    return Sample.by_capture(scored) if scored else None


def recognition(judged: Sequence[Judged], enrolled: Collection[str]) -> Recognition:
    names = {name.lower() for name in enrolled}
    known = [one for one in judged if one.capture.document_type in names]
    unknown = [one for one in judged if one.capture.document_type not in {*names, None}]
    return Recognition(
        type_right=rate([(named(one) == one.capture.document_type, one.group) for one in known]),
        type_wrong=rate([(named(one) not in (None, one.capture.document_type), one.group) for one in known]),
        corners_right=rate([(_corners_right(one), one.group) for one in known if one.capture.quad]),
        located=rate([(_located(one), one.group) for one in known if one.capture.quad]),
        unknown_named=rate([(named(one) is not None, one.group) for one in unknown]),
        unknown_located=rate([(_located(one), one.group) for one in unknown if one.capture.quad]),
    )


def named(one: Judged) -> str | None:
    document = one.result.document
    return document.type.lower() if document and document.type else None


def _corners_right(one: Judged) -> bool:
    if one.result.document is None:
        return False
    truth = np.array(one.capture.quad)
    error = np.linalg.norm(np.array(one.result.document.quad) - truth, axis=1).max()
    return bool(error <= CORNER_TOLERANCE * side_lengths(truth)[0])


def _located(one: Judged) -> bool:
    document = one.result.document
    return document is not None and iou(np.array(document.quad), np.array(one.capture.quad)) >= LOCATED_IOU
