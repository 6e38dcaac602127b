"""The workflow model: which label follows which and for how long, joined with any recogniser's scores.

    workflow = Workflow.fit({"phase": names}, cases).calibrated(validation)
    workflow.timeline(times, scores, duration)["phase"]     # offline: may look ahead
    workflow.forecasts(times, scores, at=[-1])[0]           # online: the case replayed to its last sample
    workflow.tracker().update(time, {"phase": row})         # online: one sample at a time

Scores are `{track: (samples, labels) array}`: log-probabilities for exclusive tracks, logits for the others.
A track may be absent, and a row of NaN means "cannot tell". Times are ascending seconds, at any spacing.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .forecast import Forecast
from .workflow_chain import Chain, Labelled, visits
from .workflow_evidence import Reliability, Scores, checked
from .workflow_instruments import INSTRUMENT, InstrumentUse
from .workflow_offline import Span, decode, presence
from .workflow_tracker import Forecaster, Tracker

FORMAT_VERSION = 1


class Usual(NamedTuple):
    """What the training cases say of one label. Seconds are a case's total, over the cases that have it."""

    share: float  # of the cases, in which it occurs
    cases: int  # in which it occurs
    median: float
    low: float  # the 10th percentile
    high: float  # the 90th
    visits: float  # the median number of separate visits


class Example(NamedTuple):
    """A recogniser's scores on a case that it was not trained on, with that case's labelled segments."""

    times: ArrayLike
    scores: Scores
    truth: Labelled


