import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import pipeline

from processing_surgant.questions import REFUSAL, questions_for
from surgant import InputError
from surgant.cli.main import main
from surgant.inference.answerer import Answerer
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.pipeline import AnticipationPipeline
from surgant.procedures import builtin
from surgant.questions.queries import queries_for
from surgant.video import open_video
from tests import tiny
from tests.tiny import build

pytestmark = pytest.mark.usefixtures("sentence_encoder")


@pytest.fixture(scope="module")
def ask(trained_run):
    return AnticipationPipeline.load(trained_run)


@pytest.fixture
def video(operations):
    return operations / "synthetic_05.mp4"


def assert_same(answers, expected):
    assert [answer["answer"] for answer in answers] == [answer["answer"] for answer in expected]
    for answer, other in zip(answers, expected, strict=True):
        for number in ("probability", "range"):
            assert answer.get(number) == pytest.approx(other.get(number), abs=0.02)


def test_with_no_question_it_says_all_that_it_knows(trained_run, ask, video, capsys):
    assert main(["ask", str(trained_run), str(video), "--at", "1:02", "--json"]) == 0
    answers = json.loads(capsys.readouterr().out)
    questions = questions_for(ask.checkpoint.procedure)
    assert [answer["task"] for answer in answers] == list(questions)
    for answer in answers:
        assert answer["source"] == "forecast"
        assert questions[answer["task"]].parse(answer["answer"]) is not None
    assert answers == ask(video, at=62)


def test_questions_may_follow_the_time_on_the_command_line(trained_run, video, capsys):
    assert main(["ask", str(trained_run), str(video), "--at", "62", "how much longer", "What's next?"]) == 0
    printed = capsys.readouterr().out
    assert "80% range" in printed
    assert "What's next?\n  Understood as: What is the next phase?\n  The next phase is" in printed


def test_a_path_frames_and_a_decord_reader_agree(ask, video):
    expected = ask(video, at=62)
    assert ask(open_video(video).frames_at(np.arange(0, 62, 4)), at=62) == expected
    decord = pytest.importorskip("decord", reason="it has no wheel for this platform")
    assert_same(ask(decord.VideoReader(str(video)), at=62), expected)


def test_transformers_pipeline_gives_the_same_answers(trained_run, ask, video, tmp_path):
    loaded = pipeline("surgical-anticipation", model=str(trained_run), trust_remote_code=True, device="cpu")
    assert_same(loaded(video, at=62), ask(video, at=62))
    with pytest.raises(InputError, match="empty"):
        loaded(video, "")
    loaded.save_pretrained(tmp_path)
    assert_same(AnticipationPipeline.load(tmp_path)(video, at=62), ask(video, at=62))


def test_frames_after_the_asked_time_change_no_answer(ask, video, operations, tmp_path):
    # A folder of frames holds one a second. The two differ from 62 s on, which is before the next sample.
    for name, later in {"same": video, "other": operations / "synthetic_01.mp4"}.items():
        (tmp_path / name).mkdir()
        frames = [*open_video(video).frames_at(range(63)), *open_video(later).frames_at(range(63, 90))]
        for second, frame in enumerate(frames):
            Image.fromarray(frame[::4, ::4]).save(tmp_path / name / f"{second:05d}.png")
    for questions in (None, [query.wordings[0] for query in queries_for(ask.checkpoint.procedure)]):
        assert ask(tmp_path / "same", questions, at=62) == ask(tmp_path / "other", questions, at=62)
    assert ask(tmp_path / "same", at=89) != ask(tmp_path / "other", at=89)


def test_a_bare_clip_is_answered_with_a_wider_range(ask, video):
    def width(answers):
        return np.ptp(answers[0]["range"])

    clip = open_video(video).frames_at([24, 28])
    assert width(ask(clip, "How much longer?")) > width(ask(video, "How much longer?", at=28))


def test_an_answer_says_what_it_was_understood_as_at_every_moment(ask, video):
    questions = [
        "did they use the hook",
        "can we finish inside half an hour",
        "Which phases are already finished?",
    ]
    for at in (10, 90):
        used, ends, finished = ask(video, questions, at=at)
        assert (used["task"], used["label"], used["source"]) == ("happened", "hook", "timeline")
        assert used["understood_as"] == "Have they used the hook yet?"
        assert (ends["task"], ends["minutes"], ends["source"]) == ("ends_within", 30, "forecast")
        assert finished["task"] == "history"
        assert json.loads(json.dumps(finished)) == finished


def test_a_refusal_suggests_questions_that_are_answered(ask, video):
    for refused in ask(video, ["is it safe to cut now", "when will the stapler be needed?"], at=62):
        assert (refused["task"], refused["understood_as"], refused["answer"]) == (None, None, REFUSAL)
        assert len(refused["suggestions"]) >= 3
        assert all(one["task"] for one in ask(video, refused["suggestions"], at=62))


