"""Do the labels fit the videos? `surgant inspect`, training and evaluation ask before any long work."""

import logging
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.label_rate import fitting_rate
from surgant.data.problems import Problems, some_of
from surgant.times import CAMERA_RATES, format_time, within_limit
from surgant.video import open_video
from surgant.video.folder import has_unknown_rate

logger = logging.getLogger(__name__)

SLACK_SECONDS = 5
_DRIFT = 0.001  # between 30 and 29.97 frames a second
_LEAST_LABELLED_SHARE = 0.1  # minutes or hours that were read as seconds fall below it
_LEAST_SHARE_OF_FRAMES = 0.55  # for a folder of frames, whose rate may be 2 a second or more


class VideoFacts(NamedTuple):
    """What opening a video tells."""

    duration: float
    frame_rate: float
    size: tuple[int, int]
    part_starts: Mapping[Path, float]


class Examination(NamedTuple):
    """The corpus with its labels trimmed to the videos, the videos that opened, and what was trimmed."""

    corpus: Corpus
    videos: dict[str, VideoFacts]
    notes: list[str]


def video_facts(parts: Sequence[Path]) -> VideoFacts:
    """Open a video and close it again."""
    with open_video(parts) as video:
        starts = dict(zip(video.parts, video.part_starts, strict=True))
        return VideoFacts(video.duration, video.frame_rate, video.size, starts)


def checked(corpus: Corpus) -> Corpus:
    """Return the corpus with its labels trimmed to the videos, or raise one error that lists all problems."""
    problems = Problems()
    examination = examine(corpus, problems)
    problems.raise_if_any()
    for note in examination.notes:
        logger.info(note)
    return examination.corpus


def examine(corpus: Corpus, problems: Problems, incomplete: Container[str] = ()) -> Examination:
    """Open every video and compare it with its labels, of which `incomplete` cases are known to lack some."""
    cases, videos, fitting = dict(corpus.cases), {}, {}
    for name, case in tqdm(corpus.cases.items(), "Checking videos", leave=False, disable=None, delay=1):
        for camera in case.other_cameras:
            with problems.collecting(name):
                video_facts([camera])
        with problems.collecting(name):
            within_limit(case.labelled_end, format_time(case.labelled_end))
            if case.parts:
                video = videos[name] = video_facts(case.parts)
                _refuse_long_labels(case, video)
                if name not in incomplete and _spans_the_operation(case, corpus.procedure):
                    _refuse_short_labels(case, video)
                cases[name] = _trimmed(case, video.duration)
                if case.tracks and name not in incomplete:
                    fitting[name] = (case.labelled_end, video.duration)
    with problems.collecting():
        refuse_shared_ratio(fitting)
    return Examination(replace(corpus, cases=cases), videos, _notes(fitting))


def _spans_the_operation(case: Case, procedure: Procedure) -> bool:
    """Phases and steps run to the end of a case; gestures and instruments need not."""
    return any(track in case.tracks for track in procedure.exclusive_tracks if track != "gesture")


def _refuse_long_labels(case: Case, video: VideoFacts) -> None:
    slack = max(SLACK_SECONDS, 1 / video.frame_rate) + _DRIFT * video.duration
    # PitVQA's folders of frames lack those that are out of view, at the end too.
    is_dropped = case.parts[0].is_dir() and case.labelled_end <= case.out_of_view.end + slack
    if case.labelled_end > video.duration + slack and not is_dropped:
        cause = "a part of the video is missing, or the labels count frames at a wrong rate (--label-fps)"
        if case.labelled_end > 30 * video.duration:
            cause = "the times are frames or milliseconds, or a spreadsheet turned mm:ss into hours"
        lengths = _lengths(case.labelled_end, case, video)
        raise InputError(f"{lengths}. Check whether {cause}.{_fitting(case, video)}")


def _refuse_short_labels(case: Case, video: VideoFacts) -> None:
    """A recorder is often left running, so an early end is an error only if it fits a wrong unit or rate."""
    end = case.labelled_end
    is_half = abs(end / video.duration - 0.5) < 0.01  # as when frames at 25 a second are counted at 50
    least_share = _LEAST_LABELLED_SHARE
    if has_unknown_rate(case.parts):
        if 0 < case.last_written_time < least_share * video.duration:
            end = case.last_written_time  # a last row without an end has been stretched to the folder's
        least_share = _LEAST_SHARE_OF_FRAMES
    if (end < least_share * video.duration or is_half) and video.duration - end > SLACK_SECONDS:
        raise InputError(
            f"{_lengths(end, case, video)}. Check the labels' unit and frame rate (--label-fps), and that "
            "the files are parts of this case. If all is right, label the rest or cut the video."
            f"{_fitting(case, video)}"
        )


def _fitting(case: Case, video: VideoFacts) -> str:
    """Name the rate that would make both as long."""
    end = case.last_written_time or case.labelled_end
    if has_unknown_rate(case.parts):
        rate = fitting_rate(video.duration * video.frame_rate, end)
        return f" The folder's rate is not known: give --frames-fps, for which about {rate} would fit."
    if case.label_fps:
        return f" --label-fps {fitting_rate(end * case.label_fps, video.duration)} would fit."
    return ""


def _lengths(end: float, case: Case, video: VideoFacts) -> str:
    parts = f" (in {len(case.parts)} parts)" if len(case.parts) > 1 else ""
    return (
        f"the labels end at {format_time(end)}, "
        f"but {case.parts[0]}{parts} ends at {format_time(video.duration)}"
    )


def refuse_shared_ratio(lengths: Mapping[str, tuple[float, float]]) -> None:
    """One unlabelled tail is usual. Tails that all fit the ratio of two frame rates are not chance."""
    durations = [duration for _, duration in lengths.values()]
    if len(durations) < 2:
        return
    for real, assumed in permutations(CAMERA_RATES, 2):
        tails = [duration * (1 - real / assumed) for duration in durations]
        if max(tails) - min(tails) > 2 and min(tails) > SLACK_SECONDS:
            errors = (abs(end * assumed / real - duration) for end, duration in lengths.values())
            if all(error <= 1 + _DRIFT * duration for error, duration in zip(errors, durations, strict=True)):
                raise InputError(
                    f"In every case ({some_of(lengths)}) the labels end after {real}/{assumed} of the "
                    f"video, as if frames at {real} a second were counted at {assumed}. "
                    "Correct the times, or --label-fps."
                )


def _trimmed(case: Case, duration: float) -> Case:
    if case.labelled_end <= duration:
        return case
    return replace(case, tracks={name: timeline.until(duration) for name, timeline in case.tracks.items()})


def _notes(lengths: Mapping[str, tuple[float, float]]) -> list[str]:
    notes = []
    for sign, outcome in (
        (1, "Labels outlast the video, and are trimmed to it"),
        (-1, "The video outlasts the labels, and its end stays unlabelled"),
    ):
        excess = {name: sign * (end - duration) for name, (end, duration) in lengths.items()}
        if names := sorted((name for name in excess if excess[name] >= 0.05), key=lambda name: -excess[name]):
            notes.append(f"{outcome}: {some_of(f'{name} by {excess[name]:.1f} s' for name in names)}.")
    return notes
