from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgant.data.timeline import Segment, Timeline
from surgant.report.narrative import tell
from surgant.report.phrases import spoken, spoken_range
from tests.report.examples import PHASES, analysis_of, procedure_of, timeline_of, usual

USUAL = {
    "usual": {"phase": {"access": usual(300), "repair": usual(1200), "closure": usual(300)}},
    "usual_length": usual(1800),
}


def texts(sentences):
    return [sentence.text for sentence in sentences]


def marks(sentences):
    return {mark for sentence in sentences for mark in sentence.marks}


def test_an_ordinary_case_is_told_in_order_with_nothing_remarked():
    summary, course = tell(analysis_of(("access", 290), ("repair", 1250), ("closure", 300), **USUAL))
    assert texts(summary) == [
        "The recording runs for 31 min, within the usual 24 to 38 min in 10 cases.",
        "All 3 phases were seen; the longest was repair (21 min).",
    ]
    assert [(each.start, each.end, each.text, each.details) for each in course] == [
        (0, 290, "The recording opens with access, for 4 min 50 s.", ("Doing access.",)),
        (290, 1540, "Next came repair, for 21 min.", ("Doing repair.",)),
        (1540, 1840, "The recording ends with closure, for 5 min.", ("Doing closure.",)),
    ]


def test_long_short_and_skipped_phases_are_remarked():
    summary, course = tell(analysis_of(("repair", 2400), ("closure", 60), **USUAL))
    assert texts(summary)[2:] == [
        "Repair was much longer than usual (40 min, against 16 to 25 min in 10 cases).",
        "Closure was much shorter than usual (1 min, against 4 to 6 min in 10 cases).",
        "Access was not seen, though most training cases have it: either skipped, or missed by the model.",
    ]
    assert (summary[3].start, summary[3].end) == (2400, 2460)
    assert [each.marks for each in course] == [("long",), ("short",)]


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (1000, ", under the usual"),
        (1430, "; the usual is"),
        (2800, "; the usual is"),
        (3000, ", over the usual"),
    ],
)
def test_a_length_is_called_unusual_only_well_outside_the_range(seconds, words):
    summary, _ = tell(analysis_of(("repair", seconds), **USUAL))
    assert summary[0].text.endswith(f"min{words} 24 to 38 min in 10 cases.")


@pytest.mark.parametrize(("cases", "marks"), [(5, ()), (40, ("long",))])
def test_few_cases_cannot_show_that_a_phase_is_long(cases, marks):
    _, course = tell(analysis_of(("repair", 2400), usual={"phase": {"repair": usual(1200, cases)}}))
    assert course[0].marks == marks


def test_a_return_is_told_and_its_time_counts_towards_the_total():
    summary, course = tell(
        analysis_of(("access", 300), ("repair", 1200), ("access", 400), ("closure", 300), **USUAL)
    )
    assert "Work returned to access (once)." in texts(summary)
    assert (
        course[2].text == "Work returned to access for 6 min 40 s; "
        "at 12 min in all, it was much longer than the usual 4 to 6 min in 10 cases."
    )
    assert course[2].details == ()


@pytest.mark.parametrize(
    "runs",
    [
        [("repair", 40)],  # an excerpt
        [(None, 600), ("repair", 700), ("closure", 300)],  # the rest may lie in the gap
        [("repair", 2400, 0.4), ("closure", 60, 0.5)],
    ],
)
def test_nothing_is_called_unusual_on_weak_grounds(runs):
    summary, course = tell(analysis_of(*runs, **USUAL))
    assert not marks(summary + course) & {"long", "short", "not seen"}


@pytest.mark.parametrize("access", [usual(300, cases=2), usual(300, share=0.5)])
def test_a_rare_phase_is_not_missed(access):
    summary, _ = tell(analysis_of(("repair", 1200), ("closure", 300), usual={"phase": {"access": access}}))
    assert not marks(summary)


def test_doubt_is_called_doubt_and_is_no_return():
    summary, course = tell(analysis_of(("access", 300), ("repair", 400, 0.41), ("access", 200), (None, 90)))
    assert texts(course)[1:] == [
        "For 6 min 40 s the phase is uncertain; the likeliest is repair (41%).",
        "Work on access carried on for 3 min 20 s.",
        "For 1 min 30 s the model cannot tell the phase.",
    ]
    assert course[1].details == ()
    assert marks(summary) == {"uncertain", "cannot tell"}


def test_guesses_are_not_counted_as_seen():
    summary, course = tell(
        analysis_of(("access", 30, 0.4), ("repair", 9, 0.5), ("access", 21, 0.4), ("closure", 60))
    )
    assert summary[1].text == "The only phase seen with confidence was closure."
    assert course[0].text == "For 1 min the phase is uncertain; the model suggests access and repair."