def test_the_language_model_gets_only_what_it_learnt_and_in_that_wording(trained_run, video, monkeypatch):
    monkeypatch.setattr(Answerer, "answer", lambda _, clips, at, texts, states: [f"To {t}" for t in texts])
    checkpoint = load_checkpoint(trained_run)
    checkpoint.record = replace(checkpoint.record, settings={"written_questions": ["What organ is this?"]})
    ask = AnticipationPipeline.load(checkpoint)
    questions = ["what organ is this", "what comes after this", "what happened so far", "tell me a joke"]
    assert [one["source"] for one in ask(video, questions, at=62)] == [
        *("language_model", "forecast", "timeline", "procedure")
    ]
    checkpoint.workflow = None  # as under --preset paper
    answers = ask(video, questions, at=62)
    assert [one["answer"] for one in answers] == [
        *("To What organ is this?", "To What is the next phase?", REFUSAL, REFUSAL)
    ]
    assert answers[2]["understood_as"] == "Which phases have there been so far?"


def test_a_known_wording_needs_no_sentence_encoder(ask, video, monkeypatch, tmp_path):
    monkeypatch.setenv("SURGANT_SENTENCE_ENCODER", str(tmp_path))
    assert all(one["task"] for one in ask(video, ["what comes next", "How much time has passed?"], at=62))
    with pytest.raises(InputError, match="SURGANT_SENTENCE_ENCODER"):
        ask("never read.mp4", "are we late")


def assert_drafting_equals_generate(model, processor, features, texts):
    samples = [sample for sample in (20, 2, 21) for _ in texts][:-2]
    questions = (texts * 3)[:-2]
    inputs = processor(text=questions)
    clips = features[np.maximum(np.array(samples)[:, None] + np.arange(-7, 1), 0)]
    expected = processor.decode_answers(model.generate(**inputs, video_features=clips), inputs)
    answerer = Answerer(model, processor)
    assert answerer.answer(features, samples, questions) == expected
    assert answerer.answer(features, samples, questions) == expected  # now drafting from those answers
    assert len(set(expected)) > 2


def test_drafting_equals_generate_on_a_trained_model(ask, video):
    checkpoint = ask.checkpoint
    texts = [question.wordings[0] for question in questions_for(checkpoint.procedure).values()]
    features = checkpoint.read(video).features
    assert_drafting_equals_generate(checkpoint.model, checkpoint.processor, features, [*texts, "Why?"])


@pytest.mark.parametrize("kind", ["gpt2", "qwen3", "mistral"])
def test_drafting_equals_generate_when_every_draft_is_wrong(backbone, kind):
    torch.manual_seed(0)
    torch.manual_seed(0)
    model, processor = build(backbone("vit"), backbone(kind), builtin("cholec80"), fps=1)
    model.generation_config.max_new_tokens = 9
    assert model.reads_token_trees == (kind != "mistral")
    head = model.get_output_embeddings()  # while it is tied, a random model only repeats its last token
    head.weight = torch.nn.Parameter(torch.randn_like(head.weight))
    head.weight.data[1:257] = 0  # single bytes would all decode alike
    features = torch.randn(22, 64, generator=torch.Generator().manual_seed(0))
    texts = ["What is the next phase?", "What is the current phase?", "Why?"]
    assert_drafting_equals_generate(tiny.perturb(model, 0.2), processor, features, texts)


def test_answers_stop_where_the_language_models_context_ends(backbone):
    model, processor = build(backbone("vit"), backbone("gpt2"), builtin("cholec80"), fps=1)
    answerer, features = Answerer(tiny.perturb(model, 0.2), processor), torch.zeros(1, 64)
    longest = "phase " * 100
    assert len(processor.prompt_ids(longest)) + model.generation_config.max_new_tokens > tiny.CONTEXT
    assert answerer.answer(features, [0], [longest])[0]
    with pytest.raises(InputError, match=f"{tiny.CONTEXT} tokens"):
        answerer.answer(features, [0], [2 * longest])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["RUN", "missing.mp4", "--at", "1"], "missing.mp4"),
        (["RUN", "DAMAGED", "--at", "1"], "damaged.mp4"),
        (["RUN", "VIDEO", "--at", "59:00"], "ends at"),
        (["RUN", "VIDEO", "--at", "soon"], "not a time"),
        (["RUN", "VIDEO", "--at", "1", " "], "empty"),
        (["RUN", "VIDEO", "--at", "1", "why " * 999], "256 tokens"),
        (["no such/model!", "VIDEO", "--at", "1"], "cannot be loaded"),
        (["EMPTY", "VIDEO", "--at", "1"], "not a finished checkpoint"),
    ],
)
def test_bad_input_gives_one_message(trained_run, video, tmp_path, capsys, arguments, message):
    (tmp_path / "damaged.mp4").write_bytes(video.read_bytes()[:2000])
    names = {"RUN": trained_run, "VIDEO": video, "DAMAGED": tmp_path / "damaged.mp4", "EMPTY": tmp_path}
    assert main(["ask", *(str(names.get(argument, argument)) for argument in arguments)]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err


def test_loading_runs_no_code_of_the_checkpoints_and_refuses_cut_off_weights(
    trained_run, ask, video, tmp_path
):
    run = shutil.copytree(trained_run, tmp_path / "run")
    for code in run.glob("*.py"):
        code.write_text("raise SystemExit('ran')")
    assert AnticipationPipeline.load(run)(video, at=62) == ask(video, at=62)
    (tmp_path / "cut").mkdir()
    cut = shutil.copytree(run, tmp_path / "cut", dirs_exist_ok=True) / "model.safetensors"
    cut.write_bytes(cut.read_bytes()[:-100])
    with pytest.raises(InputError, match="cannot be loaded"):
        AnticipationPipeline.load(cut.parent)
