import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surgant.data.read import read_corpus
from tests.own_cases import files
from tests.own_cases.files import RATE, by_case, refusal, segments, write_table, write_video

BORIS_HEADER = ("Observation id", "Behavior", "Behavior type", "Start (s)", "Stop (s)")


@st.composite
def label_sets(draw):
    rows = []
    for case in ("hernia 1", "hernia 2"):
        labels = draw(st.permutations(["Préparation", "cut & <tie>", 'mesh; "flat", left']))
        frame = 0
        for label in labels:
            first = frame + draw(st.integers(0, 30))
            frame = first + draw(st.integers(1, 60))
            rows.append((case, first / RATE, frame / RATE, label))
    return rows


@pytest.mark.parametrize("write", files.WRITERS)
@settings(max_examples=8)
@given(rows=label_sets())
def test_one_set_of_labels_gives_identical_segments_in_each_format(tmp_path_factory, write, rows):
    write(folder := tmp_path_factory.mktemp("cases"), rows)
    assert segments(folder, label_fps=RATE) == by_case(rows)


def test_files_that_label_the_same_case_must_agree(tmp_path):
    files.write_csv(tmp_path, files.ROWS)
    files.write_elan(tmp_path, files.ROWS)
    assert segments(tmp_path) == by_case(files.ROWS)
    files.write_elan(tmp_path, files.ROWS[:-1])
    assert "both label hernia 2, and differ from 1:01 on" in refusal(tmp_path)


def test_overlapping_behaviours_are_not_exclusive_but_a_late_stop_is(tmp_path):
    files.write_boris_aggregated(tmp_path, [("a", 0, 5.2, "open"), ("a", 5, 9, "close")])
    assert segments(tmp_path) == {"a": [(0, 5, "open"), (5, 9, "close")]}
    files.write_boris_aggregated(tmp_path, [("a", 0, 7, "open"), ("a", 5, 9, "close")])
    assert segments(tmp_path, "behaviour") == {"a": [(0, 7, "open"), (5, 9, "close")]}
    assert not read_corpus(tmp_path).procedure.tracks["behaviour"].exclusive


def test_boris_times_run_across_its_media_files(tmp_path):
    parts = (write_video(tmp_path / "later name.mp4", 10), write_video(tmp_path / "earlier name.mp4", 10))
    about = ("player #1:D:\\op\\later name.mp4;D:\\op\\earlier name.mp4|player #2:room.mp4", 100)
    events = [("obs", "open", "STATE", 102, 118, *about), ("obs", "bleed", "POINT", 103, 103, *about)]
    write_table(tmp_path / "events.csv", [(*BORIS_HEADER, "Source", "Time offset (s)"), *events])
    assert segments(tmp_path) == {"obs": [(2, 18, "open")]}
    assert read_corpus(tmp_path).cases["obs"].parts == parts
    parts[1].unlink()
    assert "earlier name.mp4 too, which is not there" in refusal(tmp_path)


def test_boris_events_without_a_length(tmp_path):
    path = write_table(tmp_path / "events.csv", [BORIS_HEADER, ("a", "bleed", "POINT", 3, 3)])
    assert "define the behaviours as state events" in refusal(path)
    write_table(path, [("Time", "Behavior", "Status"), (1, "open", "STOP"), (2, "close", "START")])
    message = refusal(path)
    assert "row 2: this STOP of 'open' has no partner" in message
    assert "row 3: 'close' starts and never stops" in message


def test_elan_origin_dependent_tiers_and_slots_without_a_time(tmp_path):
    steps = (
        '<TIER TIER_ID="step"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="b" ANNOTATION_REF="a0">'
        "<ANNOTATION_VALUE>cut</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>"
    )
    tiers = files.eaf_tier("default", ["open", "close"]) + steps
    path = tmp_path / "session.eaf"
    path.write_text(files.eaf([0, 2000, 2000, None], tiers, 'MEDIA_URL="a%20b.mp4" TIME_ORIGIN="1500"'))
    assert segments(path) == {"a b": [(1.5, 3.5, "open")]}
    assert segments(path, "step") == {"a b": [(1.5, 3.5, "cut")]}
    assert "1 annotations have no times" in read_corpus(path).notes[0]
    path.write_text(files.eaf([0, 1], files.eaf_tier("default", [""])))
    assert "In ELAN" in refusal(path)


