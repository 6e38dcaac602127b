import numpy as np
import pytest

from surgant import InputError
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.running_case import RunningCase
from surgant.video import open_video


def test_a_frame_at_a_time_equals_the_video_so_far(trained_run, operations):
    checkpoint, video = load_checkpoint(trained_run), operations / "synthetic_05.mp4"
    whole, live = RunningCase.of(checkpoint, video, at=100), RunningCase.of(checkpoint, video, at=40)
    assert live.forecast.time == 40
    for time in range(44, 101, 4):
        live.add_frame(open_video(video).frames_at([time])[0], time)
    for mode in ("frame", "online", "offline"):
        np.testing.assert_allclose(getattr(live, mode)["phase"], getattr(whole, mode)["phase"], atol=0.02)
    questions = ["What is the next phase?", "which phase follows this one", "Is it raining?"]
    assert [one["answer"] for one in live.answers(questions)] == [
        one["answer"] for one in whole.answers(questions)
    ]
    assert [segment[:3] for segment in live.timelines()["phase"]] == [
        s[:3] for s in whole.timelines()["phase"]
    ]
    assert live.timelines()["phase"].end == 104
    for time in (99, float("nan")):
        with pytest.raises(InputError, match="last sample's 100 s"):
            live.add_frame(open_video(video).frames_at([0])[0], time)


def test_a_case_without_frames_has_no_forecast(trained_run):
    with pytest.raises(InputError, match="no frames"):
        RunningCase(load_checkpoint(trained_run)).answers()
