import shutil
from argparse import Namespace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

from modeling_surgant.checkpoint_files import payload
from surgant import InputError
from surgant.inference.encoders import load_encoder
from surgant.inference.model_files import load_parts
from surgant.inference.record import TrainingRecord
from tests.encoders.backbones import cases, pictures


def prefixed(prefix, tensors):
    return {prefix + name: each for name, each in tensors.items()}


HEAD = {"head.mlp.0.weight": torch.ones(2, 2)}
DECODER = {"mask_token": torch.ones(1, 1, 4), "decoder_blocks.0.norm1.weight": torch.ones(4)}
WRAPPINGS = {
    "mae.pth": lambda own: {"model": own | DECODER, "args": Namespace(lr=0.1), "optimizer": {"state": {}}},
    "lightning.ckpt": lambda own: {"state_dict": prefixed("model.encoder.", own), "epoch": 3},
    "parallel.bin": lambda own: prefixed("module.", own),
    "dino.pt": lambda own: {
        "student": prefixed("module.backbone.", {name: 0 * each for name, each in own.items()}),
        "teacher": prefixed("backbone.", own) | HEAD,
    },
}


@pytest.fixture
def weights(source):
    return lambda kind: load_file(f"{source(kind)}/model.safetensors")


def assert_same_features(file, folder, size=None):
    found, sampling = load_encoder(str(file), size, architecture=folder)
    expected, own = load_encoder(folder, size)
    assert sampling == own
    inputs = pictures(size=sampling.size)
    assert_close(found.get_frame_features(inputs), expected.get_frame_features(inputs), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("kind", cases())
def test_a_file_fills_any_backbone(kind, source):
    assert_same_features(f"{source(kind)}/model.safetensors", source(kind), 64)


@pytest.mark.parametrize("kind", cases("dinov2", "timm-vit"))
@pytest.mark.parametrize("name", WRAPPINGS)
def test_the_usual_wrappings_are_taken_off(kind, name, source, weights, tmp_path):
    torch.save(WRAPPINGS[name](weights(kind)), tmp_path / name)
    assert_same_features(tmp_path / name, source(kind))


def test_a_classifiers_file_gives_its_backbone(source, weights, tmp_path):
    tensors = {name: each for name, each in weights("resnet").items() if "num_batches" not in name}
    save_file(prefixed("resnet.", tensors) | {"classifier.1.bias": torch.ones(2)}, tmp_path / "a.safetensors")
    assert_same_features(tmp_path / "a.safetensors", source("resnet"))


@pytest.mark.timm
def test_a_timm_architecture_is_named(tmp_path):
    import timm

    stock, file = timm.create_model("test_vit").eval(), str(tmp_path / "vit.pth")
    torch.save(stock.state_dict(), file)
    recogniser, sampling = load_encoder(file, architecture="test_vit")
    assert (sampling.size, sampling.mean) == (160, stock.pretrained_cfg["mean"])
    inputs = pictures(1, 160)
    assert_close(recogniser.vision_tower(inputs).last_hidden_state, stock.forward_features(inputs))
    for name in ("test_vat", "test_vit.no_such_tag"):
        with pytest.raises(InputError, match="timm has no architecture"):
            load_encoder(file, architecture=name)


@pytest.mark.timm
def test_the_authors_own_names_are_read(source, weights, tmp_path):
    renamed = {
        name.replace("stem.", "downsample_layers.0.")
        .replace("conv_dw", "dwconv")
        .replace("mlp.fc", "pwconv"): each
        for name, each in weights("timm-convnext").items()
        if not name.startswith("head.")
    }
    torch.save({"model": renamed}, tmp_path / "convnext.pth")
    assert_same_features(tmp_path / "convnext.pth", source("timm-convnext"))


@pytest.mark.parametrize("kind", cases("vit", "timm-vit"))
def test_a_file_of_another_depth_or_width_is_refused(kind, source, weights, tmp_path):
    own, file = weights(kind), tmp_path / "other.pth"
    others = {
        r"lacks \d+ weights \(\w+\.2\.": {name: each for name, each in own.items() if ".2." not in name},
        r"larger backbone.*\.3\.": own | {name.replace(".2.", ".3."): each for name, each in own.items()},
        r"lacks 1 weights.*cls_token.*other shapes": {
            name: torch.ones(1, 1, 5) if "cls_token" in name else each for name, each in own.items()
        },
    }
    for message, tensors in others.items():
        torch.save(tensors, file)
        with pytest.raises(InputError, match=message):
            load_encoder(str(file), architecture=source(kind))


def test_registers_are_not_left_out(source):
    with pytest.raises(InputError, match=r"larger backbone.*register_tokens"):
        load_encoder(f"{source('registers')}/model.safetensors", architecture=source("dinov2"))


def test_a_pickle_is_not_run(source, weights, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"model": weights("vit"), "args": Namespace(hook=Touches())}, tmp_path / "code.pth")
    with pytest.raises(InputError, match="could run code"):
        load_encoder(str(tmp_path / "code.pth"), architecture=source("vit"))
    shutil.copy(f"{source('vit')}/config.json", tmp_path)
    (tmp_path / "code.pth").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="could run code"):
        load_encoder(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_other_mistakes_are_explained(source, tmp_path):
    torch.save([torch.ones(1)], tmp_path / "list.pth")
    for name in ("cut.pth", "cut.safetensors", "notes.txt"):
        (tmp_path / name).write_text("half a download")
    messages = {"list.pth": "no named weights", "cut.pth": "damaged", "cut.safetensors": "damaged"}
    for name, message in (messages | {"notes.txt": "no weights file", "absent.pth": "not a file"}).items():
        with pytest.raises(InputError, match=message):
            load_encoder(str(tmp_path / name), architecture=source("vit"))
    with pytest.raises(InputError, match="Add --encoder-architecture"):
        load_encoder(str(tmp_path / "list.pth"))


@pytest.mark.parametrize("kind", cases("vit", "timm-vit"))
def test_a_run_from_a_file_names_no_path(kind, source, weights, train, tmp_path):
    torch.save(WRAPPINGS["mae.pth"](weights(kind)), file := tmp_path / "ward-7.pth")
    colours = "--image-mean", 0.3, 0.2, 0.1, "--image-std", 0.2, 0.2, 0.2
    run = train(file, "--encoder-architecture", source(kind), "--tuned-blocks", 1, *colours)
    sampling = load_parts(run)[1].sampling
    assert (sampling.mean, sampling.std) == ((0.3, 0.2, 0.1), (0.2,) * 3)
    assert TrainingRecord.load(run).backbones["encoder"]["revision"].startswith("sha256:")
    for name in payload(run):
        content = (run / name).read_bytes()
        assert b"ward-7" not in content and tmp_path.parent.name.encode() not in content, name
