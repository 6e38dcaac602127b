from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.understanding import score
from processing_surgant.procedure import Procedure
from processing_surgant.questions import questions_for
from surgant.inference.understanding import Interpreter
from surgant.inference.understanding.classifier import Classifier, default_classifier
from surgant.inference.understanding.durations import find_durations
from surgant.inference.understanding.mentions import LabelFinder
from surgant.inference.understanding.words import REFUSED, TIME, lexicon, tokenise
from surgant.procedures import builtin
from surgant.questions.queries import queries_for
from surgant.storage import cached_files

SETS = Path(__file__).parents[2] / "benchmarks" / "questions"
CHOLEC80, PITVIS = builtin("cholec80"), builtin("pitvis")
OWN = Procedure.from_dict(
    {
        "name": "hernia repair",
        "tracks": {
            "phase": {
                "labels": ["3. MeshPlacement", "sac_reduction", "closure", "{x} A+", "{x} A-", "Präparation"]
            },
            "task": {"labels": ["closure", "suturing"]},
            "instrument": {"labels": ["needle holder", "tacker"]},
        },
    }
)


def meant(procedure, text):
    meaning = Interpreter(procedure).understand(text)
    if not meaning.question:
        return meaning.reason
    return meaning.question.task, getattr(meaning.question, "label", None)


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("10min", 10),
        ("twenty-five minutes", 25),
        ("half an hour", 30),
        ("the next half hour", 30),
        ("an hour and a half", 90),
        ("one and a half hours", 90),
        ("two hours and ten minutes", 130),
        ("three quarters of an hour", 45),
        ("a couple of hours", 120),
        ("the hour", 60),
        ("1h30", 90),
        ("1.5 hrs", 90),
        ("1,5 hours", 90),
        ("90 seconds", 1.5),
        ("a hundred and twenty minutes", 120),
        ("fifteen", 15),
    ],
)
def test_a_length_of_time_is_read(text, minutes):
    words, found = find_durations(tokenise(f"done within {text}?"))
    assert found == [minutes] and words[-2] == TIME


@given(
    st.integers(0, 12), st.integers(0, 59), st.sampled_from(["{}h {}m", "{} hours and {} mins", "{}h{:02}"])
)
def test_hours_and_minutes_add_up(hours, minutes, form):
    assert find_durations(tokenise("in " + form.format(hours, minutes)))[1] == [60 * hours + minutes]


@pytest.mark.parametrize(
    ("procedure", "text", "labels"),
    [
        (CHOLEC80, "has the cystic duct been clipped", [["clipping cutting"]]),
        (CHOLEC80, "the clipper", [["clipper"]]),
        (CHOLEC80, "dissecting Calot's triangle", [["calot triangle dissection"]]),
        (CHOLEC80, "the dissection", [["calot triangle dissection", "gallbladder dissection"]]),
        (CHOLEC80, "did the scissors cut it", [["scissors"], ["clipping cutting"]]),
        (CHOLEC80, "the retractor and the hydrodissection", []),
        (CHOLEC80, "what should I prepare", []),
        (PITVIS, "tumor removal", [["tumour excision"]]),
        (PITVIS, "which surgical step is close to the pituitary", []),
        (OWN, "placing the mesh, then stitching", [["3. MeshPlacement"], ["suturing"]]),
        (OWN, "the needle driver", [["needle holder"]]),
    ],
)
def test_labels_are_found_by_their_names_alone(procedure, text, labels):
    _, mentions = LabelFinder(procedure).find(tokenise(text))
    assert [[candidate.label for candidate in mention] for mention in mentions] == labels


@pytest.mark.parametrize("procedure", [CHOLEC80, PITVIS, builtin("jigsaws"), OWN])
def test_what_a_question_is_understood_as_means_that_question(procedure):
    interpreter = Interpreter(procedure)
    for question in (*questions_for(procedure).values(), *queries_for(procedure)):
        assert interpreter.known(question.wordings[0]) == question


