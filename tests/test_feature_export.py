import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from surgant.cli.main import main
from surgant.feature_export import export_features
from surgant.inference.checkpoint import load_checkpoint
from tests.report.examples import write_video

MODEL = Path(__file__).parent / "formats/1/recognition-only"


def features(*arguments):
    return main(["features", str(MODEL), *map(str, arguments)])


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "data" / "one.mp4", ("access", 9))


def test_the_file_holds_what_the_model_sees(operations, tmp_path, capsys):
    [video] = operations.rglob("synthetic_05.*")
    assert features(video, "--out", tmp_path) == 0
    path = tmp_path / "synthetic_05.safetensors"
    assert capsys.readouterr().out == f"{path}\n"
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
    arrays, checkpoint = load_file(path), load_checkpoint(MODEL)
    reading = checkpoint.read(video)
    assert (metadata["format_version"], metadata["case"]) == ("1", "synthetic_05")
    assert json.loads(metadata["labels"]) == {
        n: list(t.names) for n, t in checkpoint.procedure.tracks.items()
    }
    assert not any(str(operations) in text or str(MODEL) in text for text in metadata.values())
    np.testing.assert_array_equal(arrays["times"], reading.times)
    np.testing.assert_array_equal(arrays["features"], reading.features[:].float())
    for system in ("frame", "online", "offline"):
        scores = getattr(reading, system)
        np.testing.assert_allclose(arrays[f"{system}/phase"], np.exp(scores["phase"]), atol=1e-5)
        expected = 1 / (1 + np.exp(-scores["instrument"]))
        np.testing.assert_allclose(arrays[f"{system}/instrument"], expected, atol=1e-5)


def test_cannot_tell_is_nan_and_a_name_is_no_path(tmp_path):
    path = export_features(
        MODEL, write_video(tmp_path / "dark.mp4", (None, 9)), tmp_path / "out", name="../a"
    )
    assert path == tmp_path / "out" / ".._a.safetensors"
    assert np.isnan(load_file(path)["online/phase"]).all()


def test_a_damaged_video_in_the_data_does_not_stop_the_others(video, tmp_path, capsys):
    video.with_name("damaged.mp4").write_bytes(b"no video")
    rows = "".join(f"{case},0,9,not the model's\n" for case in ("damaged", "one", "unfilmed"))
    video.with_name("annotations.csv").write_text(f"case,start,end,label\n{rows}")
    assert features("--data", video.parent, "--out", tmp_path / "out") == 2
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["one.safetensors"]
    notes = capsys.readouterr().err
    assert all(words in notes for words in ("no video: unfilmed", "1 of 2 videos", "damaged.mp4"))


def test_only_an_earlier_export_of_the_same_video_is_replaced(video, tmp_path, capsys):
    path = tmp_path / "one.safetensors"
    assert features(video, "--out", tmp_path) == features(video, "--out", tmp_path) == 0
    other = export_features(MODEL, write_video(tmp_path / "other.mp4", ("repair", 5)), tmp_path)
    for write in (
        lambda: shutil.copy(other, path),
        lambda: save_file({"mine": np.ones(2)}, path),
        lambda: path.write_text("mine"),
    ):
        write()
        before = path.read_bytes()
        assert features(video, "--out", tmp_path) == 2
        assert "not an earlier export" in capsys.readouterr().err
        assert path.read_bytes() == before


def test_videos_or_data_are_needed_but_not_both(video, tmp_path, capsys):
    assert features("--out", tmp_path) == features(video, "--data", video.parent, "--out", tmp_path) == 2
    assert capsys.readouterr().err.count("either videos or --data") == 2
