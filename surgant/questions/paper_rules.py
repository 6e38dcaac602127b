"""The truths of PitVQA-Anticipation, as its authors' labelling script gives them. See docs/benchmark.md.

Another dataset gets the same rules, with its phases in the order of its procedure file.
"""

import numpy as np
from numpy.typing import NDArray

from processing_surgant.procedure import INSTRUMENT, Procedure
from processing_surgant.questions import PAPER_END, Question, end_label
from surgant.data.case import Case
from surgant.data.timeline import UNLABELLED
from surgant.questions import default_rules
from surgant.questions.default_rules import Times, Truth, by_segment, instruments_at, minutes_until

CLIP_FRAMES = 8


def moments(case: Case, procedure: Procedure, times: Times) -> NDArray[np.bool_]:
    """Return which of the times end an unbroken clip of labelled frames inside the patient."""
    usable = default_rules.moments(case, procedure, times) & (case.out_of_view.positions(times) == UNLABELLED)
    samples = np.arange(len(times))
    last_unusable = np.maximum.accumulate(np.where(usable, -1, samples))
    return samples - last_unusable >= CLIP_FRAMES


def truth(case: Case, procedure: Procedure, question: Question) -> Truth:
    """Return the function from times to the values of one of the seven questions."""
    if question.track is None:
        end = max(case.tracks[name].end for name in case.tracks.keys() & procedure.exclusive_tracks)
        return lambda times: ((end - times) / 60).tolist()
    name, names = question.track.name, question.track.names
    timeline = case.tracks[name]
    if name == INSTRUMENT:
        in_use = instruments_at(timeline, [label for label in names if label != "suction"])
        occluded = by_segment(case.occluded, [(segment.label,) for segment in case.occluded])
        return lambda times: [a or b for a, b in zip(occluded(times + 1), in_use(times + 1), strict=True)]
    labels = [segment.label for segment in timeline]
    if question.about == "left":
        # The time still to be spent on this label, as if its later returns followed at once.
        to_come = dict.fromkeys(labels, 0.0)
        deadlines = []
        for start, stop, label, _ in reversed(timeline.segments):
            deadlines.append(stop + to_come[label])
            to_come[label] += stop - start
        return minutes_until(by_segment(timeline, deadlines[::-1]))
    if name != "phase":
        return by_segment(timeline, [*labels[1:], PAPER_END])
    later = [names[names.index(label) + 1 :] for label in labels]
    if question.about == "remaining":
        return by_segment(timeline, later)
    return by_segment(timeline, [phases[0] if phases else end_label(name) for phases in later])


def format_minutes(minutes: float) -> str:
    """Write three significant digits, always with a decimal point: 2.05, 111.0."""
    return str(float(f"{minutes:.3g}"))
