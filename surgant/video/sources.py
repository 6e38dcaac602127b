"""Opens whatever a user may give as a video."""

from collections.abc import Sequence
from os import PathLike

from surgant.video.base import Video
from surgant.video.decord_reader import DecordVideo, VideoReader
from surgant.video.file import VideoFile
from surgant.video.folder import FrameFolder
from surgant.video.joined import JoinedVideo
from surgant.video.parts import playable_parts

VideoSource = str | PathLike[str] | Sequence[str | PathLike[str]] | VideoReader | Video


def open_video(source: VideoSource, *, threads: int = 1) -> Video:
    """Open a file, a folder of frames or of parts, parts in the order given, or a `decord.VideoReader`.

    `threads` is how many decode a file; 0 leaves that to FFmpeg. With more than one, FFmpeg can hand out
    a damaged frame before it has marked it as such.

    >>> video = open_video("operation.mp4")
    >>> video.frames_at([0, 60.5]).shape
    (2, 720, 1280, 3)
    """
    if isinstance(source, Video):
        return source
    if isinstance(source, VideoReader):
        return DecordVideo(source)
    parts = [FrameFolder(p) if p.is_dir() else VideoFile(p, threads) for p in playable_parts(source)]
    return parts[0] if len(parts) == 1 else JoinedVideo(parts)
