"""Keeping the holder's details apart from a result, so that they can be withheld and erased."""

from collections.abc import Iterator, Mapping

from pydantic import JsonValue

from intaglio.result import CaseResult, CheckResult

Personal = dict[str, dict[str, JsonValue]]
"""Plain JSON: the fields that were taken out, by their place in the result. Empty when there are none."""


def split(result: CaseResult) -> tuple[CaseResult, Personal]:
    public = _copy(result)
    personal = {}
    for place, check in _checks(public):
        if check.personal_fields:
            personal[place] = {field: check.details.pop(field) for field in check.personal_fields}
            check.personal_fields = []
    return public, personal


def join(result: CaseResult, personal: Mapping[str, dict[str, JsonValue]] | None) -> CaseResult:
    """Undoes `split`. After an erasure there is nothing to put back."""
    whole = _copy(result)
    for place, check in _checks(whole):
        if personal and place in personal:
            check.details |= personal[place]
            check.personal_fields = sorted(personal[place])
    return whole


def _copy(result: CaseResult) -> CaseResult:
    # A deep copy would still share the worst check between the case and its capture.
    return type(result).model_validate(result.model_dump())


def _checks(result: CaseResult) -> Iterator[tuple[str, CheckResult]]:
    yield from result.checks.items()
    for position, capture in enumerate(result.captures):
        yield from ((f"{position}/{name}", check) for name, check in capture.checks.items())
