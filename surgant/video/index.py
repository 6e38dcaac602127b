"""One pass over a file's packets, without decoding them, that says when each frame is shown."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from surgant import InputError
from surgant.times import MAX_CASE_SECONDS
from surgant.video.base import check_duration, usual_step
from surgant.video.container import input_of, is_broadcast, open_file, packets, stores_order_only
from surgant.video.endings import is_cut_off
from surgant.video.memo import Arrays, remembered
from surgant.video.pictures import Display

PACKET = np.dtype(
    [(name, np.float64) for name in ("pts", "dts", "duration")]
    + [(name, np.int64) for name in ("position", "size")]
    + [(name, np.bool_) for name in ("key", "hidden", "suspect")]
)
REORDERING = 16  # the furthest that a frame can be stored from its place in the showing order
LONGEST_PAUSE = 10.0  # seconds; FFmpeg too takes a longer jump of a broadcast clock for a join
LONGEST_LOSS = 600.0
FRAMING_BYTES = 1024  # more than a container puts between two packets
INDEX_ENTRY_BYTES = 32  # more than an index at the file's end takes for a packet
TRAILING_SECONDS = 2.0  # the sound and padding after the last picture take fewer bytes than so much video


@dataclass(frozen=True)
class Index:
    """Packets are numbered in the order they are stored, and frames in the order they are shown."""

    frame_times: NDArray[np.float64]
    frame_packets: NDArray[np.int64]  # the packet that holds each frame
    packet_sizes: NDArray[np.int64]
    keys: NDArray[np.int64]  # the packets at which decoding can start
    key_positions: NDArray[np.int64]  # in bytes, or -1
    key_stamps: NDArray[np.int64]  # on the file's own clock, for seeking
    lost: NDArray[np.float64]  # (start, end) of each span in which packets are missing
    jumps: NDArray[np.float64]  # (time, seconds) of each jump of the file's clock that was closed up
    duration: float
    stated_duration: float  # by the header, or 0
    complete: bool  # whether the header shows that nothing is still to come
    cut_off: bool  # whether the file stops in the middle of something
    unread_bytes: int  # at the end: after an MP4's first damaged fragment, or of another MPEG-TS stream
    width: int
    height: int
    interlaced: bool
    # Where the file's times are those of storing (AVI), frame n leaves the decoder at packet n + delay.
    # Otherwise 0, and a frame is known by its own packet.
    delay: int


def load_index(path: Path) -> Index:
    """Return the file's index, which is built only the first time."""
    arrays = remembered(f"index-{av.__version__}", [path], lambda: _build(path))
    return Index(**{name: array if array.ndim else array.item() for name, array in arrays.items()})


def _build(path: Path) -> Arrays:
    with open_file(path) as stream:
        stated = _stated_duration(stream)
        if stated > MAX_CASE_SECONDS:
            _refuse_if_long(path, stream)
    with open_file(path) as stream:
        first, delay, frame = _probe(path, stream)
        width, height = Display(stream, frame).size
    with open_file(path) as stream:
        (table, unread), tick = _scan(stream), float(stream.time_base or 1)
        broadcast, rate = is_broadcast(stream), float(stream.guessed_rate or 1)
        fragmented = "mp4" in stream.container.format.name and stream.frames < len(table)
        cut_off = is_cut_off(path, stream) or bool(table["suspect"][-1])

    stamps = _filled(table["dts"] if delay else np.where(np.isnan(table["pts"]), table["dts"], table["pts"]))
    times = stamps * tick
    step = usual_step(np.sort(times)) if np.ptp(times) else table["duration"][0] * tick or 1 / rate
    jumps = np.empty((0, 2))
    if broadcast:
        times, jumps = _spliced(times, table, tick, step)
    jumps[:, 0] -= times[first]
    times -= times[first]
    shown = np.flatnonzero((times >= 0) & ~table["hidden"])
    shown = shown[np.argsort(times[shown], kind="stable")]
    complete = 0 < stated <= times.max() + max(2 * step, 0.2) and not fragmented
    if not complete:
        shown = _without_ragged_end(shown, times, table, step)
    if broadcast:
        unread = _bytes_after_pictures(path, table, times.max() + step)
    keys = np.flatnonzero(table["key"])
    last_lasts = table["duration"][shown[-1]] * tick
    index = Index(
        frame_times=times[shown].round(9),
        frame_packets=shown,
        packet_sizes=table["size"],
        keys=keys,
        key_positions=table["position"][keys],
        key_stamps=stamps[keys].astype(np.int64),
        lost=_lost_spans(times, table, step),
        jumps=jumps,
        # Containers round a frame's length, which would add up over the parts of a recording.
        duration=round(times[shown[-1]] + (last_lasts if last_lasts > step + 1e-3 else step), 6),
        stated_duration=stated,
        complete=complete,
        cut_off=cut_off,
        unread_bytes=unread if fragmented or broadcast else 0,
        width=width,
        height=height,
        interlaced=frame.interlaced_frame,
        delay=delay,
    )
    return vars(index)


def _stated_duration(stream: av.VideoStream) -> float:
    container = input_of(stream)
    if is_broadcast(stream):
        return 0.0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return max(0.0, ((container.duration or 0) - (container.start_time or 0)) / av.time_base)


def _refuse_if_long(path: Path, stream: av.VideoStream) -> None:
    """Look past the limit, which is quicker than a scan and surer than the header."""
    start, tick = stream.start_time or 0, float(stream.time_base or 1)
    with suppress(av.FFmpegError):
        input_of(stream).seek(start + int(MAX_CASE_SECONDS / tick), stream=stream)
        for packet in packets(stream):
            check_duration(str(path), ((packet.pts or 0) - start) * tick)


