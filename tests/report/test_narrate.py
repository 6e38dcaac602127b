import base64
import io
import json
import re

import numpy as np
import pytest
import torch
from PIL import Image

from configuration_surgant import RecogniserConfig
from modeling_surgant.modeling_recogniser import Recogniser
from processing_surgant.frames import FrameSampling
from processing_surgant.processing_recogniser import RecogniserProcessor
from surgant import InputError
from surgant.analysis import load_analysis
from surgant.cli.main import main
from surgant.data.read import read_corpus
from surgant.evaluation import evaluate
from surgant.features import FrameEncoder
from surgant.inference import checkpoint as checkpoints
from surgant.inference.record import TrainingRecord
from surgant.report.folder import FILES
from surgant.report.narrate import narrate
from surgant.scoring.queries import QUERY_METRICS
from surgant.scoring.scorer import score_analysis
from surgant.video import fingerprint
from surgant.video.signatures import Signature
from tests.make_videos import ffmpeg
from tests.own_cases.files import write_frames
from tests.report.examples import PROCEDURE, timeline_of, workflow_of, write_video
from tests.tiny import VISION

OPERATION = (("access", 10), ("repair", 20), ("closure", 10))
SEGMENTS = [(0, 10, "access"), (10, 30, "repair"), (30, 40, "closure")]


def colour_checkpoint(crop=None, fps=1):
    """Takes red, green and blue for the three phases, and cannot tell in the dark."""
    config = RecogniserConfig(
        vision_config=VISION | {"model_type": "vit"},
        token_size=3,
        pooling="mean",
        tracks=[{"name": "phase", "size": 3, "exclusive": True}],
        workflow=workflow_of().to_dict(),
    )
    model = Recogniser(config)
    model.readout.frame_weight = 20 * torch.eye(3)
    model.out_of_domain = lambda colours: colours.sum(1) < 0.2
    sampling = FrameSampling(size=8, mean=(0, 0, 0), std=(1, 1, 1), crop=crop, fps=fps)
    checkpoint = checkpoints.Checkpoint(model, RecogniserProcessor(sampling, PROCEDURE))
    checkpoint.encoder = FrameEncoder(
        lambda pixels: pixels.mean((2, 3)), sampling, torch.nn.Linear(1, 1), "colour"
    )
    return checkpoint


@pytest.fixture
def command(monkeypatch):
    monkeypatch.setattr(checkpoints, "load_checkpoint", lambda _: colour_checkpoint())
    return lambda *arguments: main(["narrate", "model", *map(str, arguments)])


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "data" / "one.mp4", *OPERATION)


def document(folder):
    return json.loads((folder / "timeline.json").read_text())


def segments(folder):
    return [(each["start"], each["end"], each["label"]) for each in document(folder)["tracks"]["phase"]]


def test_one_video_is_reported_in_the_folder_itself(command, video, tmp_path, capsys):
    out = tmp_path / "out"
    assert command(video, "--out", out) == 0
    assert capsys.readouterr().out == f"{out / 'report.html'}\n"
    assert sorted(path.name for path in out.iterdir()) == sorted(FILES)
    assert (document(out)["case"], segments(out)) == ("one", SEGMENTS)
    assert not re.search("data:image|Against the true", (out / "report.html").read_text())


def test_videos_of_one_name_get_a_folder_each_and_a_damaged_one_is_named(command, tmp_path, capsys):
    videos = [
        write_video(tmp_path / place / "case.mp4", ("access", seconds))
        for place, seconds in (("monday", 3), ("a/friday", 4), ("b/friday", 5))
    ]
    (damaged := tmp_path / "damaged.mp4").write_bytes(b"no video")
    out = tmp_path / "out"
    assert command(damaged, *videos, videos[0], "--out", out) == 2
    assert re.search(r"1 of 4 videos:\s+\S*damaged\.mp4", capsys.readouterr().err)
    durations = {folder.name: document(folder)["duration"] for folder in out.iterdir()}
    assert durations == {"case-monday": 3, "case-friday-3": 4, "case-friday-4": 5}


def test_parts_are_joined_in_natural_order_and_a_gap_is_refused(command, tmp_path, capsys):
    parts = [write_video(tmp_path / "op" / f"part_{9 + n}.mp4", run) for n, run in enumerate(OPERATION)]
    out = tmp_path / "out"
    assert command(*sorted(parts), "--parts", "--out", out) == 0
    assert (document(out)["case"], segments(out)) == ("op", SEGMENTS)
    assert [part["start"] for part in document(out)["video"]["parts"]] == [0, 10, 30]
    assert command(*parts[::2], "--parts", "--out", tmp_path / "gap") == 2
    assert "part 10 is missing" in capsys.readouterr().err