def test_cvat_takes_the_rate_from_the_video_or_the_flag(tmp_path):
    track = '<track label="open"><box frame="4" outside="0"/></track>'
    (tmp_path / "annotations.xml").write_text(files.cvat("a", track, "<stop_frame>19</stop_frame>"))
    assert "--label-fps" in refusal(tmp_path)
    write_video(tmp_path / "a.mp4", 10, rate=2)
    assert segments(tmp_path) == {"a": [(2, 10, "open")]}
    assert segments(tmp_path, label_fps=2.5) == {"a": [(1.6, 8, "open")]}


def test_a_cvat_tag_holds_over_the_frames_that_the_task_skips(tmp_path):
    images = "".join(f'<image id="{frame}"><tag label="open"/></image>' for frame in (10, 15, 25))
    path = tmp_path / "annotations.xml"
    path.write_text(files.cvat("a", images, "<stop_frame>26</stop_frame><frame_filter>step=5</frame_filter>"))
    assert segments(path, label_fps=1) == {"a": [(10, 20, "open"), (25, 27, "open")]}
    path.write_text(files.cvat("a", '<image id="0"><box label="hook"/></image>'))
    assert "CVAT for images 1.1" in refusal(path)


def test_label_studio_never_takes_the_videos_rate(tmp_path):
    files.write_label_studio(tmp_path, [("a", 0, 4, "open")])
    write_video(tmp_path / "a.mp4", 4, rate=RATE)
    assert "Give --label-fps" in refusal(tmp_path)


def test_label_studio_annotators(tmp_path):
    def read(outcome, *annotations):
        return outcome(files.write_studio_tasks(tmp_path, {"a": annotations, "b": []}), label_fps=RATE)

    right, wrong = files.studio_annotation([(0, 4, "open")]), files.studio_annotation([(0, 5, "open")])
    right["result"] += [{"type": "timelinelabels", "value": {"timelinelabels": ["x"]}}, {"type": "choices"}]
    expected = {"a": [(0, 4, "open")]}
    assert read(segments, right, right, wrong | {"was_cancelled": True}) == expected
    assert read(segments, wrong, right | {"ground_truth": True}) == expected
    assert "task 1: it has 2 annotations that differ" in read(refusal, right, wrong)
    assert "has no labelled ranges" in read(refusal, right | {"was_cancelled": True})


def test_label_studio_keeps_a_date_that_looks_like_an_upload_hash(tmp_path):
    task = {"data": {"clip": "/data/local-files/?d=op/20240105-a.mp4"}}
    task["annotations"] = [files.studio_annotation([(0, 4, "open")])]
    (tmp_path / "export.json").write_text(json.dumps([task]))
    assert list(segments(tmp_path, label_fps=RATE)) == ["20240105-a"]


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "track", "exclusive", "count", "first"),
    [
        ("boris/legacy_aggregated_two_media.tsv", "behaviour", False, 10, (1.8, 8.125)),
        ("boris/v9_aggregated_two_media.csv", "behaviour", False, 10, (1.8, 8.125)),
        ("boris/legacy_tabular_with_preamble.csv", "phase", True, 4, (3.3, 7.75)),
        ("boris/v9_tabular.csv", "phase", True, 4, (3.3, 7.75)),
        ("cvat/for_video_step3.xml", "behaviour", False, 3, (10 / RATE, 13 / RATE)),
        ("elan/gaps_example1.eaf", "clip_name", True, 1, (0.019, 3.019)),
    ],
)
def test_real_exports_that_are_read(real_data, name, track, exclusive, count, first):
    corpus = read_corpus(real_data / "annotation-exports" / name, label_fps=RATE)
    (case,) = corpus.cases.values()
    assert corpus.procedure.tracks[track].exclusive == exclusive
    assert (len(case.tracks[track]), case.tracks[track].segments[0][:2]) == (count, first)


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("cvat/for_video_step3.xml", "--label-fps"),
        ("cvat/for_images_project.xml", "tag the frames and export"),
        ("elan/tab_column_per_tier.txt", ".eaf"),
        ("label_studio/timeline_labels_vendor_fixture.json", "Export > JSON"),
    ],
)
def test_real_exports_that_are_refused(real_data, name, remedy):
    assert remedy in refusal(real_data / "annotation-exports" / name)
