"""Analyses, videos and a recogniser small enough to check by eye."""

from itertools import accumulate

import av
import numpy as np

from modeling_surgant.workflow import Usual
from processing_surgant.procedure import Label, Procedure, Track
from surgant.analysis import Analysis, Part
from surgant.data.case import Case
from surgant.data.timeline import Segment, Timeline
from surgant.inference.workflows import fit_workflow

PHASES = ("access", "repair", "closure")
COLOURS = {"access": (255, 0, 0), "repair": (0, 255, 0), "closure": (0, 0, 255), None: (0, 0, 0)}
AWKWARD = (
    "</script><b id=injected>x</b>",
    "a --> b, \"quoted\" & 'single'",
    "=SUM(A1:A2)",
    "*stars* [link](x) {0} {{ 7 }}",
    "Größe 縫合",
)


def procedure_of(**tracks):
    return Procedure(
        "test operation",
        {
            track: Track(
                track, tuple(Label(name, (f"Doing {name}.",)) for name in names), track != "instrument"
            )
            for track, names in tracks.items()
        },
    )


PROCEDURE = procedure_of(phase=PHASES, instrument=("hook", "clip"))


def timeline_of(*runs):
    """Lay (label, seconds[, confidence]) end to end. The label None is a gap."""
    starts = [0, *accumulate(run[1] for run in runs)]
    return Timeline(
        Segment(start, start + seconds, label, confidence[0] if confidence else 0.95)
        for start, (label, seconds, *confidence) in zip(starts, runs, strict=False)
        if label is not None
    )


def analysis_of(*runs, track="phase", also=None, **fields):
    labels = list(dict.fromkeys(run[0] for run in runs if run[0]))
    defaults = {
        "case": "case 1",
        "model": "tiny",
        "procedure": PROCEDURE if set(labels) <= set(PHASES) else procedure_of(**{track: labels}),
        "duration": sum(run[1] for run in runs),
        "parts": (Part("case 1.mp4", 0.0),),
        "fingerprint": "abc",
        "timelines": {track: timeline_of(*runs), **(also or {})},
    }
    return Analysis(**defaults | fields)


def usual(median, cases=10, share=1.0):
    return Usual(share, cases, median, 0.8 * median, 1.25 * median, 1.0)


def workflow_of(procedure=PROCEDURE):
    """Fit on cases whose three phases take about 10, 20 and 10 seconds."""
    cases = []
    for pace in (0.8, 0.9, 1.0, 1.1, 1.2):
        phases = timeline_of(("access", 10 * pace), ("repair", 20 * pace), ("closure", 10 * pace))
        tools = Timeline([Segment(0, 10 * pace, "hook"), Segment(10 * pace, 30 * pace, "clip")])
        cases.append(Case(str(pace), {"phase": phases, "instrument": tools}))
    return fit_workflow(procedure, cases)


def write_video(path, *runs):
    """Write a frame a second, in the colour of each (phase, seconds)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("mpeg4" if path.suffix == ".avi" else "libx264", 1, width=64, height=48)
        for label, seconds in runs:
            for _ in range(seconds):
                picture = np.full((48, 64, 3), COLOURS[label], np.uint8)
                file.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        file.mux(stream.encode())
    return path


def spans(timeline):
    return [segment[:3] for segment in timeline]
