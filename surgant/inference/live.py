"""Follows an operation as its frames arrive, at a cost per frame that does not grow."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from modeling_surgant.forecast import Forecast
from processing_surgant.forecast_answers import forecast_answer
from processing_surgant.questions import questions_for
from surgant.inference.checkpoint import Checkpoint, load_checkpoint
from surgant.inference.running_case import RunningCase

ENDS_WITHIN = (5, 10, 15, 30, 60)  # minutes


class Watcher:
    """Takes one recording's frames one at a time, and answers the procedure's questions at each sample.

    Example:

    ```python
    >>> watcher = Watcher("runs/cholec80")
    >>> for seconds, frame in camera:
    ...     if state := watcher.update(frame, seconds):
    ...         print(state["answers"]["surgery_left"]["text"])
    >>> watcher.case.timelines()["phase"]  # so far
    ```
    """

    def __init__(
        self,
        model: str | Path | Checkpoint,
        *,
        from_start: bool = True,
        metadata: Mapping[str, object] | None = None,
    ) -> None:
        """Load a checkpoint. Pass `from_start=False` if the operation is already under way.

        `metadata` is what is known of the case, such as `{"surgeon": "A"}`.
        """
        checkpoint = load_checkpoint(model).given(metadata)
        self.sampling = checkpoint.sampling
        checkpoint.require_workflow()
        self.case = RunningCase(checkpoint, from_start=from_start)
        self._questions = questions_for(checkpoint.procedure)

    def update(self, frame: Any, time: float | None = None) -> dict[str, Any] | None:
        """Take a PIL image or a uint8 RGB array (H, W, 3), shown `time` seconds into the recording.

        Returns JSON values, or None at no cost if the next sample is not due yet. Without a time, the frame
        is the next sample.
        """
        time = self.case.next_sample / self.sampling.fps if time is None else float(time)
        if not (due := self.case.samples_until(time)):
            return None
        self.case.add_frame(frame, time)
        forecast = self.case.forecast
        answers = {
            task: forecast_answer(asked, forecast).to_dict() for task, asked in self._questions.items()
        }
        return {
            "time": time,
            "dropped": due - 1,
            "cannot_tell": not forecast.has_evidence,
            "answers": answers,
            "ends_within": {
                str(minutes): round(forecast.ends_within(60 * minutes), 3) for minutes in ENDS_WITHIN
            },
            "until": {track: _until(forecast, track) for track in forecast.until},
        }


def _until(forecast: Forecast, track: str) -> dict[str, dict[str, Any]]:
    rows = (forecast.until_table(track) / (1, 1, 60, 60, 60)).round(3).tolist()
    return {
        label: {"present": present, "chance": chance}
        | ({"minutes": None, "range": None} if math.isnan(minutes) else {"minutes": minutes, "range": ends})
        for label, (present, chance, minutes, *ends) in zip(forecast.until[track], rows, strict=True)
    }
