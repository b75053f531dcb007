"""Each reason in plain words: once for compliance, once safe to show an applicant."""

from typing import NamedTuple

from intaglio.reasons import Reason


class Message(NamedTuple):
    compliance: str
    applicant: str


NO_HOLOGRAM_CAVEAT = "Accepted without a verified hologram: a good color print could have passed too."

# One text for every sign of an attack, so that trying again teaches a fraudster nothing. It has to
# suit `review` as well, where a hologram that is not yet proven leads.
_UNVERIFIED = "We could not verify your document automatically."

_SUSPICIONS = {
    Reason.GRAYSCALE_COPY: "The document lacks its colors, like a black-and-white copy.",
    Reason.SCREEN_RECAPTURE: "The camera appears to have been pointed at a screen.",
    Reason.PRINTED_COPY: "The document appears to be a printed copy.",
    Reason.SCANNED_COPY: "The file appears to be a scan, a screenshot or artwork, not a camera's picture.",
    Reason.DOCUMENT_SWAPPED: "The document or its portrait changes during a clip or between captures.",
    Reason.HOLOGRAM_ABSENT: "No hologram appeared, although the movement and light should have shown it.",
    Reason.HOLOGRAM_STATIC: "The hologram does not change as the document moves, like a printed imitation.",
    Reason.HOLOGRAM_MISMATCH: "Something shines, but not with the shape or movement of this type's hologram.",
    Reason.PORTRAIT_NOT_COVERED: "The hologram stops at the portrait, which may have been replaced.",
    Reason.UNKNOWN_DOCUMENT: "A document was found, but it is none of the enrolled types.",
    Reason.UNCERTAIN: "A check gave no clear answer: its score is between the thresholds, or it had too "
    "little to go on.",
    Reason.REPLAY_SUSPECTED: "The clip may have been played on a screen: it has a screen's look, or a fine "
    "pattern stands still while the document moves.",
    Reason.PRINT_SUSPECTED: "The document may be printed on the blank sheet around it: their edges are "
    "exactly parallel.",
    Reason.SCAN_SUSPECTED: "The picture may be a scan or edited artwork: it, or the white around it, is "
    "lit more evenly than in a photo.",
    Reason.MRZ_INVALID: "The machine-readable zone has a wrong check digit, or names another country than "
    "the document's type.",
    Reason.DUPLICATE_CAPTURE: "The same capture was submitted before under another reference.",
}

MESSAGES = {reason: Message(text, _UNVERIFIED) for reason, text in _SUSPICIONS.items()} | {
    Reason.UNREADABLE_MEDIA: Message(
        "A file could not be decoded.",
        "We could not open one of your files. Please take a new photo or video.",
    ),
    Reason.NO_DOCUMENT: Message(
        "No identity document was found in a capture.",
        "We could not find a document. Please send only pictures that show the whole document.",
    ),
    Reason.CUT_OFF: Message(
        "Part of the document lies outside the picture.",
        "Part of your document is cut off. Please keep all four corners in view.",
    ),
    Reason.TOO_SMALL: Message(
        "The document covers too few pixels to be judged.",
        "Your document is too small in the picture. Please move closer.",
    ),
    Reason.TOO_DARK: Message(
        "The document is too dark to be judged.",
        "The picture is too dark. Please try again in better light.",
    ),
    Reason.BLURRED: Message(
        "The document is too blurred to be judged.",
        "The picture is blurred. Please hold the camera still and let it focus.",
    ),
    Reason.GLARE: Message(
        "Reflections hide too much of the document.",
        "A reflection hides part of your document. Please turn it away from direct light.",
    ),
    Reason.INSUFFICIENT_TILT: Message(
        "The clip has too little tilt or light to show the hologram.",
        "Please record again in good light, slowly tilting the document from side to side and up and down.",
    ),
    Reason.SIDE_MISSING: Message(
        "A side that this type must show is missing.",
        "Please send both the front and the back of the same document.",
    ),
    Reason.MIXED_DOCUMENTS: Message(
        "The captures show documents of different types.",
        "Your pictures show different documents. Please send pictures of one document only.",
    ),
    Reason.DOCUMENT_NOT_ALLOWED: Message(
        "The document's kind or country is not among those that the submission allows.",
        "This document cannot be used here. Please use one of the documents that were asked for.",
    ),
    Reason.MRZ_UNREADABLE: Message(
        "This type has a machine-readable zone, and it could not be read.",
        "We could not read the lines of code at the bottom of your document. Please keep them sharp and "
        "uncovered.",
    ),
    Reason.VIDEO_BELOW_FLOOR: Message(
        "A clip has a lower resolution or frame rate than the policy requires.",
        "Please record the video again at a higher quality setting.",
    ),
    Reason.HOLOGRAM_NOT_CHECKED: Message(
        "No hologram was verified: that takes a usable clip, and a type enrolled with its hologram.",
        _UNVERIFIED,
    ),
    Reason.DOCUMENT_EXPIRED: Message(
        "The expiry date in the machine-readable zone had passed when the case was submitted.",
        "Your document appears to have expired.",
    ),
}