def test_data_gives_the_truth_by_content_whatever_the_name(command, video, tmp_path, capsys):
    (video.parent / "annotations.csv").write_text("case,start,end,label\none,0,20,Access\none,20,40,REPAIR\n")
    (copy := tmp_path / "copy.mp4").write_bytes(video.read_bytes())
    namesake = write_video(tmp_path / "one.mp4", ("repair", 40))
    out = tmp_path / "out"
    assert command(copy, namesake, "--data", video.parent, "--out", out) == 0
    assert re.search(r"phase accuracy</dt>\s*<dd><b>50\.0%", (out / "copy" / "report.html").read_text())
    assert "Against the true" not in (out / "one" / "report.html").read_text()
    assert f"no labels for {namesake}" in capsys.readouterr().err


@pytest.mark.parametrize("fps", [1, 0.3, 3])  # the last two put samples between milliseconds
def test_the_page_and_the_saved_analysis_score_as_evaluate_does_across_blank_frames(tmp_path, fps):
    runs = [("access", 10), ("repair", 7), (None, 6), ("repair", 6), (None, 4), ("closure", 7)]
    video = write_video(tmp_path / "data" / "one.mp4", *runs)
    rows = "one,0,12.5,access\none,12.5,30,repair\none,31,39,closure\n"
    video.with_name("annotations.csv").write_text(f"case,start,end,label\n{rows}")
    checkpoint = colour_checkpoint(fps=fps)
    case = read_corpus(video.parent, procedure=PROCEDURE).cases["one"]
    page = narrate(checkpoint, video, tmp_path / "out", truth=case).read_text()
    assert [label for _, _, label in segments(tmp_path / "out")].count(None) == 2

    rows = evaluate(checkpoint, data=video.parent).rows
    offline, online = rows["offline"], rows["online"]
    assert (offline["phase_edit"], offline["phase_unparsed"]) == (100, 0)
    expected = [offline[f"phase_{metric}"] for metric in ("accuracy", "edit", "f1@50")]
    expected += [online["surgery_left_mae"], online["surgery_left_coverage"]]
    assert re.findall(r"<dd><b>([0-9.]+)", page) == [f"{value:.1f}" for value in expected]
    saved = load_analysis(tmp_path / "out" / "timeline.json")
    on_request = tuple(
        metric.rpartition("_")[0] for metric in QUERY_METRICS
    )  # an analysis holds none of these
    online = {name: score for name, score in online.items() if not name.startswith(on_request)}
    online = {name: score for name, score in online.items() if "_until_" not in name}
    assert score_analysis(saved, case.tracks) == {"online": online, "offline": offline}


def test_a_folder_names_its_case_however_many_parts_it_holds(command, tmp_path, capsys):
    write_video(tmp_path / "left" / "part_1.mp4", *OPERATION)
    for number, run in enumerate(OPERATION, 1):
        write_video(tmp_path / "right" / f"part_{number}.mp4", run)
    assert command(tmp_path / "left", tmp_path / "right", "--out", tmp_path / "out") == 0
    assert [document(tmp_path / "out" / name)["case"] for name in ("left", "right")] == ["left", "right"]
    assert re.findall(r"(\w+) is taken as one case in (\d)", capsys.readouterr().err) == [("right", "3")]


@pytest.mark.parametrize(("names", "expected"), [(["7"], "7"), (["7", "copy"], "copy")])
def test_labels_are_found_by_content_and_then_by_any_spelling(command, video, tmp_path, names, expected):
    video.with_name("copy.mp4").write_bytes(video.read_bytes())
    rows = "".join(f"{name},0,40,access\n" for name in names)
    video.with_name("annotations.csv").write_text(f"case,start,end,label\n{rows}")
    assert command(video.rename(tmp_path / "007.mp4"), "--data", video.parent, "--out", tmp_path / "out") == 0
    assert document(tmp_path / "out")["case"] == expected


def test_labels_that_do_not_fit_the_video_are_refused(command, video, tmp_path, capsys):
    (sheet := tmp_path / "annotations.csv").write_text("case,start,end,label\nONE,0,400,access\n")
    assert command(video, "--data", sheet, "--out", tmp_path / "out") == 2
    assert "the labels end at 6:40" in capsys.readouterr().err
    with pytest.raises(InputError, match="`lunch`, unknown to the model"):
        narrate(colour_checkpoint(), video, tmp_path / "out", truth={"phase": timeline_of(("lunch", 40))})


