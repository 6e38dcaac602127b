import json

import pytest
from PIL import Image

from surgant import InputError
from surgant.data.read import read_corpus
from tests.own_cases.files import write_video


def entry(start, end, name, number):
    return {"start": 1000 * start, "end": 1000 * end, "label_name": name, "label_id": number}


PHASES = [
    entry(2, 11, "preparation", 0),
    entry(4, 6, "out_of_body", 12),
    entry(10, 40, "gastric_pouch_creation", 1),
    entry(12, 13, "severe_index", 13),
    entry(20, 30, "other_intervention", 11),
]
STEPS = [entry(2, 10, "s0_null_step", 0), entry(10, 40, "s6_horizontal_stapling", 6)]


def write_case(folder, name, phases=PHASES):
    site = {"B": "bern", "S": "strasbourg"}[name[0]]
    path = folder / "labels" / site / "labels_by70" / f"{name}.mp4.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"phases": phases, "steps": STEPS}))
    return path


@pytest.mark.parametrize("below", ["", "labels", "labels/bern", "labels/bern/labels_by70/BBP01.mp4.json"])
def test_phases_take_turns_and_what_lies_on_top_is_no_phase(tmp_path, below):
    write_case(tmp_path, "BBP01")
    case = read_corpus(tmp_path / below).cases["BBP01"]
    assert [segment[:3] for segment in case.tracks["phase"]] == [
        (2, 10, "preparation"),
        (10, 20, "gastric pouch creation"),
        (20, 30, "other intervention"),
        (30, 40, "gastric pouch creation"),
    ]
    assert [segment.label for segment in case.tracks["step"]] == ["null step", "horizontal stapling"]
    assert [segment[:2] for segment in case.out_of_view] == [(4, 6)]


def test_sites_videos_and_frames_are_found(tmp_path):
    for name in ("BBP01", "SBP01", "SBP02"):
        write_case(tmp_path, name)
    top = tmp_path / "datasets" / "MultiBypass140"
    video, frames = top / "BernBypass70/videos/BBP01.mp4", top / "StrasBypass70/frames/SBP01"
    video.parent.mkdir(parents=True)
    frames.mkdir(parents=True)
    write_video(video, 40)
    for number in range(1, 41):
        Image.new("RGB", (8, 8)).save(frames / f"SBP01_{number:08}.jpg")
    cases = read_corpus(tmp_path).cases.values()
    assert [case.parts for case in cases] == [(video,), (frames,), ()]
    assert [case.metadata["site"] for case in cases] == ["bern", "strasbourg", "strasbourg"]


@pytest.mark.parametrize(
    ("phase", "message"),
    [
        (entry(5, 2, "preparation", 0), "end after the start"),
        (entry(0, 50_000, "preparation", 0), "12 hours"),
        (entry(0, 5, "lunch", 0), "'lunch' is not a phase"),
        (entry(0, 5, "", 14), "label_id from 0 to 13"),
        ({"label_id": 0}, "needs a start"),
        ("preparation", "needs a start"),
    ],
)
def test_a_bad_entry_is_refused(tmp_path, phase, message):
    write_case(tmp_path, "BBP01", [phase])
    with pytest.raises(InputError, match=f"BBP01.*{message}"):
        read_corpus(tmp_path)


def test_a_file_that_is_cut_off_is_refused(tmp_path):
    path = write_case(tmp_path, "BBP01")
    path.write_text(path.read_text()[:-9])
    with pytest.raises(InputError, match="is not JSON"):
        read_corpus(tmp_path)
