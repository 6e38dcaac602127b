"""One recording so far: what a checkpoint has seen of it, and makes of it."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from modeling_surgant.case_state import case_states
from modeling_surgant.forecast import Forecast
from modeling_surgant.modeling_recogniser import ScoreStream
from modeling_surgant.workflow_tracker import Tracker
from processing_surgant.frames import clip_samples
from surgant import InputError
from surgant.data.timeline import Timeline
from surgant.features import video_features
from surgant.features.extraction import batch_size
from surgant.inference.asking import answer_questions, understand
from surgant.inference.query_answers import CaseSoFar
from surgant.inference.workflows import decode_timelines
from surgant.times import MAX_CASE_SECONDS, format_time, parse_time
from surgant.video import open_video

if TYPE_CHECKING:
    from surgant.inference.checkpoint import Checkpoint

# By track, (samples, labels): log-probabilities, or logits where labels overlap. NaN means "cannot tell".
Scores = dict[str, NDArray[np.floating]]
SAMPLES_AT_ONCE = 2048


class RunningCase:
    """Takes a video so far, or a frame at a time, and gives the state, the timeline so far and answers.

    Of each sample it keeps the time and the scores, and no picture.

    Example:

    ```python
    >>> case = RunningCase.of(checkpoint, "case.mp4", at="20:00")
    >>> case.forecast.surgery_left, case.timelines()["phase"], case.answers("What comes next?")
    >>> case.add_frame(frame, 1201)
    ```
    """

    def __init__(self, checkpoint: "Checkpoint", *, from_start: bool = True) -> None:
        """Pass `from_start=False` for a recording that begins at an unknown moment of the operation."""
        self.checkpoint, self.from_start = checkpoint, from_start
        self.duration = 0.0
        self.features: Any = None  # by sample, of the video that it was made `of`
        self.clip = torch.empty(0)  # the features of the last samples, which the language model reads
        self._stream = ScoreStream(checkpoint.recogniser) if checkpoint.recogniser.config.tracks else None
        self._times = array("d")
        self._scores: dict[str, array] = defaultdict(lambda: array("f"))
        self._has_added_frames = False
        self._tracker: Tracker | None = None
        self._forecast: tuple[int, Forecast | None] = 0, None  # after so many samples

    @classmethod
    def of(cls, checkpoint: "Checkpoint", video: Any, at: float | str | None = None) -> Self:
        """Take in a video up to `at` (default: its end), through the cache.

        Frames in memory are consecutive samples at the checkpoint's rate. `at` then says when the last was
        taken; without it they are a bare clip.
        """
        at = parse_time(at) if isinstance(at, str) else at
        if at is not None and not 0 <= at <= MAX_CASE_SECONDS:
            raise InputError(
                f"The time must be between 0:00 and {format_time(MAX_CASE_SECONDS)}, not {at} s."
            )
        video = list(video) if isinstance(video, Iterator) else video
        case = cls(checkpoint, from_start=at is not None or not _is_frames(video))
        (case._take_frames if _is_frames(video) else case._take_video)(video, at)
        return case

    def add_frame(self, frame: Any, time: float) -> None:
        """Take the next sample: a PIL image or uint8 RGB (H, W, 3), shown `time` seconds in."""
        self.samples_until(time)
        self._has_added_frames = True
        self._add([time], self.checkpoint.encoder(self.checkpoint.sampling.resize(frame)[None]))

    def samples_until(self, time: float) -> int:
        """Return how many samples have fallen due since the last one. A time before that is refused."""
        if not (last := self._times[-1] if self._times else 0) <= time <= MAX_CASE_SECONDS:
            raise InputError(
                f"The time must be between the last sample's {last:g} s and {MAX_CASE_SECONDS:g} s, "
                f"not {time:g}. Count seconds from the start, and start afresh for each recording."
            )
        return int(self.checkpoint.sampling.sample_at(time)) + 1 - self.next_sample

    @property
    def next_sample(self) -> int:
        """The number of the sample that falls due next."""
        return int(self.checkpoint.sampling.sample_at(self._times[-1])) + 1 if self._times else 0

    @property
    def times(self) -> NDArray[np.float64]:
        """The time of each sample."""
        return np.array(self._times)

    @property
    @torch.no_grad()
    def frame(self) -> Scores:
        """The scores of each picture alone, worked out from `features`."""
        if self._has_added_frames:
            raise InputError("Frames that were added one at a time are not kept. Read `online` instead.")
        if not self._stream or not self._times:
            return {}
        parts = (
            self.features[part].to(self.checkpoint.recogniser.device)
            for part in _parts(np.arange(len(self._times)))
        )
        return self._by_track(torch.cat([self._stream.alone(part) for part in parts]))

    @property
    def online(self) -> Scores:
        """Scores that never look ahead."""
        return self._by_track(self._kept("online"))

    @property
    def offline(self) -> Scores:
        """Scores from everything so far."""
        return self.offline_until(len(self._times))

    @torch.no_grad()
    def offline_until(self, count: int) -> Scores:
        """Return `offline` as it was after so many samples."""
        rows = self._kept("rows")[:count].to(self.checkpoint.recogniser.device)
        return self._by_track(self._stream.in_time(rows, causal=False)) if self._stream else {}

    @property
    def forecast(self) -> Forecast:
        """Where the operation stands at the last sample."""
        done, forecast = self._forecast
        if done < len(self._times):
            workflow = self.checkpoint.require_workflow()
            self._tracker = self._tracker or workflow.tracker(from_start=self.from_start)
            scores = self._by_track(self._kept("online", done))
            (forecast,) = self._tracker.replay(self._times[done:], scores, at=[-1])
            self._forecast = len(self._times), forecast
        if forecast is None:
            raise InputError("There are no frames yet. Give at least one.")
        return forecast

    def states(self, last: int | None = None) -> Tensor | None:
        """Return the state at each sample, or at so many last ones, if the language model reads it."""
        workflow = self.checkpoint.workflow
        if workflow is None or not getattr(self.checkpoint.model.config, "state_size", 0):
            return None
        at = np.arange(len(self._times))[-(last or 0) :]
        forecasts = workflow.forecasts(self.times, self.online, at=at, from_start=self.from_start)
        return case_states(forecasts, workflow)

    def timelines(self) -> dict[str, Timeline]:
        """Return each track's timeline, judged from everything so far."""
        workflow = self.checkpoint.require_workflow()
        return decode_timelines(
            workflow, self.times, self.offline, self.duration, from_start=self.from_start, is_over=False
        )

    def so_far(self) -> CaseSoFar:
        """Return the last moment, which answers questions about the past and about one label."""
        scores = partial(self.offline_until, len(self._times))
        return CaseSoFar(
            self.checkpoint.require_workflow(), self.forecast, self.times, scores, self.from_start
        )

    def answers(self, questions: str | Sequence[str] | None = None) -> list[dict[str, Any]]:
        """Answer questions about the last sample; with none, all that the model knows."""
        return answer_questions(self, understand(self.checkpoint, questions))

    @property
    def _clip_length(self) -> int:
        return getattr(self.checkpoint.model.config, "num_frames", 1)

    @torch.no_grad()
    def _add(self, times: Sequence[float] | NDArray, features: Tensor) -> None:
        self._times.extend(times)
        self.duration = times[-1] + 1 / self.checkpoint.sampling.fps
        self.clip = torch.cat([self.clip.to(features), features])[-self._clip_length :]
        if self._stream:
            rows = self._stream.rows(features.to(self.checkpoint.recogniser.device))
            for name, scores in {"rows": rows, "online": self._stream.in_time(rows, causal=True)}.items():
                self._scores[name].frombytes(scores.cpu().numpy().tobytes())

    def _kept(self, name: str, first: int = 0) -> Tensor:
        width = len(self._scores[name]) // max(1, len(self._times))
        kept = torch.from_numpy(np.array(self._scores[name][first * width :], np.float32))
        return kept.reshape(len(self._times) - first, width)

    def _by_track(self, scores: Tensor) -> Scores:
        parts = self.checkpoint.recogniser.by_track(scores.cpu()) if scores.numel() else {}
        return {track: rows.numpy() for track, rows in parts.items()}

    def _take_video(self, source: Any, at: float | None) -> None:
        video, sampling = open_video(source), self.checkpoint.sampling
        samples = np.arange(len(sampling.sample_times(video.duration)))
        if at is not None:
            if at > video.duration and not math.isclose(at, video.duration):
                raise InputError(
                    f"{video.name} ends at {format_time(video.duration)} ({video.duration:g} s), before "
                    f"{format_time(at)}. Ask about an earlier time."
                )
            samples = samples[: sampling.sample_at(at) + 1]
            if self._stream is None:  # a language model alone reads only the last clip
                samples = np.unique(clip_samples(samples[-1], self._clip_length))
        self.features = video_features(video, self.checkpoint.encoder, samples)
        for part in _parts(samples):
            self._add(part / sampling.fps, self.features[part])
        self.duration = video.duration if at is None else min(self.duration, video.duration)

    def _take_frames(self, frames: Sequence[Any], at: float | None) -> None:
        frames = [frames] if isinstance(frames, Image.Image) or getattr(frames, "ndim", 4) == 3 else frames
        encoder, sampling, count = self.checkpoint.encoder, self.checkpoint.sampling, len(frames)
        if not count:
            raise InputError("There are no frames. Give at least one.")
        first = 0 if at is None else sampling.sample_at(at) + 1 - count
        if first < 0:
            raise InputError(
                f"{count} frames at the checkpoint's {sampling.fps:g} a second do not fit before "
                f"{format_time(at or 0)}. Sample the video at that rate, or give its path."
            )
        size = batch_size(encoder)
        batches = (frames[start : start + size] for start in range(0, count, size))
        self.features = torch.cat([encoder(np.stack(list(map(sampling.resize, batch)))) for batch in batches])
        self._add((first + np.arange(count)) / sampling.fps, self.features)


def _parts(samples: NDArray) -> list[NDArray]:
    return np.split(samples, range(SAMPLES_AT_ONCE, len(samples), SAMPLES_AT_ONCE))


def _is_frames(video: Any) -> bool:
    if isinstance(video, list | tuple):
        return not any(isinstance(part, str | Path) for part in video)
    return isinstance(video, np.ndarray | torch.Tensor | Image.Image)
