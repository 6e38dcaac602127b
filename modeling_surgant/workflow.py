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
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .forecast import Forecast
from .workflow_calibration import Example, measured
from .workflow_chain import Chain
from .workflow_courses import Courses
from .workflow_evidence import Reliability, Scores, checked
from .workflow_groups import Metadata
from .workflow_instruments import INSTRUMENT, InstrumentUse
from .workflow_offline import Span, decode, presence
from .workflow_process import Process
from .workflow_selection import Mixture
from .workflow_settings import Settings
from .workflow_storage import plain, rebuilt
from .workflow_tracker import Forecaster, Tracker
from .workflow_visits import Labelled, Labels, Usual, Visits, usual_labels

FORMAT_VERSION = 2


@dataclass(frozen=True, eq=False)
class Workflow:
    """A fitted workflow model. It holds pooled statistics only: no case's name or timeline."""

    labels: Labels  # of every track, in the order of the scores' columns
    overlapping: Sequence[str]  # the tracks that are not exclusive
    chains: Sequence[Chain]  # the first also times the whole surgery
    mixtures: Sequence[Mixture]  # one for each chain
    reliability: Mapping[str, Reliability]
    instrument_use: InstrumentUse | None
    usual: Mapping[str, Mapping[str, Usual]]  # by track and label; a label never seen is absent
    usual_surgery: Usual  # the same for the whole operation; `.cases` is the number of training cases
    settings: Settings
    metadata: Metadata = field(default_factory=dict)  # of the case at hand: see `given`

    @classmethod
    def fit(
        cls,
        labels: Labels,
        cases: Iterable[Labelled],
        *,
        overlapping: Labels | None = None,
        phase_of: Mapping[str, str] | None = None,
        metadata: Sequence[Metadata] | None = None,
        settings: Settings | None = None,
    ) -> Workflow:
        """Learn from labelled cases, each `{track: [(start, end, label), ...]}`.

        `labels` has the exclusive tracks' labels, coarsest track first, and `overlapping` the other tracks'.
        `phase_of` places steps that no case has. A track that no case has is left out of the model.
        `metadata` has a mapping for each case, such as `{"surgeon": "A"}`.
        """
        settings = settings or Settings()
        lasting = [{track: _lasting(segments) for track, segments in case.items()} for case in cases]
        described = list(zip(metadata or [{}] * len(lasting), lasting, strict=True))
        having = {track: [case for case in lasting if case.get(track)] for track in labels}
        labels = {track: tuple(names) for track, names in labels.items() if having[track]}
        if not labels:
            raise ValueError("A workflow model needs at least one case with a labelled exclusive track.")
        groups = [{track: names} for track, names in labels.items()]
        if {"phase", "step"} <= labels.keys() and having["phase"] == having["step"]:
            nested = {"phase": labels["phase"], "step": labels["step"]}
            groups = [nested, *(group for group in groups if group.keys().isdisjoint(nested))]
        chains, mixtures = [], []
        for group in groups:
            first = next(iter(group))
            courses = Courses.of(group, having[first], phase_of or {}, settings)
            known = [about for about, case in described if case.get(first)]
            chains.append(Chain.fit(courses, settings))
            mixtures.append(Mixture.fit(chains[-1], courses, known, settings))
        others = {track: tuple(names) for track, names in (overlapping or {}).items()}
        planning = "step" if "step" in labels else next(iter(labels))
        use = None
        if others.get(INSTRUMENT) and (equipped := [case for case in having[planning] if INSTRUMENT in case]):
            use = InstrumentUse.fit(planning, labels[planning], others[INSTRUMENT], equipped)
        lengths = [[Visits.of(case, groups[0]).seconds.sum()] for case in having[chains[0].tracks[0]]]
        return cls(
            labels=labels | others,
            overlapping=tuple(others),
            chains=chains,
            mixtures=mixtures,
            reliability={
                track: Reliability.assumed(len(labels[track]), chain.typical_seconds, settings)
                for chain in chains
                for track in chain.tracks
            },
            instrument_use=use,
            usual={track: usual_labels(track, names, having[track]) for track, names in labels.items()},
            usual_surgery=Usual.of(lengths),
            settings=settings,
        )

    @property
    def tracks(self) -> tuple[str, ...]:
        """The exclusive tracks that the model follows."""
        return tuple(track for chain in self.chains for track in chain.tracks)

    def calibrated(self, examples: Iterable[Example]) -> Workflow:
        """Return this model tuned to one recogniser's errors. Without examples it stays as it is."""
        examples = list(examples)
        found = {
            track: measured(Process(chain, self.settings), track, self.labels[track], examples)
            or self.reliability[track]
            for chain in self.chains
            for track in chain.tracks
        }
        return replace(self, reliability=found)

    def given(self, metadata: Metadata) -> Workflow:
        """Return this model for one case, of which something is known, such as `{"surgeon": "A"}`."""
        if not metadata and not self.metadata:
            return self
        found = replace(self, metadata=dict(metadata))
        vars(found)["_forecaster"] = self._forecaster  # the tables serve every case
        return found

    @property
    def used_metadata(self) -> dict[str, object]:
        """The part of what was `given` that changes the forecasts: values that training cases had."""
        columns = [column for mixture in self.mixtures for column in mixture.columns]
        return {
            name: value
            for name, value in self.metadata.items()
            if any(column.group({name: value}) >= 0 for column in columns)
        }

    def timeline(
        self, times: ArrayLike, scores: Scores, duration: float, *, from_start: bool = True
    ) -> dict[str, list[Span]]:
        """Return each track's `(start, end, label, confidence)` segments, judged from the whole recording.

        A track is there if it has scores; phase and step also speak for each other. An exclusive track's
        segments tile [0, duration], and bridge "cannot tell" at a lower confidence.
        """
        times, scores = checked(times, scores, self.labels)
        if not len(times) or duration <= 0:
            raise ValueError("A timeline needs at least one sample and a duration above zero.")
        found: dict[str, list[Span]] = {}
        for chain in self.chains:
            if scored := {track: scores[track] for track in chain.tracks if track in scores}:
                found |= self._decoded(chain, times, scored, duration, from_start)
        for track in self.overlapping:
            if track in scores:
                found[track] = presence(
                    self.labels[track], times, scores[track], duration, self.settings.presence_window
                )
        return found

    def tracker(self, *, from_start: bool = True) -> Tracker:
        """Return an object that follows one recording, a sample at a time.

        Time 0 is taken as the operation's start, unless the evidence shows that the recording began late.
        Pass `from_start=False` for a clip from an unknown moment.
        """
        return Tracker(self._forecaster, from_start, self.metadata)

    def forecasts(
        self, times: ArrayLike, scores: Scores, *, at: ArrayLike | None = None, from_start: bool = True
    ) -> list[Forecast]:
        """Return what a tracker would say at every sample, or only at the sample numbers in `at`."""
        return self.tracker(from_start=from_start).replay(times, scores, at)

    def _decoded(
        self, chain: Chain, times: np.ndarray, scores: Scores, duration: float, from_start: bool
    ) -> dict[str, list[Span]]:
        """A first pass finds which labels occur. A second, with repeats discounted, finds where."""
        evidence = {track: self._offline_evidence(track, times, rows) for track, rows in scores.items()}
        process = Process(chain, self.settings)
        found = decode(process, self.labels, times, evidence, duration, from_start)
        # Where labels come back, the chain recovers from a long error by itself.
        if not self.settings.discounts_repeats or any(map(self._comes_back, scores)):
            return found
        for track, rows in scores.items():
            occurs = np.isin(self.labels[track], [span.label for span in found[track]])
            weights = self.reliability[track].repeat_weights(times, rows, chain.typical_seconds, occurs)
            evidence[track] *= self.settings.rare_worth * weights[:, None]
        return decode(process, self.labels, times, evidence, duration, from_start)

    def _offline_evidence(self, track: str, times: np.ndarray, scores: np.ndarray) -> np.ndarray:
        reliability = self.reliability[track].for_recording(times, scores, self._visit_seconds(track))
        return reliability.evidence(times, scores)

    def _comes_back(self, track: str) -> bool:
        return any(label.visits > 1 for label in self.usual[track].values())

    def _visit_seconds(self, track: str) -> float:
        return self.usual_surgery.median / sum(
            each.share * each.visits for each in self.usual[track].values()
        )

    @cached_property
    def _forecaster(self) -> Forecaster:
        visits = {track: self._visit_seconds(track) for track in self.tracks if self._comes_back(track)}
        return Forecaster(
            self.labels,
            self.chains,
            self.mixtures,
            self.reliability,
            self.instrument_use,
            visits,
            self.settings,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the model as plain JSON values. The order of their keys does not matter.

        Names of people and places are not among them, but in `groups_to_list`.
        """
        anonymous = replace(self, mixtures=[replace(each, columns=()) for each in self.mixtures], metadata={})
        return {"format_version": FORMAT_VERSION, **plain(anonymous)}

    def groups_to_list(self) -> list[Any] | None:
        """Return what the model has learnt of metadata as JSON values, if it has learnt anything."""
        groups = [mixture.columns for mixture in self.mixtures]
        return plain(groups) if any(groups) else None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], groups: Sequence[Any] | None = None) -> Workflow:
        """Rebuild the model that `to_dict` and `groups_to_list` described."""
        if data.get("format_version") not in (1, FORMAT_VERSION):
            raise ValueError(
                f"The workflow model has format version {data.get('format_version')}, "
                f"and this code reads up to version {FORMAT_VERSION}. Upgrade surgant."
            )
        if data["format_version"] == 1:
            return cls._from_format_1(data)
        pairs = zip(data["mixtures"], groups or [()] * len(data["mixtures"]), strict=True)
        return rebuilt(cls, {**data, "mixtures": [{**each, "columns": columns} for each, columns in pairs]})

    @classmethod
    def _from_format_1(cls, data: Mapping[str, Any]) -> Workflow:
        """Switch off what came later, so that the answers stay. Its other settings are the defaults."""
        settings = Settings(
            discounts_repeats=False,
            negligible=0,
            instrument_evidence=0,
            flicker_hysteresis=1,
            flicker_recent=1,
            flicker_lasting=1,
        )
        use = data["instrument_use"] and {**data["instrument_use"], "timing": []}
        old = rebuilt(
            cls, {**data, "instrument_use": use, "mixtures": [], "metadata": {}, "settings": plain(settings)}
        )
        return replace(
            old,
            mixtures=[Mixture.plain(chain, settings) for chain in old.chains],
            instrument_use=old.instrument_use and old.instrument_use.with_even_timing(),
        )


def _lasting(segments: Iterable[Sequence[Any]]) -> list[tuple[Any, ...]]:
    return [tuple(segment[:3]) for segment in segments if segment[1] > segment[0]]
