"""What holds for every kind of backbone."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import layer_norm
from torch.testing import assert_close
from transformers import AutoModel

from modeling_surgant.modeling_recogniser import encoder_tokens
from surgant import InputError
from surgant.cli.main import main
from surgant.inference import loading
from surgant.inference.encoder_blocks import droppable_patches, encoder_blocks
from surgant.inference.encoders import load_encoder
from surgant.inference.model_files import load_model, load_parts, save_parts
from surgant.training.recogniser.patches import chosen_patches, only_patches, plain_attention
from tests.encoders.backbones import KINDS, SIZE, cases, pictures

pytestmark = pytest.mark.parametrize("kind", cases())
close = partial(assert_close, atol=1e-4, rtol=1e-4)


def test_features_are_the_stock_models_tokens_pooled(kind, source):
    expected, stock = KINDS[kind], AutoModel.from_pretrained(source(kind))
    if kind == "mae":
        stock.config.mask_ratio = 0.0
    _, tokens = encoder_tokens(getattr(stock, "vision_model", stock), pictures(), 16)
    assert tokens.shape == (3, expected.prefix + expected.patches, 16)
    first, mean = (layer_norm(each, [16]) for each in (tokens[:, 0], tokens[:, expected.prefix :].mean(1)))
    poolings = {None: mean, "mean": mean}
    if expected.has_class_token:
        poolings |= {None: torch.cat([first, mean], 1), "class": first}
    else:
        with pytest.raises(InputError, match="Choose from: mean"):
            load_encoder(source(kind), pooling="class")
    for pooling, features in poolings.items():
        recogniser, sampling = load_encoder(source(kind), pooling=pooling)
        assert (sampling.size, recogniser.config.feature_size) == (SIZE, features.shape[1])
        close(recogniser.get_frame_features(pictures()), features)
        close(recogniser.get_frame_features(pictures()[1:2]), features[1:2])


def test_a_missing_weight_is_refused(kind, source, tmp_path):
    file = shutil.copytree(source(kind), tmp_path / "cut") / "model.safetensors"
    tensors = load_file(file)
    del tensors[next(name for name, each in tensors.items() if each.ndim == 4 and name.endswith("weight"))]
    save_file(tensors, file, {"format": "pt"})
    with pytest.raises(InputError, match="lacks 1 "):
        load_encoder(str(file.parent))


def test_patches_are_dropped_only_where_their_order_is_nothing_to_the_blocks(kind, source):
    recogniser, _ = load_encoder(source(kind))
    patches = droppable_patches(recogniser.vision_tower, SIZE)
    assert patches == KINDS[kind].patches * KINDS[kind].drops_patches
    if patches:
        encode, whole = recogniser.get_frame_features, recogniser.get_frame_features(pictures())
        order = torch.randperm(patches).expand(3, -1)
        with only_patches(recogniser, order):
            close(encode(pictures()), whole)
        with only_patches(recogniser, order[:, :4]):
            assert not torch.allclose(encode(pictures()), whole, atol=1e-4)
        with plain_attention(recogniser.vision_tower):
            kept = chosen_patches(recogniser, pictures(), torch.zeros(3, patches), 4)
        assert all(len(set(row)) == 4 and max(row) < patches for row in kept.tolist())


def test_tuning_moves_the_last_blocks_and_nothing_else(kind, source, tuned_run):
    before, tuned = load_encoder(source(kind))[0].vision_tower, load_model(tuned_run(kind)).recogniser
    blocks, order = encoder_blocks(before), []
    for block in blocks:
        block.register_forward_hook(lambda block, *_: order.append(block))
    before(pixel_values=pictures(1))
    assert order == blocks and len(blocks) == KINDS[kind].blocks

    after = tuned.vision_tower.state_dict()
    moved = {
        id(each) for name, each in before.state_dict(keep_vars=True).items() if not each.equal(after[name])
    }
    last = [{*map(id, block.parameters())} for block in blocks[-2:]]
    assert all(moved & block for block in last) and moved <= set().union(*last)
    assert tuned.config.tuned_blocks == 2


def test_a_saved_run_gives_the_same_scores_and_holds_no_head_and_no_path(kind, source, frozen_run, tmp_path):
    run, inputs = frozen_run(kind), pictures(size=64)
    model, processor = load_parts(run)
    assert (model.config.image_size, processor.sampling.size, model.config.pooling) == (64, 64, "mean")
    fresh, _ = load_encoder(source(kind), 64, "mean")
    close(model.get_frame_features(inputs), fresh.get_frame_features(inputs))

    model.out_of_domain, model.config.prototypes = None, 0  # noise is no surgery
    save_parts(model, processor, tmp_path)
    close(load_model(tmp_path)(inputs), model(inputs))
    saved = [name for name in load_file(run / "model.safetensors") if name.startswith("vision_tower.")]
    assert not {"head", "pooler", "fc", "fc_norm", "text_model"} & {
        p for name in saved for p in name.split(".")
    }
    assert Path(source(kind)).parent.name not in (run / "config.json").read_text()


@pytest.mark.parametrize("is_tuned", [False, True])
def test_the_trained_tensors_rebuild_the_model(
    kind, is_tuned, source, backbone, frozen_run, tuned_run, tmp_path, monkeypatch
):
    run = shutil.copytree((tuned_run if is_tuned else frozen_run)(kind), tmp_path / "run")
    record = json.loads((run / "training_record.json").read_text())
    role, folder = ("language_model", backbone("gpt2")) if is_tuned else ("encoder", source(kind))
    record["backbones"][role] = {"name": "lab/model", "revision": "first"}
    (run / "training_record.json").write_text(json.dumps(record))
    monkeypatch.setattr(loading, "model_info", lambda *args, **kwargs: None)
    monkeypatch.setattr(loading, "snapshot_download", lambda *args, **kwargs: folder)

    assert main(["export", str(run), "--trained-only", "--out", str(tmp_path / "small")]) == 0
    assert main(["export", str(tmp_path / "small"), "--out", str(tmp_path / "whole")]) == 0
    assert (
        any("vision_tower" in name for name in load_file(tmp_path / "small/trained.safetensors")) == is_tuned
    )
    assert_close(load_model(tmp_path / "whole").state_dict(), load_model(run).state_dict(), atol=0, rtol=0)