def test_no_wording_that_is_answered_has_two_intents():
    for intent, wordings in lexicon().wordings.items():
        if intent not in (*REFUSED, "aside"):
            assert set(wordings) <= lexicon().intent_of.keys()


@pytest.mark.usefixtures("sentence_encoder")
class TestWithATinyEncoder:
    @pytest.mark.parametrize(
        ("procedure", "text", "expected"),
        [
            (CHOLEC80, "Sorry, could you tell me how mcuh time is left please?", ("surgery_left", None)),
            (CHOLEC80, "Which phases haven't been done yet?", ("remaining_phases", None)),
            (CHOLEC80, "When did the cliping start?", ("started", "clipping cutting")),
            (CHOLEC80, "When will the clipping start?", ("time_until", "clipping cutting")),
            (CHOLEC80, "what's the next step", ("next_phase", None)),
            (PITVIS, "which step is coming up next", ("next_step", None)),
            (PITVIS, "which phase is coming up next", ("next_phase", None)),
            (OWN, "which task is coming up next", ("next_task", None)),
            (OWN, "how long did the sac reduction take", ("time_spent", "sac_reduction")),
            (OWN, "how long is left in this hernia repair", ("surgery_left", None)),
            (OWN, "has PRÄPARATION been done yet", ("happened", "Präparation")),
            (CHOLEC80, "when will the stapler be needed?", "unknown_label"),
            (CHOLEC80, "is it safe to cut now", "judgement"),
            (CHOLEC80, "what phase is this and how long is left", "several"),
            (builtin("jigsaws"), "which tools are in use", "no_track"),
        ],
    )
    def test_a_question_gets_its_task_and_label_or_a_reason(self, procedure, text, expected):
        assert meant(procedure, text) == expected

    @pytest.mark.parametrize(
        "text",
        [
            "which instruments are not in use",
            "how long does clipping usually take",
            "will we be done by 3",
            "will we be done in 10 to 15 minutes",
            "will we be done in 900 hours",
            "will we be done in -5 minutes",
            "will the patient be awake in ten minutes",
            "did they use the hook or the scissors",
            "when did the clamping start",
            "how long is left, and is there bleeding?",
            "???",
        ],
    )
    def test_a_near_miss_is_refused(self, text):
        assert Interpreter(CHOLEC80).understand(text).question is None

    def test_an_ambiguous_label_is_asked_back_in_words_that_settle_it(self):
        interpreter = Interpreter(OWN)
        candidates = interpreter.understand("when did closure start").candidates
        assert [each.track.name for each in candidates] == ["phase", "task"]
        assert interpreter.understand("when did the closure task begin").question == candidates[1]

    @given(
        st.text(max_size=40) | st.lists(st.sampled_from([*"1.:,?-", "in", "hook", "one", "h"])).map(" ".join)
    )
    def test_any_text_has_a_meaning_or_a_reason(self, text):
        meaning = Interpreter(CHOLEC80).understand(text)
        assert bool(meaning.question) != bool(meaning.reason)

    def test_the_fit_is_kept_in_the_cache(self, monkeypatch):
        words = tokenise("so when is it all going to end")
        expected = default_classifier().guess(words)
        assert any(path.parent.name == "questions" for path in cached_files())
        monkeypatch.delattr(Classifier, "_fit")
        assert Classifier(default_classifier().encoder).guess(words) == expected


@pytest.mark.download
@pytest.mark.parametrize("path", sorted(SETS.glob("*-development.tsv")), ids=lambda path: path.stem)
def test_the_real_encoder_understands_nine_in_ten_and_seldom_errs(path):
    name = path.stem.partition("-")[0]
    own = SETS / f"{name}.yaml"
    counts = score(Procedure.load(own) if own.exists() else builtin(name), path)
    assert counts["understood"] + counts["rightly refused"] >= 0.9 * counts.total()
    assert counts["mistaken"] <= 0.02 * counts.total()


@pytest.mark.download
@pytest.mark.real_data
def test_the_everyday_questions_are_all_understood(real_data):
    assert score(CHOLEC80, real_data / "questions.tsv").keys() == {"understood", "rightly refused"}