def test_a_brief_gap_does_not_break_a_sentence():
    _, course = tell(
        analysis_of(("access", 100), (None, 3), ("access", 100), (None, 2), ("access", 95), ("repair", 60))
    )
    assert (
        course[0].text == "The recording opens with access, for 5 min; for 5 s of this the model cannot tell."
    )
    assert len(course) == 2


def test_a_video_with_no_confident_segment_claims_nothing():
    summary, _ = tell(analysis_of(("access", 900, 0.4), ("repair", 900, 0.5), **USUAL))
    assert texts(summary)[1:] == ["The phase is uncertain throughout, so take what follows as a guess."]
    summary, course = tell(analysis_of((None, 1800), **USUAL))
    assert texts(summary)[1:] == ["The model cannot tell the phase at any point."]
    assert texts(course) == ["For 30 min the model cannot tell the phase."]


def test_rapid_gestures_are_grouped():
    order = ["G1", "G5", "G8", *["G2", "G3", "G6", "G4"] * 4, "G11"]
    _, course = tell(analysis_of(*((name, 6) for name in order), track="gesture"))
    assert texts(course) == [
        "In quick succession came G1, G5 and G8, in 18 s together.",
        "Over 1 min 36 s, the sequence G2 → G3 → G6 → G4 was run 4 times.",
        "The recording ends with G11, for 6 s.",
    ]
    assert course[1].details[0] == "G2: Doing G2."


def test_a_short_videos_phases_get_a_sentence_each():
    _, course = tell(analysis_of(("access", 5), ("repair", 12), ("closure", 5)))
    assert [each.labels for each in course] == [(name,) for name in PHASES]


def test_a_guess_within_a_group_is_not_told_as_a_fact():
    _, course = tell(analysis_of(("G1", 5), ("G2", 5, 0.4), ("G3", 5), track="gesture"))
    assert texts(course) == [
        "In quick succession came G1, possibly G2 and G3, in 15 s together; 5 s of this is uncertain."
    ]


def test_hours_of_flicker_take_few_sentences():
    _, course = tell(analysis_of(*[("access", 1), ("repair", 2)] * 3600))
    assert len(course) == 12
    assert (
        course[0].text
        == "For 15 min, work went back and forth between access (300 times) and repair (300 times)."
    )


def test_steps_are_told_within_their_phases_with_their_instruments():
    finer = {
        "step": timeline_of(("cut", 100), ("hold", 200), ("sew", 300)),
        "instrument": Timeline([Segment(0, 90, "hook"), Segment(95, 110, "clip")]),
    }
    procedure = procedure_of(phase=PHASES, step=("cut", "hold", "sew"), instrument=("hook", "clip"))
    _, course = tell(analysis_of(("access", 300), ("repair", 300), also=finer, procedure=procedure))
    assert [(*each.labels, each.nested) for each in course] == [
        ("access", False), ("cut", True), ("hold", True), ("repair", False), ("sew", True),
    ]  # fmt: skip
    assert course[1].details == ("Doing cut.", "Instruments: hook.")


RUNS = st.lists(
    st.tuples(st.sampled_from([*PHASES, None]), st.floats(0.002, 30) | st.floats(30, 2000), st.floats(0, 1)),
    min_size=1,
    max_size=40,
)


@given(RUNS)
def test_the_course_covers_any_timeline_and_names_only_what_is_there(runs):
    report = analysis_of(*runs, **USUAL)
    summary, course = tell(report)
    stretches = report.stretches("phase")
    for tiles in (stretches, course):
        assert (tiles[0].start, tiles[-1].end) == (0, round(report.duration, 3))
        assert all(one.end == other.start for one, other in pairwise(tiles))
    for sentence in course:
        there = {each.label for each in stretches if sentence.start <= each.start < sentence.end}
        assert {name for name in PHASES if name in sentence.text} <= there
    assert all(0 <= each.start < each.end <= stretches[-1].end for each in summary + course)


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (0.04, "under 1 s"),
        (59.7, "1 min"),
        (125, "2 min 5 s"),
        (1085, "18 min"),
        (3590, "1 h"),
        (5820, "1 h 37 min"),
    ],
)
def test_durations(seconds, text):
    assert spoken(seconds) == text


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ((20, 45), "20 to 45 s"),
        ((2, 240), "2 s to 4 min"),
        ((85, 360), "1.4 to 6 min"),  # as 1 to 6 min, it would hold a "much shorter" 1 min 6 s
        ((1500, 1510), "25 min"),
    ],
)
def test_ranges(ends, text):
    assert spoken_range(*ends) == text
