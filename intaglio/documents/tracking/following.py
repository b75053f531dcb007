"""Deciding, frame by frame, which document is in view and when to pay for recognition."""

from collections.abc import Callable, Iterable

import cv2
import numpy as np

from intaglio.arrays import Gray, Image
from intaglio.documents import geometry
from intaglio.documents.sighting import Sighting
from intaglio.documents.tracking.track import Track, Trail
from intaglio.errors import LimitExceeded
from intaglio.media import Frame
from intaglio.observation import STACK_FRAMES

Find = Callable[[Image], Sighting | None]

MAX_DOCUMENTS = 4
# Recognition costs as much as ten tracked frames: each fruitless try doubles the wait, up to these.
FIRST_WAIT, LONGEST_WAIT_LOST, LONGEST_WAIT_UNKNOWN = 0.15, 0.7, 1.9
# An unknown rectangle seen in fewer frames is a blur, or the edge of a card being turned over.
FLEETING_FRAMES = 5
# A sighting is made again once the document is this much clearer than it was then.
MUCH_CLEARER = 3.0
SAME_PLACE = 0.5


def follow(frames: Iterable[Frame], find: Find, cropped: bool) -> list[Track]:
    """A track for each document or side that the clip shows, in order of appearance.

    Documents of one type share a track, where the hologram check compares their portraits.
    """
    follower = _Follower(find, cropped)
    for frame in frames:
        time, image = frame.time, frame.rgb()
        # Held any longer, either would add a frame to the memory that decoding the next one takes.
        del frame
        follower.see(time, image)
        del image
        # The sides of a clip share the cap, so that memory grows with neither its length nor their number.
        while sum(map(len, follower.trails)) > STACK_FRAMES:
            max(follower.trails, key=len).thin()
    trails = [trail for trail in follower.trails if not _fleeting(trail)] or follower.trails[-1:]
    known = [trail for trail in trails if trail.sighting.template]
    # A document can be followed for a while, and lost, before it is first recognized.
    distinct = [trail for trail in trails if trail in known or not any(map(trail.shows, known))]
    return [trail.finish() for trail in distinct]


def _fleeting(trail: Trail) -> bool:
    return trail.sighting.template is None and len(trail) < FLEETING_FRAMES


class _Follower:
    def __init__(self, find: Find, cropped: bool) -> None:
        self.trails: list[Trail] = []
        self._find, self._cropped = find, cropped
        self._current: Trail | None = None
        self._shape: tuple[int, ...] = ()
        self._next_try, self._wait = -np.inf, FIRST_WAIT

    def see(self, time: float, image: Image) -> None:
        gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        if self._current and gray.shape != self._shape:
            self._current.quad = self._current.quad * np.divide(gray.shape, self._shape)[::-1]
        self._shape = gray.shape

        if trail := self._track(time, image, gray):
            self._current = trail
            if trail.sighting.template is None:
                self._look_again(trail, time, image, LONGEST_WAIT_UNKNOWN)
            elif trail.keyframe.clarity > MUCH_CLEARER * trail.sighted_clarity:
                self._look_again(trail, time, image, LONGEST_WAIT_LOST)
        elif sighting := self._recognize(time, image, LONGEST_WAIT_LOST):
            self._take(sighting, time, image, gray)

    def _track(self, time: float, image: Image, gray: Gray) -> Trail | None:
        if current := self._current:
            for locate in (current.keyframe.register, current.keyframe.slide):
                if (quad := locate(gray, current.quad)) is not None:
                    current.add(time, image, quad)
                    return current
        for trail in self.trails:
            if (quad := trail.keyframe.search(gray)) is not None:
                trail.add(time, image, quad)
                return trail
        return None

    def _recognize(self, time: float, image: Image, longest_wait: float) -> Sighting | None:
        if time < self._next_try:
            return None
        sighting = self._find(image)
        recognized = sighting is not None and sighting.template is not None
        self._wait = FIRST_WAIT if recognized else min(self._wait, longest_wait)
        self._next_try, self._wait = time + self._wait, 2 * self._wait
        return sighting

    def _look_again(self, trail: Trail, time: float, image: Image, longest_wait: float) -> None:
        sighting = self._recognize(time, image, longest_wait)
        if sighting is None or sighting.template is None:
            return
        known = self._trail_of(sighting)
        if known in (None, trail) and geometry.iou(sighting.quad, trail.quad) > SAME_PLACE:
            trail.reframe(sighting, time, image)
            return
        if trail.sighting.template is None:
            # What was followed is still there beside the document: it was part of the room.
            self.trails.remove(trail)
        self._take(sighting, time, image, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))

    def _trail_of(self, sighting: Sighting) -> Trail | None:
        if sighting.template is None:
            return None
        return next((trail for trail in self.trails if trail.sighting.template == sighting.template), None)

    def _take(self, sighting: Sighting, time: float, image: Image, gray: Gray) -> None:
        for trail in self.trails:
            if (quad := trail.keyframe.register(gray, sighting.quad)) is not None and (
                sighting.template is None or trail is self._trail_of(sighting)
            ):
                trail.add(time, image, quad)
                self._current = trail
                return
        if known := self._trail_of(sighting):
            # A frame as clear as the keyframe that will not register shows something else: keep it.
            if MUCH_CLEARER * known.clarity_at(gray, sighting.quad) > known.keyframe.clarity:
                known.anchor(time, image, sighting.quad)
            self._current = known
            return
        self.trails = [trail for trail in self.trails if not _fleeting(trail)]
        if len(self.trails) == MAX_DOCUMENTS:
            unknown = [trail for trail in self.trails if trail.sighting.template is None]
            if not unknown:
                raise LimitExceeded(f"the clip shows more than {MAX_DOCUMENTS} documents, which is the limit")
            # A camera that pans across a desk meets any number of rectangles.
            self.trails.remove(min(unknown, key=len))
        self._current = Trail(sighting, time, image, self._cropped)
        self.trails.append(self._current)
