"""Who answers a question: the forecast where it can, else the language model, else no one."""

import re
from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from processing_surgant.forecast_answers import forecast_answer
from processing_surgant.processing_surgant import prompt_ids
from processing_surgant.questions import (
    REFUSAL,
    Question,
    foreign_wordings,
    questions_for,
    wording_index,
    wording_key,
)
from surgant import InputError

if TYPE_CHECKING:
    from surgant.inference.checkpoint import Checkpoint
    from surgant.inference.running_case import RunningCase


def checked_questions(checkpoint: "Checkpoint", questions: str | Sequence[str] | None) -> list[str]:
    """Return the questions to answer, or refuse them before any video is read. None means all it knows."""
    if isinstance(questions, str) or questions:
        texts = [questions] if isinstance(questions, str) else list(questions)
        for text in texts:
            prompt_ids(text, getattr(checkpoint.processor, "tokenizer", _words))
        return texts
    known = list(questions_for(checkpoint.procedure).values())
    if checkpoint.record.settings.get("labels") == "paper" and checkpoint.workflow is None:
        known = [question for question in known if question.about != "current"]
    if not known:
        raise InputError("This model was trained on written questions, and has no list of its own. Ask one.")
    return [question.wordings[0] for question in known]


def answer_questions(case: "RunningCase", questions: Sequence[str]) -> list[dict[str, Any]]:
    """Return an answer to each question about the last moment of a case. Each names its `source`."""
    checkpoint = case.checkpoint
    known, procedure = wording_index(checkpoint.procedure), checkpoint.procedure
    foreign = set(map(wording_key, foreign_wordings(procedure)))
    meant = {text: known.get(wording_key(text)) for text in questions}
    for_model = [
        text
        for text, question in meant.items()
        if (question is None or checkpoint.workflow is None) and wording_key(text) not in foreign
    ]
    generated = {}
    if for_model and checkpoint.answerer:
        answers = checkpoint.answerer.answer(
            case.clip, [len(case.clip) - 1] * len(for_model), for_model, case.states(len(case.clip))
        )
        generated = dict(zip(for_model, answers, strict=True))
    for text, answer in generated.items():
        meant[text] = meant[text] or next((q for q in known.values() if q.slot(answer) is not None), None)

    forecast = case.forecast if checkpoint.workflow and any(meant.values()) else None
    return [{"question": text} | _answer(meant[text], generated.get(text), forecast) for text in questions]


def _words(text: str, **options: Any) -> Any:
    """Stand in for a tokenizer where there is no language model, so that the same questions are refused."""
    return SimpleNamespace(input_ids=re.findall(r"\w{1,20}|\S|\n", text))


def _answer(question: Question | None, generated: str | None, forecast: Any) -> dict[str, Any]:
    if question and forecast:
        return forecast_answer(question, forecast).to_dict() | {"source": "forecast"}
    answer = generated or REFUSAL
    value = question and question.parse(answer)
    return {
        "task": question and question.task,
        "answer": answer,
        "text": answer,
        "value": list(value) if isinstance(value, tuple) else value,
        "source": "procedure" if generated is None else "language_model",
    }
