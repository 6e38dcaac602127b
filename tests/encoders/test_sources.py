"""Our own runs as encoders, preprocessing, and what is no encoder."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from torch.nn.functional import normalize
from torch.testing import assert_close
from transformers import CLIPModel

from surgant import InputError
from surgant.cli.main import main
from surgant.inference import loading
from surgant.inference.encoders import load_encoder
from surgant.inference.model_files import load_model, load_parts
from tests.clip.tiny_clip import write_clip
from tests.encoders.backbones import pictures

FORMAT_1 = Path(__file__).parents[1] / "formats" / "1"


def assert_gives_its_backbone(run, tuned_blocks):
    (recogniser, sampling), (model, processor) = load_encoder(str(run)), load_parts(run)
    assert_close(
        recogniser.vision_tower.state_dict(), getattr(model, "recogniser", model).vision_tower.state_dict()
    )
    assert (sampling.size, sampling.mean) == (processor.sampling.size, processor.sampling.mean)
    assert recogniser.config.tuned_blocks == tuned_blocks
    assert recogniser.readout is None and recogniser.label_head is None


@pytest.mark.parametrize(("name", "tuned_blocks"), [("surgant", 0), ("recognition-only", 0), ("clip", 2)])
def test_a_format_1_run_is_an_encoder(name, tuned_blocks):
    assert_gives_its_backbone(FORMAT_1 / name, tuned_blocks)


def test_a_run_is_an_encoder(frozen_run, tuned_run, train):
    assert_gives_its_backbone(frozen_run("resnet"), 0)
    assert_gives_its_backbone(tuned_run("vit"), 2)
    assert_gives_its_backbone(train(tuned_run("vit"), "--recognition-only"), 2)


def test_a_staged_clip_and_its_stage_are_encoders(operations, tmp_path):
    run, flags = tmp_path / "run", "--trained-blocks 1 --tuned-blocks 2 --max-steps 3 --tuning-batch-size 4"
    flags += " --train-cases 1 --validation-cases none --test-cases none --fps 0.25 --use-cpu"
    paths = ["--stages", operations, "--clip", write_clip(tmp_path / "clip"), "--output-dir", run]
    assert main(["train-clip", *map(str, paths), *flags.split()]) == 0
    assert_gives_its_backbone(run, 2)

    stage, _ = load_encoder(str(run / "stages/1"), pooling="embedding")
    stock = CLIPModel.from_pretrained(run / "stages/1").get_image_features(pictures(size=24)).pooler_output
    assert_close(stage.get_frame_features(pictures(size=24)), normalize(stock))
    assert (stage.config.tuned_blocks, stage.config.feature_size) == (1, 16)


def test_a_small_export_fetches_the_same_encoder_or_is_refused(
    source, frozen_run, tmp_path, monkeypatch, capsys
):
    run = shutil.copytree(frozen_run("vit"), tmp_path / "run")
    export = ["export", str(run), "--trained-only", "--out", str(tmp_path / "small")]
    assert main(export) == 2
    assert "not from the Hub" in capsys.readouterr().err

    record = json.loads((run / "training_record.json").read_text())
    record["backbones"]["encoder"] = {"name": "lab/model", "revision": "first"}
    (run / "training_record.json").write_text(json.dumps(record))
    monkeypatch.setattr(loading, "model_info", lambda *args, **kwargs: None)
    monkeypatch.setattr(loading, "snapshot_download", lambda *args, **kwargs: source("dinov2"))
    assert main(export) == 2
    assert "differs from lab/model" in capsys.readouterr().err

    monkeypatch.setattr(loading, "snapshot_download", lambda *args, **kwargs: frozen_run("vit"))
    assert main(export) == 0
    assert_close(load_model(tmp_path / "small").state_dict(), load_model(run).state_dict())


@pytest.mark.parametrize(
    ("file", "saved", "size", "mean"),
    [
        ("preprocessor", {"size": 48, "image_mean": [0.1] * 3}, 48, 0.1),
        ("preprocessor", {"size": {"shortest_edge": 64}, "crop_size": {"height": 48, "width": 48}}, 48, 0.5),
        ("preprocessor", {"size": {"height": 64}, "crop_size": 48, "do_center_crop": False}, 64, 0.5),
        ("preprocessor", {"do_normalize": False, "image_mean": [0.1] * 3}, 32, 0.0),
        ("processor", {"image_processor": {"image_mean": [0.2] * 3}}, 32, 0.2),
    ],
)
def test_size_and_colours_are_the_image_processors(source, tmp_path, file, saved, size, mean):
    folder = shutil.copytree(source("vit"), tmp_path / "vit")
    (folder / f"{file}_config.json").write_text(json.dumps(saved))
    _, sampling = load_encoder(str(folder))
    assert (sampling.size, sampling.mean) == (size, (mean,) * 3)


@pytest.mark.parametrize("flags", ["--image-mean 1 1", "--image-mean 124 116 104", "--image-std 1 0 1"])
def test_impossible_colours_are_refused(flags, training_flags, tmp_path, capsys):
    assert main(["train", *training_flags, *flags.split(), "--output-dir", str(tmp_path)]) == 2
    assert "R G B from 0 to 1" in capsys.readouterr().err


def test_what_cannot_encode_is_refused(source, backbone):
    with pytest.raises(InputError, match="`gpt2` model, which is no image backbone"):
        load_encoder(backbone("gpt2"))
    with pytest.raises(InputError, match="cannot encode a picture of 4 pixels"):
        load_encoder(source("dinov2"), 4)
    with pytest.raises(InputError, match="nothing for --pooling embedding"):
        load_encoder(source("dinov2"), pooling="embedding")


def test_without_timm_the_extra_is_named(source, frozen_run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(InputError, match=r"\.\[timm\]"):
        load_encoder(f"{source('vit')}/model.safetensors", architecture="resnet18")
    config = {"architecture": "from_a_later_timm", "pretrained_cfg": {}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    shutil.copy(f"{source('vit')}/model.safetensors", tmp_path)
    with pytest.raises(InputError, match=r"\.\[timm\]"):
        load_encoder(str(tmp_path))

    run = shutil.copytree(frozen_run("vit"), tmp_path / "run")
    saved = json.loads((run / "config.json").read_text())
    saved["vision_config"] = config | {"model_type": "timm_wrapper"}
    (run / "config.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match=r"\.\[timm\]"):
        load_parts(run)
