"""The other ways in which people keep phases in an annotation tool."""

import zipfile

import pytest

from surgant.data.read import read_corpus
from tests.own_cases import files
from tests.own_cases.files import PHASES, cvat, notes, refusal, sampled, segments, write_table, write_video

OP1 = {"op1": PHASES}
TASK = "<stop_frame>299</stop_frame>"
BORIS_HEADER = ("Observation id", "Behavior", "Behavior type", "Start (s)", "Stop (s)")


@pytest.fixture
def export(tmp_path):
    """Writes CVAT's export beside a video of 300 frames."""
    write_video(tmp_path / "op1.mp4", 60, rate=5)

    def write(body, task=TASK):
        (tmp_path / "annotations.xml").write_text(cvat("op1", "".join(body), task))
        return tmp_path

    return write


def attributes(**values):
    return "".join(f'<attribute name="{name}">{value}</attribute>' for name, value in values.items())


def track(label, details):
    boxes = (f'<box frame="{5 * start}" outside="0">{details(name)}</box>' for start, _, name in PHASES)
    return f'<track label="{label}">{"".join(boxes)}</track>'


def tag(frame, label, name=None, details=""):
    name = name or f"frame_{frame:06}"
    return f'<image id="{frame}" name="{name}"><tag label="{label}">{details}</tag></image>'


@pytest.mark.parametrize(
    "body",
    [
        track("workflow", lambda name: attributes(phase=name, quality="good")),
        track("Phase", lambda name: attributes(value=name)),
        track("marker", lambda name: attributes(etapa=name, blurred="false")),
        track("Phase", lambda name: attributes(**{each: str(each == name).lower() for *_, each in PHASES})),
        [tag(frame, "Surgical phase", details=attributes(name=label)) for frame, label in sampled(5)],
        [tag(5 * start, "frame", details=attributes(Phase=label)) for start, _, label in PHASES],
        [tag(5 * start, label) for start, _, label in PHASES],
        [tag(frame, label) for start, end, label in PHASES for frame in (5 * start, 5 * end - 1)],
        [tag(frame, label) for frame, label in sampled(5)[::25]],
    ],
    ids=range(9),
)
def test_cvat_attributes_and_tags_at_changes(export, body):
    corpus = read_corpus(folder := export(body))
    assert segments(folder) == OP1 and list(corpus.procedure.tracks) == ["phase"]


def test_a_cvat_attribute_beside_labels_that_say_something(export):
    tags = [
        tag(frame, label, details=attributes(step=f"s{frame // 150}", side=frame % 2))
        for frame, label in sampled(5)
    ]
    assert segments(folder := export(tags)) == OP1
    assert segments(folder, "step") == {"op1": [(0, 30, "s0"), (30, 60, "s1")]}
    assert "the attribute 'side' changes, and is not read" in notes(folder)
    assert "'a', 'b' of 'marker' could each" in refusal(
        export(track("marker", lambda name: attributes(a=name, b=name)))
    )


@pytest.mark.parametrize(
    ("name", "label_fps"),
    [
        (lambda n: f"frame_{5 * n:06}.png", None),
        (lambda n: f"frame_{5 * n:06}.png", 1),
        (lambda n: f"op1/{5 * n + 1}.jpg", 5),
        (lambda n: f"img{n + 1:03}.jpg", 1),
        (lambda n: f"{n}.jpg", 1),
    ],
)
@pytest.mark.parametrize("at_changes", [False, True])
def test_a_cvat_task_of_extracted_pictures(export, name, label_fps, at_changes):
    tags = [tag(n, label, name(n)) for n, label in sampled(1) if not at_changes or n in (0, 20, 45)]
    assert segments(export(tags, "<stop_frame>59</stop_frame>"), label_fps=label_fps) == OP1


def test_pictures_that_were_renumbered_need_their_rate(export):
    tags = [tag(n, label, f"{n:03}.jpg") for n, label in sampled(1)]
    assert "Give --label-fps: 1 would" in refusal(export(tags, "<stop_frame>59</stop_frame>"))


def test_an_export_for_video_that_lost_its_tags(export):
    labels = "".join(f"<label><name>{name}</name><type>tag</type></label>" for name in ("open", "close"))
    task = f"{TASK}<labels>{labels}</labels>"
    boxes = [f'<track label="{name}"><box frame="9" outside="0"/></track>' for name in ("hook", "grasper")]
    for body in (boxes[:1], boxes):
        assert "drops the task's tags ('open', 'close'). In CVAT, export" in refusal(export(body, task))
    folder = export(track("workflow", lambda name: attributes(phase=name)), task)
    assert segments(folder) == OP1 and "drops the task's tags" in notes(folder)


