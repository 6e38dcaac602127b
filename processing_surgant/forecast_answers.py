"""A workflow forecast, put as answers to the procedure's questions.

`forecast` is a `Forecast` of the modeling package, which shipped code cannot import from here.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .questions import CANNOT_TELL, Question, Value, end_label, format_minutes

WORTH_SAYING = 0.1  # a less probable alternative is left out of the text
WORTH_LISTING = 0.001


@dataclass(frozen=True)
class ForecastAnswer:
    """One question's answer. Its value is None for "cannot tell"."""

    task: str
    value: Value | None
    sentence: str  # the question's template, filled in
    detail: str = ""  # the probabilities or the range, in words
    probability: float | None = None  # that `value` is exactly right
    probabilities: dict[str, float] = field(default_factory=dict)  # of each option, most probable first
    range: tuple[float, float] | None = None  # the 80% range, in minutes

    @property
    def text(self) -> str:
        """The sentence, then how sure it is."""
        return f"{self.sentence} ({self.detail})" if self.detail else self.sentence

    def to_dict(self) -> dict[str, Any]:
        """Return JSON values: `task`, `answer`, `text` and `value`, then any `range` and probabilities."""
        value = list(self.value) if isinstance(self.value, tuple) else self.value
        fields: dict[str, Any] = {
            "task": self.task,
            "answer": self.sentence,
            "text": self.text,
            "value": value,
        }
        if self.range is not None:
            fields["range"] = list(self.range)
        if self.probability is not None:
            fields |= {"probability": self.probability, "probabilities": self.probabilities}
        return fields


def forecast_value(question: Question, forecast: Any) -> Value | None:
    """Return the answer's value alone, in minutes for a time, or None for "cannot tell"."""
    estimate = _estimate(question, forecast)
    if estimate is None:
        return None
    return in_minutes(estimate.median) if question.kind == "minutes" else _named(question, estimate.value)


def forecast_range(question: Question, forecast: Any) -> tuple[float, float] | None:
    """Return the 80% range in minutes, for a question about time."""
    estimate = _estimate(question, forecast) if question.kind == "minutes" else None
    return None if estimate is None else (in_minutes(estimate.low), in_minutes(estimate.high))


def forecast_answer(question: Question, forecast: Any) -> ForecastAnswer:
    """Answer a question in its template, with probabilities or a range."""
    value = forecast_value(question, forecast)
    if value is None:
        return ForecastAnswer(question.task, None, CANNOT_TELL)
    sentence = question.answer(value)
    if minutes := forecast_range(question, forecast):
        return ForecastAnswer(question.task, value, sentence, range_text(minutes), range=minutes)
    choice = _estimate(question, forecast)
    ranked = {
        _option_text(question, option): round(chance, 3)
        for option, chance in choice.ranked()
        if chance >= WORTH_LISTING
    }
    likely = [f"{name} {percent(chance)}" for name, chance in ranked.items() if chance >= WORTH_SAYING]
    if question.kind == "set":
        detail = ", ".join(likely) or f"{percent(choice.probability)} likely"
    else:
        detail = "; otherwise ".join([f"{percent(choice.probability)} likely", *likely[1:2]])
    return ForecastAnswer(question.task, value, sentence, detail, round(choice.probability, 3), ranked)


def _estimate(question: Question, forecast: Any) -> Any:
    """Return the part of the forecast that the question asks for, or None if it has none."""
    if question.track is None:
        return forecast.surgery_left
    track = question.track.name
    if question.about == "current" and track not in forecast.seen:
        return None
    if question.about == "remaining":
        return forecast.remaining_phases
    if question.kind == "set":
        return forecast.instruments if question.about == "current" else forecast.next_instruments
    return getattr(forecast, question.about).get(track)


def _named(question: Question, option: Any) -> Any:
    assert question.track is not None
    return end_label(question.track.name) if option is None else option


def _option_text(question: Question, option: Any) -> str:
    return (", ".join(option) or "none") if isinstance(option, tuple) else _named(question, option)


def range_text(minutes: tuple[float, float]) -> str:
    """Write an 80% range."""
    return f"80% range: {format_minutes(minutes[0])} to {format_minutes(minutes[1])} minutes"


def in_minutes(seconds: float) -> float:
    """Return a time as answers give it."""
    return round(seconds / 60, 3)


def percent(chance: float) -> str:
    """Write a chance. A model of a few dozen cases is never certain."""
    return "over 99%" if chance > 0.99 else f"{chance:.0%}"
