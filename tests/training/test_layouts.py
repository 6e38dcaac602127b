import json

import numpy as np
import pytest

from surgant.cli.main import main
from surgant.inference.checkpoint import load_checkpoint
from surgant.inference.running_case import RunningCase
from tests import layouts


@pytest.mark.parametrize(
    ("write", "flags", "batch", "metric"),
    [
        (layouts.write_cholec80, "", 2, "next_instrument_accuracy"),
        (layouts.write_pitvis_release, "", 2, "step_left_mae"),
        (layouts.write_pitvis_release, "--preset paper", 4, "next_step_accuracy"),
        (layouts.write_pitvqa_frames, "", 2, "exact_match"),
        (layouts.write_endovis, "--preset paper", 32, "bleu_4"),
        (layouts.write_endovis, "", 2, "exact_match"),
        (layouts.write_jigsaws, "", 2, "next_gesture_accuracy"),
    ],
)
def test_each_public_layout_trains_and_is_scored(backbone, tmp_path, capsys, write, flags, batch, metric):
    data, run = str(write(tmp_path / "data")), str(tmp_path / "run")
    models = ["--encoder", backbone("vit"), "--language-model", backbone("gpt2")]
    flags = f"{flags} --use-cpu --max-steps 1 --validation-pairs 8 --no-score-test-cases".split()
    assert main(["train", "--data", data, "--output-dir", run, *models, *flags]) == 0
    checkpoint = load_checkpoint(run)
    assert checkpoint.record.settings["per_device_train_batch_size"] == batch
    assert (checkpoint.workflow is None) == ("paper" in flags or not checkpoint.procedure.tracks)
    written = checkpoint.record.settings["written_questions"]
    assert bool(written) == (write in (layouts.write_pitvqa_frames, layouts.write_endovis))
    if written:
        (answer,) = RunningCase.of(checkpoint, np.zeros((1, 32, 32, 3), np.uint8)).answers(written[0].upper())
        assert (answer["source"], answer["understood_as"]) == ("language_model", written[0])
    assert main(["evaluate", run, "--data", data, "--moments", "0", "--json"]) == 0
    assert metric in json.loads(capsys.readouterr().out)["rows"]["clock"]
