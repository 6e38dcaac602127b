"""The workflow model's settings, which are saved with it. docs/workflow-model.md has the equations."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """A `worth` is the weight of a prior, counted in the visits or cases that would weigh as much."""

    # Order
    most_swaps: float = 0.1  # two milestones come in their usual order in all but this share of the cases
    surprise_worth: float = 0.3  # in visits, of a successor that was never seen
    any_length_worth: float = 2  # in visits, of "what follows a visit does not depend on its length"
    late_start: float = 0.02  # the chance that a recording said to be whole begins in mid-operation
    cut_short: float = 0.02  # and that it stops before the operation does

    # Durations
    stages: int = 4  # a visit passes through this many stages of exponential length, so seldom ends at once
    lengths: tuple[float, ...] = (0.5, 1.0, 2.0, 6.0)  # of a visit, as multiples of its usual duration
    length_shares: tuple[float, ...] = (0.32, 0.5, 0.16, 0.02)
    lengths_worth: float = 10  # in visits, of those two
    paces: int = 5  # how many values the hidden pace takes
    pace_spread: float = 0.25  # the standard deviation of its logarithm
    pace_worth: float = 5  # in cases, of that
    steps_a_stage: int = 4  # of the filter, in a typical visit
    negligible: float = 2e-5  # the chance of a visit that a time left leaves out, for speed

    # Kinds of case, metadata and ranges
    fewest_cases: int = 8  # for each kind that is found without metadata, and for any cross-validation
    most_kinds: int = 5
    standard_errors: float = 1.5  # by which held-out cases must favour a richer model, or show a bias
    steady_stages: int = 8  # the other choice of durations, for operations that vary little
    steady_power: float = 0.7  # on its lengths
    kind_pace_worth: float = 0.5  # in cases, of "this kind is as fast as all are"
    kind_label_worth: float = 2  # in visits, of "it is as fast in this label as overall"
    kind_state_worth: float = 30  # in visits, of "it is as fast in this state as in its label"
    kind_move_worth: float = 2  # in visits, of "it goes on from here as all do"
    kind_lengths_worth: float = 3  # `lengths_worth` where there are several kinds
    kind_pace_spread: float = 0.15  # `pace_spread` within one kind
    group_worth: float = 1  # in cases, of "this group has everyone's kinds and paces"
    defining_worth: float = 0.05  # the same, where the groups are the kinds
    column_gain: float = 1  # the least held-out log-likelihood, over all cases, that a column must add
    levels_worth: float = 10  # in cases, of "the model's own ranges are as wide as they should be"

    # Evidence
    assumed_accuracy: float = 0.8
    assumed_memory: float = 40.0  # seconds; a third of a typical visit where that is less
    recent_span: float = 0.1  # as a share of the memory
    hysteresis: float = 3.0  # how many times likelier a label must be to replace the one last named
    flicker_hysteresis: float = 1.6  # a factor on that, where labels come back and the recogniser flickers
    flicker_recent: float = 0.35  # and one on the weight of recent evidence
    flicker_lasting: float = 0.77  # and on that of lasting evidence
    tempering: float = 0.35  # the share taken off the log-odds between labels: some errors outlast the memory

    # Calibration to a recogniser
    assumed_worth: float = 1.5  # in cases, of the assumed confusion
    octave_cost: float = 0.2  # how far the sum of the cases' log errors must fall to halve or double a memory
    error_floor: float = 0.04  # in a case that is nearly all right, a fall below this is mostly luck

    # Timelines
    discounts_repeats: bool = True
    rare_worth: float = 4.0  # the factor on evidence for a label that the recording seldom names
    most_contradiction: float = 0.75  # 0 is the label that the scores favour most, and 1 the least
    presence_window: float = 5.0  # seconds over which an overlapping label's probability is averaged

    # Instruments
    independence_worth: float = 10  # in visits, of "each instrument is needed regardless of the others"
    near_miss_worth: float = 0.3  # of a set's overlap (F1) with the true one, beside 1 for being exact
    instrument_evidence: float = 0.01  # independent samples that a second of instrument scores is worth
