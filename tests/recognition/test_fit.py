from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from modeling_surgant.workflow import Workflow
from surgant.data.timeline import Segment, Timeline
from surgant.training.recogniser.calibration import platt_scaling
from surgant.training.recogniser.readout import EncodedCase, ReadoutFit
from tests.recognition.cases import BLANK, PHASES, SURGERY, TOOLS, accuracy, fit, make_case, training_cases


@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("mode", ["frame", "online"])
def test_a_held_out_case_is_recognised_in_every_track(count, mode):
    model, (case, features) = fit([make_case(number) for number in range(count)]), make_case(99)
    scores = model(video_features=features, mode=mode)
    assert accuracy(scores["phase"], case) > 0.95
    tools = case.tracks["instrument"].presence(np.arange(len(features)), TOOLS)
    assert ((scores["instrument"] > 0).numpy() == tools).all(1).mean() > 0.9
    assert scores["phase"].isfinite().all()
    assert Workflow.from_dict(model.config.workflow).reliability["phase"].cases == (count if count > 1 else 0)


def test_the_running_mean_helps_on_cases_that_look_different():
    training, tests = ([make_case(n, look=0.6) for n in numbers] for numbers in (range(4), range(10, 30)))

    def held_out_accuracy(model):
        return np.mean(
            [accuracy(model(video_features=rows)["phase"].nan_to_num(), case) for case, rows in tests]
        )

    assert held_out_accuracy(fit(training)) > held_out_accuracy(fit(training, running_mean=(1, 1e9))) + 0.05


def test_a_bare_clip_from_late_in_a_case_is_recognised():
    scores = fit([make_case(number) for number in range(4)])(video_features=make_case(99)[1][-3:])
    assert scores["phase"].argmax(1).tolist() == [PHASES.index("close")] * 3


def test_a_rare_instrument_is_found():
    def with_rare(number):
        case, features = make_case(number, seconds=100)
        features[20:24, 6] += 1
        tools = Timeline([*case.tracks["instrument"], Segment(20, 24, "unused")])
        return replace(case, tracks=case.tracks | {"instrument": tools}), features

    found = fit(list(map(with_rare, range(4))))(video_features=with_rare(99)[1])["instrument"][:, 2] > 0
    assert found[20:24].sum() >= 3 and found.sum() <= 5


def test_an_instrument_in_view_favours_the_phase_that_uses_it():
    readout = fit([make_case(number) for number in range(4)]).readout
    undecided = torch.tensor([[0, 0, 0, -9, -9, -9, -9], [0, 0, 0, -9, 9, -9, -9.0]])
    without, with_knife = readout.with_instruments(undecided)[:, :4].softmax(1)[:, PHASES.index("cut")]
    assert with_knife > without + 0.2


def test_held_out_scores_do_not_depend_on_the_cases_own_labels():
    made = [make_case(number) for number in range(3)]
    config = fit(made).config
    pairs = zip(training_cases(made).filmed, made, strict=True)
    cases = [EncodedCase(case, rows, np.arange(len(rows))) for case, (_, rows) in pairs]

    def held_out():
        readouts = ReadoutFit(config, cases)
        return [readouts.logits(case, held_out=True) for case in cases]

    before = held_out()
    cases[0].case.targets[:] = cases[0].case.targets.flip(0)
    after = held_out()
    assert torch.equal(before[0], after[0])
    assert not torch.allclose(before[1], after[1], atol=0.1)


def test_platt_scaling_undoes_overconfidence():
    cases, generator = training_cases([make_case(n, seconds=160) for n in range(8)]), torch.manual_seed(0)
    honest = {case: 2 * torch.randn(case.targets.shape, generator=generator) for case in cases.filmed}
    for case, logits in honest.items():
        case.targets[:] = logits.sigmoid().bernoulli(generator=generator)
    scale, shift = platt_scaling({case: 4 * logits + 2 for case, logits in honest.items()}, cases)
    assert scale.tolist() == pytest.approx([1] * 4 + [0.25] * 3, abs=0.02)
    assert shift.tolist() == pytest.approx([0] * 4 + [-0.5] * 3, abs=0.15)


def test_cases_without_video_teach_the_workflow_and_not_the_read_out_of_pictures():
    filmed = [make_case(0), make_case(1)]
    model = fit([*filmed, (make_case(2)[0], None)])
    assert Workflow.from_dict(model.config.workflow).usual_surgery.cases == 3
    assert_close(model.readout.frame_weight, fit(filmed).readout.frame_weight)


def test_gaps_missing_tracks_and_blank_video_teach_nothing_wrong():
    (first, frames), (second, others), (third, dark) = (make_case(number) for number in range(3))
    made = [
        (replace(first, tracks={"phase": first.tracks["phase"].until(20)}), frames),
        (replace(second, tracks={"phase": second.tracks["phase"]}), others),
        (replace(third, tracks={"phase": third.tracks["phase"]}), BLANK.repeat(len(dark), 1)),
        (replace(first, name="empty", tracks={"phase": Timeline()}), frames),
    ]
    case, features = make_case(99)
    scores = fit(made)(video_features=torch.cat([features, BLANK[None]]))
    assert list(scores) == ["phase"]
    assert accuracy(scores["phase"][:-1], case) > 0.95
    assert scores["phase"][-1].isnan().all()


def test_a_track_that_one_case_teaches_is_not_calibrated_on_that_case():
    (second, frames), others = make_case(1), [make_case(0)]
    others.append((replace(second, tracks={"instrument": second.tracks["instrument"]}), frames))
    assert Workflow.from_dict(fit(others).config.workflow).reliability["phase"].cases == 0


@pytest.mark.parametrize("frame", [SURGERY, BLANK])
def test_a_video_that_never_changes_gives_finite_scores(frame):
    case, features = make_case(0)
    still = frame.repeat(len(features), 1)
    assert all(rows.isfinite().all() for rows in fit([(case, still)])(video_features=still).values())


def test_there_is_nothing_to_learn_without_labelled_video():
    case, features = make_case(0)
    unlabelled = (replace(case, name="unlabelled", tracks={}), features)
    assert training_cases([unlabelled]) is None
    assert training_cases([(case, None), unlabelled]) is None
