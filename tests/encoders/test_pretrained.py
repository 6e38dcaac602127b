import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from torch.nn.functional import layer_norm
from torch.testing import assert_close

from surgant.inference.encoder_blocks import encoder_blocks
from surgant.inference.encoders import load_encoder

pytestmark = pytest.mark.download


def picture():
    coarse = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    return Image.fromarray(coarse).resize((224, 224), Image.Resampling.BICUBIC)


def assert_agrees(name, blocks, stock_pixels, *stock_parts):
    recogniser, sampling = load_encoder(name)
    pixels = torch.from_numpy(sampling.normalise(sampling.resize(picture())[None]))
    assert_close(pixels, stock_pixels, atol=1e-5, rtol=1e-5)
    expected = torch.cat([layer_norm(part, part.shape[1:]) for part in stock_parts], 1)
    assert_close(recogniser.get_frame_features(pixels), expected, atol=1e-4, rtol=1e-4)
    assert len(encoder_blocks(recogniser.vision_tower)) == blocks


@pytest.mark.parametrize(
    ("name", "processor", "model", "blocks", "pool"),
    [
        (
            "facebook/dinov2-with-registers-small",
            "BitImageProcessorPil",
            "AutoModel",
            12,
            lambda out: (out.pooler_output, out.last_hidden_state[:, 5:].mean(1)),
        ),
        (
            "microsoft/resnet-50",
            "ConvNextImageProcessorPil",
            "AutoModel",
            16,
            lambda out: (out.pooler_output.flatten(1),),
        ),
        (
            "google/siglip2-base-patch16-224",
            "SiglipImageProcessorPil",
            "SiglipVisionModel",
            12,
            lambda out: (out.last_hidden_state.mean(1),),
        ),
    ],
)
@torch.no_grad()
def test_pixels_and_features_are_the_stock_models(name, processor, model, blocks, pool):
    prepare = getattr(transformers, processor).from_pretrained(name)
    pixels = prepare(picture(), do_resize=False, return_tensors="pt").pixel_values  # ours keep the edges
    assert_agrees(name, blocks, pixels, *pool(getattr(transformers, model).from_pretrained(name)(pixels)))


@pytest.mark.timm
@torch.no_grad()
def test_pixels_and_features_are_timms():
    import timm

    name = "timm/convnext_tiny.in12k_ft_in1k"
    stock = timm.create_model(f"hf-hub:{name}", pretrained=True).eval()
    settings = timm.data.resolve_model_data_config(stock) | {"crop_pct": 1.0}
    pixels = timm.data.create_transform(**settings)(picture())[None]
    assert_agrees(name, 18, pixels, stock.forward_features(pixels).mean((2, 3)))
