"""Reason codes, and the verdict that each one leads to."""

from enum import StrEnum


class Verdict(StrEnum):
    """From kindest to harshest."""

    ACCEPT = "accept"
    REVIEW = "review"
    RETRY = "retry"
    REJECT = "reject"


class Reason(StrEnum):
    verdict: Verdict

    def __new__(cls, code: str, verdict: Verdict) -> Reason:
        reason = str.__new__(cls, code)
        reason._value_ = code
        reason.verdict = verdict
        return reason

    GRAYSCALE_COPY = "grayscale_copy", Verdict.REJECT
    SCREEN_RECAPTURE = "screen_recapture", Verdict.REJECT
    PRINTED_COPY = "printed_copy", Verdict.REJECT
    SCANNED_COPY = "scanned_copy", Verdict.REJECT
    DOCUMENT_SWAPPED = "document_swapped", Verdict.REJECT
    HOLOGRAM_ABSENT = "hologram_absent", Verdict.REJECT
    HOLOGRAM_STATIC = "hologram_static", Verdict.REJECT
    HOLOGRAM_MISMATCH = "hologram_mismatch", Verdict.REJECT
    PORTRAIT_NOT_COVERED = "portrait_not_covered", Verdict.REJECT

    UNREADABLE_MEDIA = "unreadable_media", Verdict.RETRY
    NO_DOCUMENT = "no_document", Verdict.RETRY
    CUT_OFF = "cut_off", Verdict.RETRY
    TOO_SMALL = "too_small", Verdict.RETRY
    TOO_DARK = "too_dark", Verdict.RETRY
    BLURRED = "blurred", Verdict.RETRY
    GLARE = "glare", Verdict.RETRY
    INSUFFICIENT_TILT = "insufficient_tilt", Verdict.RETRY
    SIDE_MISSING = "side_missing", Verdict.RETRY
    MIXED_DOCUMENTS = "mixed_documents", Verdict.RETRY
    DOCUMENT_NOT_ALLOWED = "document_not_allowed", Verdict.RETRY
    MRZ_UNREADABLE = "mrz_unreadable", Verdict.RETRY
    VIDEO_BELOW_FLOOR = "video_below_floor", Verdict.RETRY

    UNKNOWN_DOCUMENT = "unknown_document", Verdict.REVIEW
    HOLOGRAM_NOT_CHECKED = "hologram_not_checked", Verdict.REVIEW
    UNCERTAIN = "uncertain", Verdict.REVIEW
    REPLAY_SUSPECTED = "replay_suspected", Verdict.REVIEW
    PRINT_SUSPECTED = "print_suspected", Verdict.REVIEW
    SCAN_SUSPECTED = "scan_suspected", Verdict.REVIEW
    MRZ_INVALID = "mrz_invalid", Verdict.REVIEW
    DOCUMENT_EXPIRED = "document_expired", Verdict.REVIEW
    DUPLICATE_CAPTURE = "duplicate_capture", Verdict.REVIEW
