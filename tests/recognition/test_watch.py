import copy
import json
import logging

import numpy as np
import pytest

from surgant import InputError
from surgant.cli.main import main
from surgant.inference.live import Watcher
from surgant.inference.pipeline import AnticipationPipeline
from surgant.video import live, open_video
from tests.make_videos import ffmpeg
from tests.video.servers import serving

BLACK = np.zeros((90, 160, 3), np.uint8)


@pytest.fixture(scope="module")
def video(operations):
    return operations / "synthetic_05.mp4"


@pytest.fixture(scope="module")
def frames(video, recogniser):
    with open_video(video) as opened:
        return opened.frames_at(recogniser.sampling.sample_times(opened.duration))


@pytest.fixture
def watch(recogniser, capsys):
    def run(source, *flags, status=0):
        assert main(["watch", str(recogniser.folder), str(source), *flags]) == status
        printed = capsys.readouterr()
        return [json.loads(line) for line in printed.out.splitlines()], printed.err

    return run


def assert_same_answers(watched, asked):
    """`ask` encodes frames in batches, which can change the last bit of a feature."""
    assert list(watched) == [answer["task"] for answer in asked]
    for answer in asked:
        for field in ("value", "range", "probability"):
            expected = answer.get(field)
            is_number = field != "value" or isinstance(expected, float)
            assert watched[answer["task"]].get(field) == (
                pytest.approx(expected, abs=0.005) if is_number else expected
            )


def test_watch_and_ask_agree_at_every_sample(watch, recogniser, video, frames):
    lines, _ = watch(video)
    assert [line["time"] for line in lines] == [4.0 * sample for sample in range(len(frames))]
    assert not any(line["dropped"] or line["cannot_tell"] for line in lines)
    assert len({line["answers"]["phase"]["value"] for line in lines}) > 2
    ask = AnticipationPipeline.load(recogniser)
    for line in lines:
        assert_same_answers(line["answers"], ask(video, at=line["time"]))


def test_an_operation_under_way_is_answered_as_a_bare_clip_is(watch, recogniser, video, frames):
    lines, _ = watch(video, "--under-way")
    assert_same_answers(lines[2]["answers"], AnticipationPipeline.load(recogniser)(frames[:3]))
    assert lines[0] != Watcher(recogniser).update(frames[0])


def test_the_object_gives_the_commands_lines(watch, recogniser, video, frames):
    watcher = Watcher(recogniser)
    assert [watcher.update(frame) for frame in frames] == watch(video)[0]


def test_frames_between_samples_are_skipped_and_missed_samples_are_counted(recogniser, frames):
    watcher = Watcher(recogniser)
    states = [watcher.update(frames[0], time) for time in (0.02, 1, 3.9, 4.1, 7, 17)]
    assert [state and state["dropped"] for state in states] == [0, None, None, 0, None, 2]


def test_watch_says_when_it_drops_samples(watch, video, frames, monkeypatch, caplog):
    samples = [
        live.Sample(0.0, frames[0], 0),
        live.Sample(12.0, frames[3], 2),
        live.Sample(20.0, frames[5], 1),
    ]
    monkeypatch.setattr(live, "live_frames", lambda *_, **__: (sample for sample in samples))
    with caplog.at_level(logging.WARNING):
        lines, notes = watch(video)
    assert [line["dropped"] for line in lines] == [0, 2, 1]
    assert notes.count("Dropping samples at 0:12") == 1
    assert "dropped in all: 3" in notes


def test_an_interrupt_closes_the_source_and_leaves_whole_lines(watch, video, frames, monkeypatch):
    closed = []

    def source(*_, **__):
        try:
            yield live.Sample(0.0, frames[0], 0)
            raise KeyboardInterrupt
        finally:
            closed.append(True)

    monkeypatch.setattr(live, "live_frames", source)
    lines, notes = watch(video, status=130)
    assert (len(lines), closed) == (1, [True])
    assert "Traceback" not in notes


def test_black_frames_give_no_answer_about_the_present_and_widen_the_range(recogniser, frames):
    watcher = Watcher(recogniser)
    *_, before = map(watcher.update, frames[:12])
    *_, after = (watcher.update(BLACK) for _ in range(8))
    assert (before["cannot_tell"], after["cannot_tell"], after["time"]) == (False, True, 76)
    assert after["answers"]["phase"]["value"] is after["answers"]["instrument"]["value"] is None
    (low, high), (later_low, later_high) = (
        state["answers"]["surgery_left"]["range"] for state in (before, after)
    )
    assert later_high / later_low > high / low


@pytest.mark.parametrize("time", [7, -1, float("nan"), 1e9])
def test_a_wrong_time_or_frame_is_refused_and_changes_nothing(recogniser, frames, time):
    watcher, undisturbed = Watcher(recogniser), Watcher(recogniser)
    assert watcher.update(frames[2], 8) == undisturbed.update(frames[2], 8)
    with pytest.raises(InputError, match="last sample's 8 s"):
        watcher.update(frames[3], time)
    with pytest.raises(InputError, match="uint8 RGB"):
        watcher.update(frames[3] / 255)
    assert watcher.update(frames[3]) == undisturbed.update(frames[3])


def test_the_watcher_follows_frames_that_its_case_was_given(recogniser, frames):
    watcher = Watcher(recogniser)
    watcher.case.add_frame(frames[0], 8)
    assert watcher.update(frames[0], 9) is None
    assert watcher.update(frames[1])["time"] == 12


def test_a_stream_that_drops_keeps_its_history_and_fails_once_it_stays_away(watch, video, tmp_path):
    halves = "-r 1 -c:v libx264 -preset ultrafast -g 20 -f segment -segment_time 20"
    ffmpeg("-t 40 -i", video, halves, tmp_path / "%d.ts")
    sessions = [(tmp_path / f"{number}.ts").read_bytes() for number in (0, 1)]
    (tmp_path / "whole.ts").write_bytes(b"".join(sessions))
    with serving(*sessions) as address:
        lines, notes = watch(f"tcp://{address}", "--patience", "0.5", status=2)
    assert len(lines) == 10
    assert lines == watch(tmp_path / "whole.ts", "--patience", "0.01")[0]
    assert "is back at 0:20" in notes
    assert "broke off at 0:40, and was not back within 0.5 s" in notes


def test_a_missing_source_gives_one_message(watch, tmp_path):
    lines, notes = watch(tmp_path / "absent.mp4", status=2)
    assert not lines
    assert "absent.mp4" in notes


def test_a_checkpoint_without_a_workflow_model_is_refused(recogniser):
    checkpoint = copy.copy(recogniser)
    checkpoint.workflow = None
    with pytest.raises(InputError, match="no workflow model"):
        Watcher(checkpoint)