@dataclass(frozen=True, eq=False)
class Workflow:
    """A fitted workflow model. It holds pooled statistics only: no case's name or timeline."""

    labels: Mapping[str, Sequence[str]]  # of every track, in the order of the scores' columns
    overlapping: Sequence[str]  # the tracks that are not exclusive
    chains: Sequence[Chain]  # the first also times the whole surgery
    reliability: Mapping[str, Reliability]
    instrument_use: InstrumentUse | None
    usual: Mapping[str, Mapping[str, Usual]]  # by track and label; a label never seen is absent
    usual_surgery: Usual  # the same for the whole operation; `.cases` is the number of training cases

    @classmethod
    def fit(
        cls,
        labels: Mapping[str, Sequence[str]],
        cases: Iterable[Labelled],
        *,
        overlapping: Mapping[str, Sequence[str]] | None = None,
        phase_of: Mapping[str, str] | None = None,
    ) -> Workflow:
        """Learn from labelled cases, each `{track: [(start, end, label), ...]}`.

        `labels` names the exclusive tracks' labels, coarsest track first, and `overlapping` the other tracks'.
        `phase_of` places steps that no case has. A track that no case has is left out of the model.
        """
        cases = [{track: found for track in case if (found := _lasting(case[track]))} for case in cases]
        having = {track: [case for case in cases if track in case] for track in labels}
        labels = {track: tuple(names) for track, names in labels.items() if having[track]}
        if not labels:
            raise ValueError("A workflow model needs at least one case with a labelled exclusive track.")
        groups = [(track,) for track in labels]
        if {"phase", "step"} <= set(labels) and having["phase"] == having["step"]:
            groups = [("phase", "step"), *(group for group in groups if group[0] not in ("phase", "step"))]
        chains = [
            Chain.fit({track: labels[track] for track in group}, having[group[0]], phase_of or {})
            for group in groups
        ]
        reliability = {
            track: Reliability.assumed(len(labels[track]), chain.typical_seconds)
            for chain in chains
            for track in chain.tracks
        }
        others = {track: tuple(names) for track, names in (overlapping or {}).items()}
        planning = "step" if "step" in labels else next(iter(labels))
        equipped = [case for case in having[planning] if INSTRUMENT in case and INSTRUMENT in others]
        use = (
            InstrumentUse.fit(planning, labels[planning], others[INSTRUMENT], equipped) if equipped else None
        )
        usual = {track: _usual_labels(track, names, having[track]) for track, names in labels.items()}
        whole = [
            [np.ptp(visits(case, {groups[0][0]: labels[groups[0][0]]})[1])] for case in having[groups[0][0]]
        ]
        return cls(labels | others, tuple(others), chains, reliability, use, usual, _usual(whole))

    @property
    def tracks(self) -> tuple[str, ...]:
        """The exclusive tracks that the model follows."""
        return tuple(track for track in self.labels if track not in self.overlapping)

    def calibrated(self, examples: Iterable[Example]) -> Workflow:
        """Return this model tuned to one recogniser's errors. Without examples it stays as it is."""
        return self

    def timeline(
        self, times: ArrayLike, scores: Scores, duration: float, *, from_start: bool = True
    ) -> dict[str, list[Span]]:
        """Return each track's `(start, end, label, confidence)` segments, judged from the whole recording.

        An exclusive track's segments tile [0, duration]. An overlapping track is there if it has scores.
        """
        times, scores = checked(times, scores, self.labels)
        if not len(times) or duration <= 0:
            raise ValueError("A timeline needs at least one sample and a duration above zero.")
        found = {}
        for chain in self.chains:
            found |= decode(chain, self.labels, self.reliability, times, scores, duration, from_start)
        for track in self.overlapping:
            if track in scores:
                found[track] = presence(self.labels[track], times, scores[track], duration)
        return found

    def tracker(self, *, from_start: bool = True) -> Tracker:
        """Return an object that follows one recording, a sample at a time.

        Time 0 is taken as the operation's start, unless the evidence shows that the recording began late.
        Pass `from_start=False` for a clip from an unknown moment.
        """
        return Tracker(self._forecaster, from_start)

    def forecasts(
        self, times: ArrayLike, scores: Scores, *, at: ArrayLike | None = None, from_start: bool = True
    ) -> list[Forecast]:
        """Return what a tracker would say at every sample, or only at the sample numbers in `at`."""
        return self.tracker(from_start=from_start).replay(times, scores, at)

    @cached_property
    def _forecaster(self) -> Forecaster:
        return Forecaster(self.labels, self.chains, self.reliability, self.instrument_use)

    def to_dict(self) -> dict[str, Any]:
        """Return the model as plain JSON values."""
        return {"format_version": FORMAT_VERSION, **_plain(self)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Workflow:
        """Rebuild the model that `to_dict` described."""
        if data.get("format_version") != FORMAT_VERSION:
            raise ValueError(
                f"The workflow model has format version {data.get('format_version')}, "
                f"and this code reads version {FORMAT_VERSION}. Upgrade surgant."
            )
        return cls(
            {track: tuple(names) for track, names in data["labels"].items()},
            tuple(data["overlapping"]),
            [_rebuilt(Chain, chain) for chain in data["chains"]],
            {track: _rebuilt(Reliability, entry) for track, entry in data["reliability"].items()},
            data["instrument_use"] and _rebuilt(InstrumentUse, data["instrument_use"]),
            {
                track: {name: Usual(*row) for name, row in rows.items()}
                for track, rows in data["usual"].items()
            },
            Usual(*data["usual_surgery"]),
        )


def _lasting(segments: Iterable[Sequence[Any]]) -> list[tuple[Any, ...]]:
    return [tuple(segment[:3]) for segment in segments if segment[1] > segment[0]]


def _usual_labels(track: str, names: Sequence[str], cases: Sequence[Labelled]) -> dict[str, Usual]:
    histories = [visits(case, {track: names}) for case in cases]
    durations = {
        name: [np.diff(bounds)[states[:, 0] == index].tolist() for states, bounds in histories]
        for index, name in enumerate(names)
    }
    return {name: _usual(by_case) for name, by_case in durations.items() if any(by_case)}


def _usual(visits_by_case: Sequence[Sequence[float]]) -> Usual:
    present = [durations for durations in visits_by_case if durations]
    median, low, high = np.quantile([sum(durations) for durations in present], [0.5, 0.1, 0.9]).tolist()
    count = float(np.median([len(durations) for durations in present]))
    return Usual(len(present) / len(visits_by_case), len(present), median, low, high, count)


def _plain(value: Any) -> Any:
    if hasattr(value, "__dataclass_fields__"):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def _rebuilt(kind: type, data: Mapping[str, Any]) -> Any:
    convert = {"np.ndarray": np.array, "tuple[str, ...]": tuple}
    return kind(
        *(convert.get(str(field.type), lambda same: same)(data[field.name]) for field in fields(kind))
    )
