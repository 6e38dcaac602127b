from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgant.data.timeline import UNLABELLED, Segment, Timeline
from surgant.metrics.timelines import relaxed_labels

NAMES = "abcd"


@pytest.mark.parametrize("fps", [0.1, 0.3, 1, 3, 25])
@pytest.mark.parametrize(
    ("label", "wrong"), [(0, (0, 50)), (1, (50, 0)), (2, (60, 60)), (UNLABELLED, (60, 60))]
)
def test_ten_seconds_on_each_side_of_a_boundary_are_forgiven_at_any_rate(fps, label, wrong):
    truth, times = Timeline([Segment(0, 60, "a"), Segment(60, 120, "b")]), np.arange(round(120 * fps)) / fps
    errors = relaxed_labels(truth, NAMES, times, np.full(len(times), label)) != truth.label_ids(times, NAMES)
    assert errors.reshape(2, -1).sum(1) / fps == pytest.approx(wrong)


@given(
    st.lists(st.tuples(st.sampled_from([*NAMES, None]), st.integers(1, 50)), min_size=1, max_size=8),
    st.sampled_from([Fraction(1, 10), Fraction(3, 10), Fraction(1), Fraction(3), Fraction(2997, 1000)]),
    st.integers(0, 1000),
)
def test_the_rule_agrees_with_exact_arithmetic(lengths, fps, seed):
    bounds = [0, *accumulate(Fraction(halves, 2) for _, halves in lengths)]
    segments = [
        Segment(a, b, label) for a, b, (label, _) in zip(bounds, bounds[1:], lengths, strict=False) if label
    ]
    truth = Timeline(Segment(float(start), float(end), label) for start, end, label, _ in segments)
    times = [sample / fps for sample in range(int(bounds[-1] * fps) + 1)]
    predicted = np.random.default_rng(seed).integers(-1, len(NAMES), len(times))

    def expected(time, guess):
        own = next((each for each in segments if each.start <= time < each.end), None)
        if own is None or guess == UNLABELLED:
            return guess
        others = [each for each in segments if each.label != own.label]
        near = [each for each in [each for each in others if each.end <= time][-1:] if time - each.end < 10]
        near += [
            each for each in [each for each in others if each.start > time][:1] if each.start - time <= 10
        ]
        return NAMES.index(own.label) if NAMES[guess] in [each.label for each in near] else guess

    found = relaxed_labels(truth, NAMES, np.arange(len(times)) / float(fps), predicted)
    assert found.tolist() == list(map(expected, times, predicted))
