"""Synthetic operations, and recognisers that get them partly wrong."""

import numpy as np

from surgant.data.timeline import Segment, Timeline

PHASES = {"phase": ("open", "expose", "cut", "clean", "close")}
PHASE_SECONDS = (60, 300, 120, 90, 60)
NESTED = {"phase": ("in", "work", "out"), "step": (*(f"step {n}" for n in range(13)), "bleeding")}


def segments(*visits):
    """Lay `(label, seconds)` end to end."""
    ends = np.cumsum([seconds for _, seconds in visits]).tolist()
    return [(start, end, label) for start, end, (label, _) in zip([0, *ends], ends, visits, strict=False)]


def phase_case(rng, pace=1.0):
    seconds = np.array(PHASE_SECONDS) * pace * rng.lognormal(0, 0.25) * rng.lognormal(0, 0.45, 5)
    return {"phase": segments(*zip(PHASES["phase"], np.ceil(seconds), strict=True))}


def nested_case(rng, pace=1.0):
    """Steps are skipped and returned to, and bleeding keeps the phase that it interrupts."""
    visits = []
    for step in range(13):
        numbers = [step, step - 1, step] if step and rng.random() < 0.2 else [step] * (rng.random() < 0.9)
        visits += [(NESTED["phase"][number // 5], NESTED["step"][number]) for number in numbers]
        if visits and rng.random() < 0.2:
            visits.append((visits[-1][0], "bleeding"))
    seconds = np.ceil(60 * pace * rng.lognormal(0, 0.5, len(visits)))
    columns = zip(NESTED, zip(*visits, strict=True), strict=True)
    return {track: segments(*zip(labels, seconds, strict=True)) for track, labels in columns}


def ids_at(track, names, times):
    return Timeline(Segment(*segment) for segment in track).label_ids(times, names)


def hard(ids, names):
    return np.where(np.asarray(ids)[:, None] == np.arange(len(names)), 0.0, -20.0)


def recognise(rng, track, names, times, wrong=0.25, run=8):
    """Return hard scores in which a share `wrong` of the `run`-second stretches names any label."""
    stretch = (np.asarray(times) // run).astype(int)
    is_wrong, said = rng.random(stretch[-1] + 1) < wrong, rng.integers(len(names), size=stretch[-1] + 1)
    return hard(np.where(is_wrong[stretch], said[stretch], ids_at(track, names, times)), names)


def watched(case, labels, *, fps=1, wrong=0.0, seed=0):
    """Return a case's sample times and a recogniser's scores on each track of `labels`."""
    rng = np.random.default_rng(seed)
    times = np.arange(max(track[-1][1] for track in case.values()) * fps) / fps
    return times, {track: recognise(rng, case[track], names, times, wrong) for track, names in labels.items()}


def numbers(forecast):
    """Return everything that a forecast says, as one vector."""
    choices = [*forecast.current.values(), *forecast.next.values(), forecast.remaining_phases]
    chances = [choice.probabilities for choice in choices if choice]
    return np.concatenate(
        [[forecast.time, len(forecast.seen)], *chances, *forecast.left.values(), forecast.surgery_left]
    )
