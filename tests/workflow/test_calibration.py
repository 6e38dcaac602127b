import numpy as np
import pytest

from modeling_surgant.workflow_calibration import Example
from tests.workflow.operations import PHASES, hard, ids_at, phase_case, recognise

NAMES = PHASES["phase"]


def examples(rng, recogniser, count, fps=0.5):
    for case in (phase_case(rng) for _ in range(count)):
        times = np.arange(case["phase"][-1][1] * fps) / fps
        yield Example(times, {"phase": recogniser(rng, case["phase"], times)}, case)


def accuracy(workflow, cases):
    right = []
    for times, scores, truth in cases:
        said = [NAMES.index(f.current["phase"].value) for f in workflow.forecasts(times, scores)]
        right.append(np.mean(said == ids_at(truth["phase"], NAMES, times)))
    return np.mean(right)


def perfect(rng, track, times):
    return hard(ids_at(track, NAMES, times), NAMES)


def noisy(rng, track, times):
    return recognise(rng, track, NAMES, times, wrong=0.4, run=12)


def biased(rng, track, times):
    """Mostly calls cutting "open"."""
    ids = ids_at(track, NAMES, times)
    return hard(np.where((ids == 2) & (rng.random(len(ids)) < 0.8), 0, ids), NAMES)


def timid(rng, track, times):
    return perfect(rng, track, times) / 100 + rng.normal(0, 0.05, (len(times), 5))


@pytest.mark.parametrize(
    ("recogniser", "gain"), [(perfect, 0.01), (biased, 0.05), (timid, 0.15), (noisy, -0.02)]
)
def test_one_case_helps_or_does_little_harm(phases, rng, recogniser, gain):
    tuned, cases = phases.calibrated(examples(rng, recogniser, 1)), list(examples(rng, recogniser, 6))
    assert accuracy(tuned, cases) > accuracy(phases, cases) + gain


def test_a_calibration_carries_over_to_another_sampling_rate(phases):
    slow, fast = (phases.calibrated(examples(np.random.default_rng(0), noisy, 3, fps)) for fps in (0.25, 4))
    assert slow.reliability["phase"].memory == fast.reliability["phase"].memory
    assert slow.reliability["phase"].confusion == pytest.approx(fast.reliability["phase"].confusion, abs=0.03)


def test_examples_without_labels_or_evidence_change_nothing(phases, rng):
    times, scores, truth = next(examples(rng, noisy, 1))
    blind = {"phase": np.full_like(scores["phase"], np.nan)}
    useless = [Example(times, scores, {}), Example(times, {}, truth), Example(times, blind, truth)]
    assert phases.calibrated(useless).to_dict() == phases.to_dict()


def test_a_single_labelled_sample_is_tolerated(phases):
    tuned = phases.calibrated([Example([0], {"phase": hard([1], NAMES)}, {"phase": [(0, 1, "open")]})])
    assert tuned.reliability["phase"].confusion == pytest.approx(
        phases.reliability["phase"].confusion, abs=0.02
    )
