from dataclasses import replace

import numpy as np
import pytest
import torch
from surgant.training.recognition_readout import Recording, fit_readout
from torch.testing import assert_close

from surgant.data.case import Split
from surgant.data.timeline import Timeline
from surgant.training import recognition
from tests.recognition.cases import BLANK, PHASES, SURGERY, TOOLS, accuracy, fit, make_case


@pytest.mark.parametrize("count", [1, 2, 7])
def test_a_held_out_case_is_recognised_in_every_track(count):
    head, _, workflow = fit([make_case(number) for number in range(count)])
    case, features = make_case(99)
    scores = head(features)
    assert accuracy(scores["phase"], case) > 0.95
    tools = case.tracks["instrument"].presence(np.arange(len(features)), TOOLS)
    assert ((scores["instrument"] > 0).numpy() == tools).all(1).mean() > 0.9
    assert scores["phase"].isfinite().all()
    assert workflow.reliability["phase"].cases == (count if count > 1 else 0)


def test_following_the_look_helps_on_cases_that_look_different(monkeypatch):
    training, tests = ([make_case(n, look=0.6) for n in numbers] for numbers in (range(4), range(10, 30)))

    def held_out_accuracy():
        head = fit(training)[0]
        return np.mean([accuracy(head(features)["phase"].nan_to_num(), case) for case, features in tests])

    with_look = held_out_accuracy()
    monkeypatch.setattr(recognition, "LOOK", (1, 1e9))
    assert with_look > held_out_accuracy() + 0.05


def test_a_bare_clip_from_late_in_a_case_is_recognised():
    head = fit([make_case(number) for number in range(4)])[0]
    assert head(make_case(99)[1][-3:])["phase"].argmax(1).tolist() == [PHASES.index("close")] * 3


def test_validation_cases_are_learnt_from_and_test_cases_are_not():
    made = [make_case(number, look=0.3) for number in range(4)]
    head, settings, workflow = fit(made, Split(train=("0", "1"), validation=("2",), test=("3",)))
    same_head, same_settings, same_workflow = fit(made[:3])
    assert_close(head.state_dict(), same_head.state_dict(), atol=0, rtol=0)
    assert (settings, workflow.to_dict()) == (same_settings, same_workflow.to_dict())


def test_held_out_scores_do_not_depend_on_the_cases_own_labels():
    made = [make_case(number) for number in range(3)]
    recordings = [Recording(frames, np.arange(len(frames)), SURGERY, [75, 3]) for _, frames in made]
    truths = [case.tracks["phase"].presence(np.arange(len(frames)), PHASES) for case, frames in made]
    _, before = fit_readout(recordings, truths, exclusive=True)
    _, after = fit_readout(recordings, [np.roll(truths[0], 1, axis=1), *truths[1:]], exclusive=True)
    assert torch.equal(before[0], after[0])
    assert not torch.allclose(before[1], after[1], atol=0.1)


def test_the_head_gives_the_scores_that_were_fitted():
    case, frames = make_case(0, look=0.3)
    head, settings, _ = fit([(case, frames)])
    recording = Recording(frames, np.arange(len(frames)), head.centre, settings["look"])
    truth = case.tracks["instrument"].presence(recording.samples, TOOLS)
    _, (own,) = fit_readout([recording], [truth], exclusive=False)
    assert_close(head(frames)["instrument"], own, atol=1e-3, rtol=0)


def test_cases_without_video_teach_the_workflow_alone():
    filmed = [make_case(0), make_case(1)]
    head, _, workflow = fit([*filmed, (make_case(2)[0], None)])
    assert workflow.usual_surgery.cases == 3
    assert_close(head.state_dict(), fit(filmed)[0].state_dict())


def test_gaps_missing_tracks_and_blank_video_teach_nothing_wrong():
    (first, frames), (second, others), (third, dark) = (make_case(number) for number in range(3))
    made = [
        (replace(first, tracks={"phase": first.tracks["phase"].until(20)}), frames),
        (replace(second, tracks={"phase": second.tracks["phase"]}), others),
        (third, BLANK.repeat(len(dark), 1)),
        (replace(first, name="empty", tracks={"phase": Timeline()}), frames),
    ]
    case, features = make_case(99)
    scores = fit(made)[0](torch.cat([features, BLANK[None]]))
    assert list(scores) == ["phase"]
    assert accuracy(scores["phase"][:-1], case) > 0.95
    assert scores["phase"][-1].isnan().all()


@pytest.mark.parametrize("frame", [SURGERY, BLANK])
def test_a_video_that_never_changes_gives_finite_scores(frame):
    case, features = make_case(0)
    still = frame.repeat(len(features), 1)
    assert all(rows.isfinite().all() for rows in fit([(case, still)])[0](still).values())


def test_there_is_no_head_without_labelled_video():
    case, features = make_case(0)
    unlabelled = (replace(case, name="unlabelled", tracks={}), features)
    assert fit([unlabelled]) is None
    assert fit([(case, None), unlabelled]) is None