@pytest.mark.parametrize(
    ("runs", "expected", "words"),
    [
        ([("access", 1)], [(0, 1, "access")], "only part of an operation"),
        ([(None, 30)], [(0, 30, None)], "cannot tell the phase at any point"),
    ],
)
def test_one_frame_and_darkness_give_sensible_reports(tmp_path, runs, expected, words):
    narrate(colour_checkpoint(), write_video(tmp_path / "odd.mp4", *runs), tmp_path, thumbnails=True)
    assert segments(tmp_path) == expected
    assert words in (tmp_path / "narrative.md").read_text()


def test_thumbnails_show_the_crop_of_each_sentence_that_the_model_could_see(tmp_path):
    video = write_video(tmp_path / "one.mp4", ("access", 25), (None, 25), ("repair", 25))
    page = narrate(colour_checkpoint(crop=(0, 0, 32, 16)), video, tmp_path, thumbnails=True).read_text()
    pictures = [Image.open(io.BytesIO(base64.b64decode(each))) for each in re.findall('base64,(.+?)"', page)]
    assert [(picture.size, np.argmax(picture.getpixel((5, 5)))) for picture in pictures] == [
        ((32, 16), 0),
        ((32, 16), 1),
    ]


def test_a_synthetic_video_and_a_training_video_are_marked(video, tmp_path):
    narrate(colour_checkpoint(), video, tmp_path)
    assert len(document(tmp_path)["notices"]) == 1
    checkpoint = colour_checkpoint()
    checkpoint.record = TrainingRecord(trained_on=[fingerprint(video)])
    narrate(checkpoint, video, tmp_path, synthetic=True)
    assert re.search(
        "Synthetic video.*trained or validated on this video", " ".join(document(tmp_path)["notices"])
    )


def test_a_training_video_that_was_encoded_again_is_marked(operations, tmp_path):
    checkpoint, original = colour_checkpoint(), operations / "synthetic_01.mp4"
    checkpoint.record = TrainingRecord(trained_on=[Signature.of([original]).to_text()])
    ffmpeg("-i", original, "-vf scale=160:-2", tmp_path / "copy.mp4")
    narrate(checkpoint, tmp_path / "copy.mp4", tmp_path / "report")
    assert "trained or validated on this video" in " ".join(document(tmp_path / "report")["notices"])


def test_a_taken_folder_is_refused_before_the_model_is_loaded(video, tmp_path):
    (tmp_path / "narrative.md").write_text("mine")
    with pytest.raises(InputError, match=r"narrative\.md is not part"):
        narrate(tmp_path / "no model", video, tmp_path)


def test_a_model_without_a_workflow_is_refused(video, tmp_path):
    checkpoint = colour_checkpoint()
    checkpoint.workflow = None
    with pytest.raises(InputError, match="no workflow model"):
        narrate(checkpoint, video, tmp_path)


def test_a_model_that_recognises_only_instruments_is_refused(video, tmp_path):
    checkpoint = colour_checkpoint()
    checkpoint.recogniser.config.tracks = [{"name": "instrument", "size": 3, "exclusive": False}]
    with pytest.raises(InputError, match="learnt no phase from video"):
        narrate(checkpoint, video, tmp_path)


def test_a_trained_checkpoint_reports_an_unseen_case(trained_run, operations, tmp_path):
    [video] = operations.rglob("synthetic_05.*")
    assert (
        main(["narrate", str(trained_run), str(video), "--data", str(operations), "--out", str(tmp_path)])
        == 0
    )
    assert (document(tmp_path)["model"], segments(tmp_path)[-1][1]) == ("run", document(tmp_path)["duration"])
    assert re.search("The forecast at.*Against the true labels", (tmp_path / "report.html").read_text(), re.S)


def test_a_folder_of_cases_gives_a_report_each(command, tmp_path):
    for name, run in zip(("case 1", "case 2_part1", "case 2_part2"), OPERATION, strict=True):
        write_video(tmp_path / "videos" / f"{name}.mp4", run)
    out = tmp_path / "out"
    assert command(tmp_path / "videos", "--out", out) == 0
    found = {each.name: (document(each)["case"], document(each)["duration"]) for each in out.iterdir()}
    assert found == {"case 1": ("case 1", 10), "case 2": ("case 2", 30)}


def test_a_folder_of_frames_has_the_rate_that_is_given_or_a_note(command, tmp_path, capsys):
    frames = write_frames(tmp_path / "frames", range(1, 51))
    assert command(frames, "--out", tmp_path / "slow") == 0
    assert "taken as a picture a second" in capsys.readouterr().err
    assert command(frames, "--frames-fps", 25, "--out", tmp_path / "fast") == 0
    assert [document(tmp_path / name)["duration"] for name in ("slow", "fast")] == [50, 2]