def test_cvats_zip(export):
    folder = export(tag(frame, label) for frame, label in sampled(5))
    with zipfile.ZipFile(path := folder / "task_7.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("images/frame_000000.png", "")
        archive.write(folder / "annotations.xml", "annotations.xml")
    assert segments(folder) == OP1
    (folder / "annotations.xml").unlink()
    assert segments(folder) == segments(path) == OP1
    path.write_bytes(path.read_bytes()[:-30])
    assert "task_7.zip (is damaged" in refusal(folder)


@pytest.mark.parametrize(("behaviour", "column"), [("Phase", "Modifiers"), ("Operation", "Modifier #1")])
def test_boris_modifiers(tmp_path, behaviour, column):
    events = [("op1", behaviour, "STATE", *phase) for phase in PHASES]
    events.append(("op1", "Instrument", "STATE", 5, 9, "hook,clip"))
    path = write_table(tmp_path / "events.csv", [(*BORIS_HEADER, column), *events])
    assert segments(path) == OP1
    assert segments(path, "instrument") == {"op1": [(5, 9, "clip"), (5, 9, "hook")]}
    rows = [
        (time, behaviour, label, kind)
        for *times, label in PHASES
        for time, kind in zip(times, ("START", "STOP"), strict=True)
    ]
    path = write_table(
        tmp_path / "op1.csv",
        [("Time", "Behavior", column, "Status"), *sorted(rows, key=lambda row: (row[0], row[3]))],
    )
    assert segments(path) == OP1


@pytest.mark.parametrize(
    "write", [files.write_label_studio, files.write_cvat_video, files.write_elan, files.write_csv]
)
@pytest.mark.parametrize("again", [(20.4, 44.6), (20, 30), (30, 45)])
def test_a_region_that_was_drawn_twice(tmp_path, write, again):
    write(tmp_path, [("op1", *phase) for phase in (*PHASES, (*again, "dissection"))])
    if write is files.write_csv:
        write_video(tmp_path / "op1.mp4", 60)
    assert segments(tmp_path, label_fps=files.RATE) == OP1
    assert "overlap the same label" in notes(tmp_path, label_fps=files.RATE)


def test_an_overlap_that_costs_the_phase_track_is_named(tmp_path):
    files.write_label_studio(tmp_path, [("op1", *phase) for phase in (*PHASES, (30, 40, "closure"))])
    found = notes(tmp_path, label_fps=files.RATE)
    assert "frames 751-1000: 'closure' overlaps 'dissection' (frames 501-1125)" in found


def test_label_studio_labels_on_the_sound_are_in_seconds(tmp_path):
    values = [{"start": start, "end": end, "labels": [label]} for start, end, label in PHASES]
    results = [{"type": "labels", "from_name": "phase", "value": value} for value in values]
    results.append(
        {"type": "choices", "from_name": "step", "value": {"start": 0, "end": 20, "choices": ["ports"]}}
    )
    results.append(
        {"type": "videorectangle", "from_name": "box", "value": {"sequence": [], "labels": ["hook"]}}
    )
    files.write_studio_tasks(tmp_path, {"op1": [{"result": results}]})
    assert segments(tmp_path) == segments(tmp_path, label_fps=24) == OP1
    assert segments(tmp_path, "step") == {"op1": [(0, 20, "ports")]}
    assert "'box' marks no stretch of time" in notes(tmp_path)


def test_a_note_says_that_modifiers_replace_the_only_behaviour(tmp_path):
    header = ("Observation id", "Behavior", "Modifiers", "Start (s)", "Stop (s)")
    write_table(
        tmp_path / "events.csv", [header, ("op1", "suture", "left", 0, 9), ("op1", "suture", "right", 9, 20)]
    )
    assert "has only 'suture'" in notes(tmp_path)


def test_a_cell_that_lists_instruments_is_no_new_instrument(tmp_path):
    rows = [
        ("case", "start", "end", "instrument"),
        ("op1", 0, 9, "Grasper"),
        ("op1", 9, 20, "forceps, bipolar"),
    ]
    write_table(tmp_path / "tools.csv", rows)
    assert len(read_corpus(tmp_path).procedure.tracks["instrument"].names) == 2
    write_table(tmp_path / "tools.csv", [*rows, ("op1", 20, 30, "grasper, hook")])
    assert "'grasper, hook' seems to list several" in refusal(tmp_path)
