import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from surgant.data.timeline import UNLABELLED, Segment, Timeline


@given(arrays(bool, st.tuples(st.integers(1, 20), st.just(3))))
def test_presence_and_from_presence_are_inverses(present):
    starts = np.arange(len(present)) / 25
    timeline = Timeline.from_presence(starts, present, "abc", end=1.0)
    assert (timeline.presence(starts, "abc") == present).all()


@given(st.lists(st.sampled_from(["a", "b", None]), max_size=20))
def test_label_ids_give_back_the_samples(labels):
    timeline = Timeline.from_samples(range(len(labels)), labels, len(labels))
    expected = [UNLABELLED if label is None else "ab".index(label) for label in (None, *labels, None)]
    assert timeline.label_ids(np.arange(-1, len(labels) + 1), "ab").tolist() == expected


def test_runs_join_across_gaps_and_until_cuts():
    timeline = Timeline([Segment(0, 1, "a"), Segment(2, 3, "a"), Segment(3, 5, "b"), Segment(5, 6, "a")])
    assert list(timeline.runs().until(4)) == [Segment(0, 3, "a"), Segment(3, 4, "b")]
