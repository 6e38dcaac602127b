"""Video from files, parts, folders of frames and decord readers, behind one interface."""

from surgant.video.base import Video
from surgant.video.fingerprints import fingerprint
from surgant.video.parts import VIDEO_SUFFIXES
from surgant.video.sources import VideoSource, open_video

__all__ = ["VIDEO_SUFFIXES", "Video", "VideoSource", "fingerprint", "open_video"]
