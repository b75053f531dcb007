"""Following documents through a clip: recognize once, then register every frame to a keyframe."""

from intaglio.documents.tracking.following import follow
from intaglio.documents.tracking.track import Track

__all__ = ["Track", "follow"]