def _probe(path: Path, stream: av.VideoStream) -> tuple[int, int, av.VideoFrame]:
    """Decode the opening frames. Return the packet that sets time 0, `Index.delay` and the first frame."""
    decoder = stream.codec_context
    stamps: list[int | None] = []
    frames: list[av.VideoFrame] = []
    start = None
    for number, packet in enumerate(packets(stream)):
        stamps.append(packet.pts)
        if start is None and packet.is_keyframe:
            start = number
        if start is not None:  # a recording may begin between key frames
            packet.pts = packet.dts = number
            frames += decoder.decode(packet)
        if len(frames) > (4 if decoder.has_b_frames else 0):
            break
    frames += decoder.decode(None)
    if start is None or not frames:
        raise InputError(f"{path} holds no picture that can be decoded. Copy or export it again.")
    shown = [stamps[frame.pts or 0] or 0 for frame in frames]
    if decoder.has_b_frames and (stores_order_only(stream) or None in stamps or shown != sorted(shown)):
        return start, max(1, (frames[0].dts or 0) - start), frames[0]
    return frames[0].pts or 0, 0, frames[0]


def _scan(stream: av.VideoStream) -> tuple[NDArray[np.void], int]:
    """Return the picture packets, and how many bytes follow the file's last packet without good reason."""
    # Matroska passes over damage without a word, which shows only as bytes that belong to no packet.
    accounts_for_bytes = "matroska" in stream.container.format.name
    furthest = count = 0

    def rows() -> Iterator[tuple]:
        nonlocal furthest, count
        end, skipped = np.inf, False
        for packet in input_of(stream).demux():
            position = -1 if packet.pos is None else packet.pos
            skipped |= accounts_for_bytes and position - end > FRAMING_BYTES
            end = position + packet.size
            furthest, count = max(furthest, end), count + 1
            if packet.size and packet.stream_index == stream.index:
                flags = packet.is_keyframe, packet.is_discard, packet.is_corrupt or skipped
                yield packet.pts, packet.dts, packet.duration or 0, position, packet.size, *flags
                skipped = False

    table = np.fromiter(rows(), PACKET)
    return table, max(0, (input_of(stream).size or 0) - furthest - FRAMING_BYTES - count * INDEX_ENTRY_BYTES)


def _bytes_after_pictures(path: Path, table: NDArray[np.void], seconds: float) -> int:
    end = table["position"].max() + 2 * table["size"].max() + 4 * FRAMING_BYTES
    return max(0, path.stat().st_size - round(end * (1 + TRAILING_SECONDS / seconds)))


def _filled(stamps: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the stamps with the missing ones spaced evenly between their neighbours."""
    known = np.flatnonzero(~np.isnan(stamps))
    return np.interp(np.arange(len(stamps)), known, stamps[known])


def _spliced(
    times: NDArray[np.float64], table: NDArray[np.void], tick: float, step: float
) -> tuple[NDArray, NDArray]:
    """Close up the jumps of the clock where recordings were joined byte for byte. Also return the jumps."""
    # A step back shows in the order of storing, and a step forward in the order of showing.
    runs = np.cumsum(np.diff(_filled(table["dts"]), prepend=-np.inf) < 0)
    order = np.lexsort((times, runs))
    steps = np.diff(times[order])
    after_damage = np.convolve(table["suspect"], [0, 1, 1, 1, 1])[order[1:]] > 0
    longest = np.maximum(np.where(after_damage, LONGEST_LOSS, LONGEST_PAUSE), 2 * step)
    jumps = np.where((np.diff(runs[order]) > 0) | (steps > longest), steps - step, 0)
    spliced = times.copy()
    spliced[order[1:]] -= np.cumsum(jumps)
    return spliced, np.column_stack([spliced[order[1:]], jumps])[np.abs(jumps) > step]


def _without_ragged_end(
    shown: NDArray[np.intp], times: NDArray[np.float64], table: NDArray[np.void], step: float
) -> NDArray[np.intp]:
    """End a file that may have been cut off before the first frame that the cut took away."""
    last = len(table) - 1
    if table["suspect"][last] and len(shown) > 1:
        shown = shown[shown != last]
    # Only frames shown after the last one stored can have lost others before them.
    tail = max(0, int(np.searchsorted(times[shown], times[last])) - 2)
    gaps = np.flatnonzero(np.diff(times[shown[tail:]]) > 1.5 * step)
    reordered = (np.diff(times[-REORDERING:]) < 0).any()
    return shown[: tail + gaps[0] + 1] if gaps.size and reordered else shown


def _lost_spans(times: NDArray[np.float64], table: NDArray[np.void], step: float) -> NDArray[np.float64]:
    """Return the spans from each gap in the times beside a suspect packet to the next key frame."""
    order = np.sort(times)
    gaps = order[:-1][np.diff(order) > 1.5 * step]
    keys = np.flatnonzero(table["key"])
    spans = []
    for suspect in np.flatnonzero(table["suspect"][:-1]):
        near = times[max(0, suspect - 4) : suspect + 5]
        close = gaps[np.searchsorted(gaps, near.min()) : np.searchsorted(gaps, near.max())]
        if close.size:
            later = times[keys[np.searchsorted(keys, suspect) :]]
            spans.append((close[0], later[later > close[-1]].min(initial=np.inf)))
    return np.array(spans, np.float64).reshape(-1, 2)
