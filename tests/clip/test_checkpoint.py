import csv
import json

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn.functional import normalize
from transformers import AutoModel, AutoProcessor, AutoTokenizer, CLIPModel, pipeline

from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.clip_labels import LabelScorer, TextBank
from surgant.inference.clip_zero_shot import procedure_of, zero_shot
from tests import layouts


@pytest.fixture
def checkpoint(two_stages):
    return load_checkpoint(two_stages, "cpu")


@pytest.fixture
def clip(two_stages):
    return CLIPModel.from_pretrained(two_stages)


@pytest.fixture
def features(checkpoint, cholec80):
    return checkpoint.read(cholec80 / "videos/video04.mp4").features[:]


@pytest.mark.parametrize("part", ["", "stages/1"])
def test_each_stage_is_a_stock_clip_that_sees_the_whole_picture(two_stages, checkpoint, part):
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 90, 3), np.uint8))
    assert type(AutoModel.from_pretrained(two_stages / part)) is CLIPModel
    pixels = AutoProcessor.from_pretrained(two_stages / part).image_processor(picture).pixel_values[0]
    np.testing.assert_allclose(
        pixels, checkpoint.sampling.normalise(checkpoint.sampling.resize(picture)), atol=1e-5
    )


def test_the_stock_zero_shot_pipeline_gives_our_scores(two_stages, checkpoint):
    sentences = [label.sentences[0] for label in checkpoint.procedure.tracks["phase"].labels]
    (picture,), ours = layouts.pictures([2], seed=9), zero_shot(two_stages, procedure_of(sentences))
    expected = np.exp(ours.read([picture]).frame["label"][0])
    classify = pipeline("zero-shot-image-classification", str(two_stages), device="cpu")
    ranked = classify(Image.fromarray(picture), candidate_labels=sentences, hypothesis_template="{}")
    found = {entry["label"]: entry["score"] for entry in ranked}
    assert [found[sentence] for sentence in sentences] == pytest.approx(expected, rel=0.02)


@torch.no_grad()
def test_a_label_is_scored_by_the_mean_of_its_sentences(two_stages, checkpoint, clip):
    model, means, tokenizer = clip, [], AutoTokenizer.from_pretrained(two_stages)
    features = torch.randn(5, 16)
    for label in checkpoint.procedure.tracks["phase"].labels:
        tokens = [tokenizer(sentence, return_tensors="pt").input_ids for sentence in label.sentences]
        means.append(sum(normalize(model.get_text_features(ids).pooler_output) for ids in tokens))
    logits = model.logit_scale.exp() * normalize(features.float()) @ normalize(torch.cat(means)).T
    bank, shares = TextBank(checkpoint.procedure, tokenizer, 77), torch.arange(1, 8) / 28
    torch.testing.assert_close(LabelScorer(model, bank)(features)["phase"], logits.log_softmax(1))
    with_frequencies = LabelScorer(model, bank, {"phase": shares.tolist()})(features)["phase"]
    torch.testing.assert_close(with_frequencies, (logits + shares.log()).log_softmax(1))


def test_the_run_recognises_instruments_from_clips_encoder(checkpoint, clip, cholec80):
    assert checkpoint.read(cholec80 / "videos/video04.mp4").online.keys() == {"phase", "instrument"}
    assert torch.equal(checkpoint.recogniser.visual_projection.weight, clip.visual_projection.weight)


def test_a_black_picture_cannot_be_told(checkpoint, features):
    black = checkpoint.encoder(np.zeros((1, 24, 24, 3), np.uint8))
    blank = checkpoint.model(video_features=torch.cat([black, features]))["phase"].isnan().all(1).numpy()
    assert blank[0] and blank[1:].mean() < 0.2


def test_evaluate_and_narrate_take_the_checkpoint(two_stages, cholec80, tmp_path, capsys):
    assert main(["evaluate", str(two_stages), "--data", str(cholec80), "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert rows["frame"]["phase_accuracy"] > 2 * rows["constant"]["phase_accuracy"]
    assert (
        main(["narrate", str(two_stages), str(cholec80 / "videos/video04.mp4"), "--out", str(tmp_path)]) == 0
    )
    assert list(tmp_path.rglob("narrative.md"))


def test_match_scores_frames_from_sentences_alone(two_stages, checkpoint, cholec80, capsys):
    first, *_, last = (label.sentences[0] for label in checkpoint.procedure.tracks["phase"].labels)
    video = str(cholec80 / "videos/video04.mp4")
    assert main(["match", str(two_stages), video, "--fps", "1", "--sentences", first, f"={last}"]) == 0
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert (rows[0]["label"], rows[-1]["label"], rows[2]["time"]) == (first, f"'={last}", "2.0")
    assert float(rows[0][first]) > 0.5
    assert main(["match", str(two_stages), video, "--sentences", first]) == 2
