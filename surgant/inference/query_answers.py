"""Answers about the past and about one label, from the timeline so far and the forecast."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from modeling_surgant.forecast import Forecast
from modeling_surgant.workflow import Workflow
from modeling_surgant.workflow_evidence import Scores, has_evidence
from processing_surgant.forecast_answers import ForecastAnswer, in_minutes, percent, range_text
from processing_surgant.questions import CANNOT_TELL, Value, format_minutes
from surgant.data.timeline import Segment, Timeline
from surgant.inference.workflows import decode_timelines
from surgant.questions.queries import FASTER, NO, PACE_TOLERANCE, SLOWER, USUAL, YES, Query, mention
from surgant.times import format_time

LEAST_SEEN, WELL_SEEN = 0.5, 0.9  # of the time so far: to answer about the past, and to do so with no remark
_MOST_VISITS_LISTED = 3
_LAST_SAMPLE = 0.001  # seconds for which it holds, so that a label which starts there is in the timeline


@dataclass(frozen=True)
class CaseSoFar:
    """One moment of a case. `scores` gives those of the samples up to it, each judged from them all."""

    workflow: Workflow
    forecast: Forecast
    times: NDArray
    scores: Callable[[], Scores]
    from_start: bool = True

    def answer(self, query: Query) -> ForecastAnswer:
        """Answer a query. The value is None for "cannot tell", and for a time that there is none of."""
        methods = {"elapsed": self._elapsed, "pace": self._pace, "ends_within": self._ends_within}
        found = (methods | {"time_until": self._time_until}).get(query.task, self._past)(query)
        return found or ForecastAnswer(query.task, None, CANNOT_TELL)

    def value(self, query: Query) -> Value | None:
        """Return the value to score. Where the answer is "not seen" or "not expected", the nearest time."""
        answer = self.answer(query)
        if answer.value is not None or answer.sentence == CANNOT_TELL:
            return answer.value
        if query.task == "started":
            return in_minutes(self.forecast.time)
        assert query.track is not None and query.label is not None
        time = self.forecast.until[query.track.name][query.label].time or self.forecast.surgery_left
        return in_minutes(time.median)

    def _elapsed(self, query: Query) -> ForecastAnswer | None:
        now = self.forecast.time
        return _said(query, in_minutes(now), format_time(now)) if self.from_start else None

    def _ends_within(self, query: Query) -> ForecastAnswer:
        assert query.minutes is not None
        chance = self.forecast.ends_within(60 * query.minutes)
        # A model of a few dozen cases is never certain.
        sentence = query.answer(float(np.clip(round(100 * chance), 1, 99)))
        detail = f"about {format_minutes(self.forecast.surgery_left.median / 60)} minutes are left"
        return ForecastAnswer(query.task, round(100 * chance, 1), sentence, detail)

    def _pace(self, query: Query) -> ForecastAnswer | None:
        if not self.from_start:
            return None
        now, usual = self.forecast.time, self.workflow.usual_surgery
        short, not_long = (
            self.forecast.ends_within(length - now) if length > now else 0.0
            for length in (usual.median / PACE_TOLERANCE, usual.median * PACE_TOLERANCE)
        )
        chances = {FASTER: short, USUAL: not_long - short, SLOWER: 1 - not_long}
        ranked = {pace: round(chances[pace], 3) for pace in sorted(chances, key=lambda pace: -chances[pace])}
        pace, chance = next(iter(ranked.items()))
        length, median = (
            format_minutes(each / 60) for each in (now + self.forecast.surgery_left.median, usual.median)
        )
        detail = f"{percent(chance)} likely; heading for {length} minutes, where training cases took {median}"
        return ForecastAnswer(query.task, pace, query.answer(pace), detail, chance, ranked)

    def _time_until(self, query: Query) -> ForecastAnswer | None:
        assert query.track is not None and query.label is not None
        if query.track.name not in self.forecast.until:
            return None
        until, it = self.forecast.until[query.track.name][query.label], mention(query.track, query.label)
        if until.present > 0.5:
            sentence = f"No wait: the recording shows {it} now"
            is_seen = query.track.name in self.forecast.seen
            return (
                ForecastAnswer(query.task, 0.0, sentence, f"{percent(until.present)} likely")
                if is_seen
                else None
            )
        chance, time = round(until.chance, 3), until.time
        comes = f"{percent(chance)} likely to come"
        if time is None or chance < 0.5:
            return ForecastAnswer(query.task, None, f"I do not expect {it} from here on", comes, chance)
        minutes, ends = in_minutes(time.median), (in_minutes(time.low), in_minutes(time.high))
        detail = f"{range_text(ends)}; {comes}"
        return ForecastAnswer(query.task, minutes, query.answer(minutes), detail, chance, range=ends)

    def _past(self, query: Query) -> ForecastAnswer | None:
        assert query.track is not None
        if query.track.name not in self._timelines:
            return None
        timeline, seen = self._timelines[query.track.name]
        visits = [segment for segment in timeline if query.label in (None, segment.label)]
        if query.task == "happened" and visits and not self.from_start:
            return _said(query, YES, "in this clip")
        if not self.from_start or (seen < LEAST_SEEN and not (query.task == "happened" and visits)):
            return None
        remark = "" if seen >= WELL_SEEN else f"{1 - seen:.0%} of the time so far could not be seen"
        if query.label is None:
            labels = tuple(dict.fromkeys(visit.label for visit in visits))
            current = f"{visits[-1].label} is under way" if visits and query.track.exclusive else ""
            return _said(query, labels, current, remark)
        if not visits and query.task == "started":
            sentence = f"The recording has not shown {mention(query.track, query.label)} so far"
            return ForecastAnswer(query.task, None, sentence, remark)
        seconds = sum(visit.end - visit.start for visit in visits)
        values: dict[str, Value] = {
            "happened": YES if visits else NO,
            "started": in_minutes(visits[0].start if visits else 0),
            "time_spent": in_minutes(seconds),
        }
        return _said(query, values[query.task], self._when(visits), remark)

    def _when(self, visits: Sequence[Segment]) -> str:
        """Write when a label was there, and how sure the timeline is of its surest visit."""
        if not visits:
            return ""
        ends = ["now" if visit.end > self.forecast.time else format_time(visit.end) for visit in visits]
        stretches = [f"{format_time(visit.start)} to {end}" for visit, end in zip(visits, ends, strict=True)]
        if len(visits) > _MOST_VISITS_LISTED:
            stretches = [f"{len(visits)} times", f"first {stretches[0]}", f"last {stretches[-1]}"]
        return f"{', '.join(stretches)}; confidence {percent(max(visit.confidence or 0 for visit in visits))}"

    @cached_property
    def _timelines(self) -> dict[str, tuple[Timeline, float]]:
        """Each recognised track's segments that some picture speaks for, and the share of the time seen."""
        scores, now = self.scores(), self.forecast.time
        decoded = decode_timelines(
            self.workflow, self.times, scores, now + _LAST_SAMPLE, from_start=self.from_start, is_over=False
        )
        covered = 1 - self.times[0] / now if now else 1.0
        found = {}
        for track, timeline in decoded.items():
            if (rows := scores.get(track, scores.get("step") if track == "phase" else None)) is not None:
                shown = self.times[has_evidence(rows)]
                kept = (each for each in timeline if np.ptp(np.searchsorted(shown, each[:2])))
                found[track] = Timeline(kept), covered * len(shown) / len(self.times)
        return found


def _said(query: Query, value: Value, *details: str) -> ForecastAnswer:
    return ForecastAnswer(query.task, value, query.answer(value), "; ".join(filter(None, details)))
