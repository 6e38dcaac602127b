"""Writes synthetic operations, which vary in order and length, in the layout for a user's own cases."""

import csv
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

import av
import numpy as np

from processing_surgant.procedure import INSTRUMENT, PROCEDURE_FILE
from surgant.data.timeline import Segment, Timeline
from surgant.demo.scene import HEIGHT, WIDTH, Scene
from surgant.storage import atomic_path

# Each phase's usual seconds and its instruments.
_PHASES = {
    "inspection": (50, ()),
    "dissection": (170, ("grasper", "hook")),
    "clipping": (70, ("grasper", "clip applier")),
    "resection": (110, ("grasper", "scissors")),
    "irrigation": (45, ("irrigator",)),
    "retrieval": (60, ("grasper", "bag")),
}
_ORDERS = (
    ("inspection", "dissection", "clipping", "resection", "irrigation", "retrieval"),
    ("inspection", "dissection", "clipping", "resection", "retrieval"),
    (
        "inspection",
        "dissection",
        "irrigation",
        "dissection",
        "clipping",
        "resection",
        "irrigation",
        "retrieval",
    ),
    ("inspection", "dissection", "clipping", "resection", "retrieval", "irrigation"),
    ("dissection", "clipping", "resection", "irrigation", "retrieval"),
)


def case_name(number: int) -> str:
    """Return the name of the operation with this number, from 1."""
    return f"synthetic_{number:02d}"


def write_operations(
    folder: Path,
    count: int,
    *,
    frame_seconds: float = 4,
    last_frame_seconds: float | None = None,
    pace: float = 1,
) -> None:
    """Write `count` videos, annotations.csv and procedure.yaml. `pace` scales every duration.

    The last video may have more frames than the others, for people to watch.
    """
    rows: list[tuple] = [("case", "track", "start", "end", "label")]
    for number in range(1, count + 1):
        random, name = np.random.default_rng(number), case_name(number)
        phases = _phases(_ORDERS[(number - 1) % len(_ORDERS)], pace * random.lognormal(0, 0.25), random)
        interval = (last_frame_seconds if number == count else None) or frame_seconds
        _write_video(folder / f"{name}.mp4", Scene(random), phases, interval)
        for start, end, phase, _ in phases:
            rows.append((name, "phase", start, end, phase))
            rows += [(name, INSTRUMENT, start, end, instrument) for instrument in _PHASES[phase][1]]
    (folder / PROCEDURE_FILE).write_bytes(files(__package__).joinpath(PROCEDURE_FILE).read_bytes())
    with atomic_path(folder / "annotations.csv") as scratch, scratch.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def _phases(order: tuple[str, ...], pace: float, random: np.random.Generator) -> Timeline:
    lengths = [_PHASES[name][0] / order.count(name) * pace * random.lognormal(0, 0.2) for name in order]
    bounds = np.cumsum([0, *(4 * max(1, round(length / 4)) for length in lengths)]).tolist()
    return Timeline(map(Segment, bounds, bounds[1:], order))


def _write_video(path: Path, scene: Scene, phases: Timeline, interval: float) -> None:
    totals = {name: sum(s.end - s.start for s in phases if s.label == name) for name in _PHASES}
    with atomic_path(path) as scratch, av.open(str(scratch), "w", format="mp4") as container:
        stream = container.add_stream("libx264", 1 / Fraction(interval), {"preset": "veryfast", "g": "50"})
        stream.codec_context.width, stream.codec_context.height = WIDTH, HEIGHT
        for start, end, phase, _ in phases:
            for time in np.arange(start, end, interval):
                done = dict.fromkeys(_PHASES, 0.0)
                for segment in phases:
                    done[segment.label] += (np.clip(time, *segment[:2]) - segment.start) / totals[
                        segment.label
                    ]
                picture = scene.draw(time, phase, done, _PHASES[phase][1])
                container.mux(stream.encode(av.VideoFrame.from_image(picture)))
        container.mux(stream.encode())
