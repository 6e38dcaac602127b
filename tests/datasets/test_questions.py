from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from processing_surgant.questions import questions_for
from surgant.data.case import Case, Corpus, Split, WrittenQuestion
from surgant.data.step_phases import phases_from_steps
from surgant.data.timeline import Segment, Timeline
from surgant.procedures import builtin
from surgant.questions import CaseQuestions, question_set
from surgant.questions.paper_rules import format_minutes

PITVIS = builtin("pitvis")
STEPS = PITVIS.tracks["step"]


def in_minutes(*segments):
    return Timeline(Segment(60 * start, 60 * end, label) for start, end, label in segments)


CASE = Case(
    "worked",
    {
        "phase": in_minutes(
            (0, 2, "nasal sphenoid"), (2, 4, "sellar"), (4, 5, "nasal sphenoid"), (5, 9, "sellar")
        ),
        "step": in_minutes(
            (0, 2, "septum displacement"),
            (2, 4, "sellotomy"),
            (4, 5, "septum displacement"),
            (5, 6, "sellotomy"),
            (6.5, 7, "sellotomy"),
            (8, 9, "durotomy"),
        ),
        "instrument": in_minutes(
            (0, 1, "cottle"), (0.5, 3, "suction"), (3, 4, "kerrisons"), (4, 5, "cottle")
        ),
    },
)


def truths_at(second, rules="default", case=CASE):
    questions = CaseQuestions(case, PITVIS, fps=1, rules=rules)
    moment = questions.times.tolist().index(second)
    return {task: questions.values(task)[moment] for task in questions.tasks}


def test_default_truths_are_what_really_happens():
    assert truths_at(30) == {
        "phase": "nasal sphenoid",
        "next_phase": "sellar",
        "remaining_phases": ("sellar", "nasal sphenoid"),
        "phase_left": 1.5,
        "step": "septum displacement",
        "next_step": "sellotomy",
        "step_left": 1.5,
        "surgery_left": 8.5,
        "instrument": ("cottle", "suction"),
        "next_instrument": ("kerrisons", "suction"),
    }


def test_the_next_step_is_the_next_different_one_across_gaps():
    truths = truths_at(330)
    assert (truths["next_step"], truths["step_left"]) == ("durotomy", 2.5)
    assert (truths_at(370)["step"], truths_at(370)["phase"]) == (None, "sellar")


def test_nothing_follows_the_last_step():
    truths = truths_at(510)
    assert (truths["next_step"], truths["next_phase"]) == ("end of step", "end of phase")
    assert truths["remaining_phases"] == truths["next_instrument"] == ()


def test_paper_truths_follow_a_fixed_order_and_count_returns():
    assert truths_at(30, "paper") == {
        "next_phase": "sellar",
        "remaining_phases": ("sellar", "closure"),
        "phase_left": 2.5,
        "next_step": "sellotomy",
        "step_left": 2.5,
        "surgery_left": 8.5,
        "next_instrument": ("cottle",),
    }
    assert truths_at(59, "paper")["next_instrument"] == ()
    assert truths_at(510, "paper")["next_step"] == "operation ended"


def test_paper_moments_end_eight_frames_inside_the_patient():
    case = replace(CASE, out_of_view=Timeline([Segment(9, 10, "out of patient")]))
    assert CaseQuestions(case, PITVIS, fps=1, rules="paper").times[:4].tolist() == [7, 8, 17, 18]


def test_paper_minutes_have_three_significant_digits():
    assert [format_minutes(n) for n in (2.0512, 111.2, 1 / 60)] == ["2.05", "111.0", "0.0167"]
    pairs = CaseQuestions(CASE, PITVIS, fps=1, rules="paper").pairs(0)
    assert pairs[2].answer == "About 2.88 minutes left for the current phase"


def test_a_case_gets_only_the_tasks_that_its_tracks_allow():
    case = Case("phases", {name: CASE.tracks[name] for name in ("phase", "instrument")})
    assert set(truths_at(0, case=case)) == {
        *("phase", "next_phase", "remaining_phases", "phase_left", "surgery_left", "instrument")
    }
    assert not CaseQuestions(Case("tools", {"instrument": CASE.tracks["instrument"]}), PITVIS, fps=1).tasks


def test_a_step_does_not_outlast_its_phase():
    phases = in_minutes((0, 2, "sellar"), (2, 4, "closure"))
    case = Case("gap", {"phase": phases, "step": in_minutes((0, 1, "durotomy"), (3, 4, "nasal packing"))})
    assert truths_at(0, case=case)["step_left"] == 2


@given(
    st.lists(st.tuples(st.sampled_from([*STEPS.names, None]), st.integers(1, 90)), max_size=12),
    st.sampled_from([0.1, 0.25, 1 / 3]),
)
def test_times_left_are_ordered_and_answers_parse(script, fps):
    script = [("sellotomy", 20), *script]
    starts = [sum(length for _, length in script[:n]) / 3 for n in range(len(script) + 1)]
    steps = Timeline.from_samples(starts[:-1], [label for label, _ in script], starts[-1])
    case = Case("drawn", {"step": steps, "phase": phases_from_steps(steps, STEPS)})
    questions = CaseQuestions(case, PITVIS, fps=fps)
    left = (questions.values(f"{name}_left") for name in ("step", "phase", "surgery"))
    assert all(0 < step <= phase <= surgery for step, phase, surgery in zip(*left, strict=True))
    for task, question in questions_for(PITVIS).items():
        if task in questions.tasks and question.kind != "minutes":
            assert question.parse(questions.answers(task)[-1]) == questions.values(task)[-1]


@pytest.mark.parametrize("rules", ["default", "paper"])
def test_the_table_equals_the_pairs_made_one_moment_at_a_time(rules):
    case = replace(
        CASE, written_questions=(WrittenQuestion(20, "Why?", "So"), WrittenQuestion(600, "Done?", "Yes"))
    )
    questions = CaseQuestions(case, PITVIS, fps=0.1, rules=rules)
    table = question_set(Corpus(PITVIS, {case.name: case}), Split(test=(case.name,)), fps=0.1, rules=rules)
    assert [
        tuple(row.values()) for row in table.to_list() if row["task"] in (*questions.tasks, "written")
    ] == [
        (case.name, time, "test", *pair)
        for n, time in enumerate(questions.times)
        for pair in questions.pairs(n)
    ]
    assert (questions.pairs(-1) == [("written", "Done?", "Yes")]) == (rules == "default")
