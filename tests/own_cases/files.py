"""Writes labels as each tool does, and small videos to put beside them."""

import csv
import io
import json
from xml.sax.saxutils import escape, quoteattr

import av
import numpy as np
import openpyxl
import pytest
from PIL import Image

from surgant import InputError
from surgant.data.checks import checked
from surgant.data.read import read_corpus

RATE = 25
PHASES = [(0, 20, "access"), (20, 45, "dissection"), (45, 60, "closure")]
HEADER = ("case", "start", "end", "label")
ROWS = [
    ("hernia 1", 0, 12.4, "Préparation"),
    ("hernia 1", 12.4, 75, "Dissection"),
    ("hernia 1", 80, 3725.52, "Mesh, flat"),
    ("hernia 2", 2, 61, "Préparation"),
    ("hernia 2", 61, 200, "Mesh, flat"),
]


def by_case(rows):
    cases = {}
    for case, *segment in rows:
        cases.setdefault(case, []).append(tuple(segment))
    return cases


def segments(data, track="phase", **options):
    """Each case's (start, end, label) as `surgant inspect` sees them."""
    cases = checked(read_corpus(data, **options)).cases
    return {name: [segment[:3] for segment in case.tracks[track]] for name, case in cases.items()}


def refusal(data, **options):
    with pytest.raises(InputError) as error:
        checked(read_corpus(data, **options))
    return str(error.value)


def write_table(path, rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def write_csv(folder, rows, header=HEADER, **options):
    return write_table(folder / "annotations.csv", [header, *rows], **options)


def write_tsv(folder, rows):
    return write_table(folder / "annotations.tsv", [HEADER, *rows], "\t")


def write_xlsx(folder, rows, time_format=None):
    book = openpyxl.Workbook()
    for row in (HEADER, *rows):
        book.active.append(row)
    for row in book.active.iter_rows(min_row=2, min_col=2, max_col=3) if time_format else ():
        for cell in row:
            cell.number_format = time_format
    book.save(folder / "annotations.xlsx")
    return folder / "annotations.xlsx"


def write_boris_aggregated(folder, rows):
    header = ("Observation id", "Subject", "Behavior", "Behavioral category", "Behavior type")
    events = [(case, "", label, "Not defined", "STATE", start, end) for case, start, end, label in rows]
    return write_table(folder / "events.csv", [(*header, "Start (s)", "Stop (s)"), *events])


def write_boris_tabular(folder, rows):
    for case, held in by_case(rows).items():
        events = [(end, "", label, "STOP") for _, end, label in held]
        events += [(start, "", label, "START") for start, _, label in held]
        preamble = [("Observation id", case), (), ("Time offset (s)", "0.0"), ()]
        table = [*preamble, ("Time", "Subject", "Behavior", "Status"), *sorted(events, key=lambda e: e[0])]
        path = write_table(folder / f"{case} events.tsv", table, "\t")
    return path


def eaf(slots, tiers, media='MEDIA_URL="file:///D:/theatre/a.mp4"'):
    order = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="ts{n}"' + ("/>" if ms is None else f' TIME_VALUE="{ms}"/>')
        for n, ms in enumerate(slots)
    )
    return (
        f'<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR {media} MIME_TYPE="video/mp4"/></HEADER>'
        f"<TIME_ORDER>{order}</TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>"
    )


def eaf_tier(name, labels):
    """Annotation n runs from slot 2n to slot 2n + 1."""
    annotations = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" TIME_SLOT_REF1="ts{2 * n}" '
        f'TIME_SLOT_REF2="ts{2 * n + 1}"><ANNOTATION_VALUE>{escape(label)}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for n, label in enumerate(labels)
    )
    return f'<TIER TIER_ID="{name}">{annotations}</TIER>'


def write_elan(folder, rows):
    for number, (case, held) in enumerate(by_case(rows).items()):
        slots = [round(1000 * time) for segment in held for time in segment[:2]]
        tier = eaf_tier("Phases", [label for *_, label in held])
        path = folder / f"session {number}.eaf"
        path.write_text(eaf(slots, tier, f'MEDIA_URL="file:///D:/theatre/{case}.mp4"'), "utf-8")
    return path


def cvat(case, body, task=""):
    meta = f"<meta><task><name>job</name>{task}</task><source>{case}.mp4</source></meta>"
    return f"<annotations><version>1.1</version>{meta}{body}</annotations>"


def write_cvat_video(folder, rows):
    for number, (case, held) in enumerate(by_case(rows).items()):
        tracks = "".join(
            f'<track label={quoteattr(label)}><box frame="{round(start * RATE)}" outside="0"/>'
            f'<box frame="{round(end * RATE)}" outside="1"/></track>'
            for start, end, label in held
        )
        (path := folder / f"task_{number}.xml").write_text(cvat(case, tracks), "utf-8")
    return path


def write_cvat_images(folder, rows):
    for number, (case, held) in enumerate(by_case(rows).items()):
        images = "".join(
            f'<image id="{frame}"><tag label={quoteattr(label)}/></image>'
            for start, end, label in held
            for frame in range(round(start * RATE), round(end * RATE))
        )
        (path := folder / f"task_{number}.xml").write_text(cvat(case, images), "utf-8")
    return path


def studio_annotation(held, **more):
    values = [
        {"ranges": [{"start": round(start * RATE) + 1, "end": round(end * RATE)}], "timelinelabels": [label]}
        for start, end, label in held
    ]
    results = [{"type": "timelinelabels", "from_name": "videoLabels", "value": value} for value in values]
    return {"result": results, **more}


def write_studio_tasks(folder, annotations_by_case):
    tasks = [
        {"data": {"video": f"/data/upload/3/0a1b2c3d-{case}.mp4"}, "annotations": annotations}
        for case, annotations in annotations_by_case.items()
    ]
    (path := folder / "project-3.json").write_text(json.dumps(tasks))
    return path


def write_label_studio(folder, rows):
    return write_studio_tasks(
        folder, {case: [studio_annotation(held)] for case, held in by_case(rows).items()}
    )


WRITERS = (
    write_csv,
    write_tsv,
    write_xlsx,
    write_boris_aggregated,
    write_boris_tabular,
    write_elan,
    write_cvat_video,
    write_cvat_images,
    write_label_studio,
)


def write_video(path, seconds, rate=1, level=lambda time: 128):
    """A grey video, whose `level` may change with time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=rate, width=32, height=16)
        for number in range(round(seconds * rate)):
            picture = np.full((16, 32, 3), level(number / rate), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
    return path


def write_frames(folder, numbers, level=lambda number: 128, pattern="{}.png"):
    """Grey pictures, whose `level` may change with their number."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Image.new("L", (8, 8), level(number)).save(folder / pattern.format(number))
    return folder


def label_at(time, phases=PHASES):
    return next(label for _, end, label in phases if time < end)


def sampled(rate, phases=PHASES):
    """The number and the label of each frame."""
    return [(frame, label_at(frame / rate, phases)) for frame in range(round(phases[-1][1] * rate))]


def notes(data, **options):
    return "\n".join(read_corpus(data, **options).notes)
