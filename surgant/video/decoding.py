"""Decodes chosen frames of an indexed file, and as few others as it can."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise

import av
import numpy as np
from numpy.typing import NDArray

from surgant.video.base import ROUNDING, Picture
from surgant.video.container import input_of, is_broadcast, packets
from surgant.video.index import REORDERING, Index
from surgant.video.pictures import Display

# Codecs in which no frame depends on one marked as non-reference. With temporal layers, HEVC's may.
SKIPPING_CODECS = ("h264", "mpeg2video", "mpeg4")
SEEK_DISTANCE = 100  # packets; reading past fewer is quicker than a seek
EMPTY_PACKET_BYTES = 16  # MPEG-4 says "the same picture again" in no more

Numbered = Iterator[tuple[int, av.VideoFrame]]


class Damage(Exception):
    """A wanted frame cannot be vouched for."""


class Decoder:
    """One pass forwards through an open file. Unless `quick`, it skips no frame and uses one thread."""

    def __init__(self, stream: av.VideoStream, index: Index, threads: int, quick: bool) -> None:
        self._stream, self._index, self._quick = stream, index, quick
        self._codec = stream.codec_context
        self._codec.thread_type, self._codec.thread_count = "AUTO", threads if quick else 1
        if quick:
            self._codec.options["err_detect"] = "explode"
        self._skips = quick and not index.delay and self._codec.name in SKIPPING_CODECS
        self._packets, self._next_packet = packets(stream), 0
        self._frame_of = np.full(len(index.packet_sizes), -1)  # by packet; -1 if it is never shown
        self._frame_of[index.frame_packets] = np.arange(len(index.frame_packets))
        self._latest_frame = np.maximum.accumulate(self._frame_of)

    def pictures(self, numbers: NDArray[np.intp]) -> Iterator[Picture]:
        """Yield the frames of these ascending numbers."""
        display = None
        lost = self._is_lost(numbers)
        whole = numbers[: lost.argmax()] if lost.any() else numbers
        for key, last, wanted in self._runs(whole):
            frames = self._numbered(self._decoded(key, last, wanted))
            for frame in self._vouched(frames if self._quick else self._held_over(frames), wanted):
                display = display or Display(self._stream, frame, (self._index.width, self._index.height))
                yield display(frame)
        if lost.any():
            raise Damage

    def _is_lost(self, numbers: NDArray[np.intp]) -> NDArray[np.bool_]:
        times = self._index.frame_times[numbers] + ROUNDING
        starts, ends = np.sort(self._index.lost, axis=0).T
        return np.searchsorted(starts, times) > np.searchsorted(ends, times)

    def _runs(self, numbers: NDArray[np.intp]) -> Iterator[tuple[int, int, NDArray[np.intp]]]:
        """Group the frames into unbroken runs of packets: (which key frame, the last packet, the frames)."""
        if not numbers.size:
            return
        index = self._index
        stored = index.frame_packets[numbers]
        # In an open group, a frame stored after a key frame but shown before it needs the group before.
        margin = REORDERING if index.delay else 0
        keys = np.searchsorted(self._latest_frame[index.keys], numbers - margin, side="right") - 1
        keys = np.minimum(keys, np.searchsorted(index.keys, stored, side="right") - 1)
        # With gradual refresh, the picture is whole only some frames after a key frame.
        keys = (keys if self._quick else keys - 1).clip(min=0)
        # A frame may be stored as two fields, in a packet each.
        lasts = np.maximum.accumulate(stored) + (index.delay or int(index.interlaced))
        lasts = lasts.clip(max=len(index.packet_sizes) - 1)
        breaks = np.flatnonzero(index.keys[keys[1:]] > lasts[:-1] + 1) + 1
        for run in np.split(np.arange(len(numbers)), breaks):
            yield int(keys[run[0]]), int(lasts[run[-1]]), numbers[run]

    def _decoded(self, key: int, last: int, wanted: NDArray[np.intp]) -> Iterator[av.VideoFrame]:
        needed = set(self._index.frame_packets[wanted].tolist())
        for number, packet in self._read(key, last):
            packet.pts = packet.dts = number  # so that each frame says which packet it came from
            if self._skips:
                self._codec.skip_frame = "DEFAULT" if number in needed else "NONREF"
            yield from self._codec.decode(packet)
        yield from self._codec.decode(None)
        self._codec.flush_buffers()

    def _vouched(self, frames: Numbered, wanted: NDArray[np.intp]) -> Iterator[av.VideoFrame]:
        """Yield each wanted frame once all that it may rest on, some shown later, has come out whole."""
        waiting, held = deque(wanted.tolist()), deque[tuple[int, av.VideoFrame]]()
        for number, frame in frames:
            if frame.is_corrupt or (waiting and waiting[0] < number):
                raise Damage
            if waiting and waiting[0] == number:
                latest = self._latest_frame[self._index.frame_packets[waiting.popleft()]]
                held.append((latest + (REORDERING if self._index.delay else 0), frame))
            while held and held[0][0] <= number:
                yield held.popleft()[1]
        if waiting:
            raise Damage
        yield from (frame for _, frame in held)

    def _numbered(self, frames: Iterator[av.VideoFrame]) -> Numbered:
        index, packet = self._index, -1
        for frame in frames:
            if not index.delay:
                packet = frame.pts or 0
            else:  # the last frames leave the decoder without a packet
                packet = packet + 1 if frame.dts is None else frame.dts - index.delay
            if not 0 <= packet < len(self._frame_of) or self._frame_of[packet] < 0:
                continue
            yield int(self._frame_of[packet]), frame

    def _held_over(self, frames: Numbered) -> Numbered:
        """Repeat a frame for the packets that bring no picture: empty ones, and its own second field."""
        sizes = self._index.packet_sizes[self._index.frame_packets]
        for (number, frame), (following, _) in pairwise(chain(frames, [(len(sizes), av.VideoFrame())])):
            yield number, frame
            for silent in range(number + 1, following):
                second_field = frame.interlaced_frame and silent == number + 1 and self._codec.name == "h264"
                if not second_field and sizes[silent] > EMPTY_PACKET_BYTES:
                    break
                yield silent, frame

    def _read(self, key: int, last: int) -> Iterator[tuple[int, av.Packet]]:
        """Yield the numbered packets from a key frame to `last`, each checked against the index."""
        first = self._index.keys[key]
        if first - self._next_packet > SEEK_DISTANCE:
            self._seek(key)
        while self._next_packet <= last:
            number, packet = self._next_packet, next(self._packets, None)
            if packet is None or packet.size != self._index.packet_sizes[number]:
                raise Damage
            self._next_packet += 1
            if number >= first:
                yield number, packet

    @cached_property
    def _key_at(self) -> dict[tuple[int | None, int], int]:
        """The key packets by position and size."""
        index = self._index
        places = zip(index.key_positions.tolist(), index.packet_sizes[index.keys].tolist(), strict=True)
        return dict(zip(places, index.keys.tolist(), strict=True))

    def _seek(self, key: int) -> None:
        """Move to a key frame that the index knows, no later than this one. Seeks may land late."""
        index, container = self._index, input_of(self._stream)
        back = 0
        while True:
            target = max(0, key - back)
            if is_broadcast(self._stream):
                container.seek(max(0, int(index.key_positions[target])), unsupported_byte_offset=True)
            else:
                container.seek(int(index.key_stamps[target]), stream=self._stream)
            rest = packets(self._stream)
            packet = next((packet for packet in rest if packet.is_keyframe and packet.pos is not None), None)
            if packet is not None:
                landed = self._key_at.get((packet.pos, packet.size))
                if landed is not None and landed <= index.keys[key]:
                    self._packets, self._next_packet = chain([packet], rest), landed
                    return
            if target == 0:
                raise Damage
            back = 2 * back + 1
