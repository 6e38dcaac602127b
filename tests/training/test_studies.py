import json

from surgant.cli.main import main
from surgant.training.answers import studies
from surgant.training.arguments import parse_arguments


def test_a_study_has_default_seeds_and_language_models():
    flags = ["--vary", "language-model", "--data", "d", "--output-dir", "o"]
    arguments = parse_arguments(studies.StudyArguments, flags, "study", {})
    assert (arguments.seeds, arguments.language_models[1]) == ([0, 1, 2], "Qwen/Qwen3-0.6B")


def test_a_study_gives_one_table_and_carries_on_where_it_stopped(
    training_flags, tmp_path, capsys, monkeypatch
):
    flags = [
        "--vary",
        "frames",
        "--seeds",
        "1",
        "2",
        "--moments",
        "1",
        "--max-steps",
        "1",
        "--eval-strategy",
        "no",
    ]
    command = ["study", *training_flags, *flags, "--output-dir", str(tmp_path)]
    trained, train_split = [], studies.train_split

    def interrupted_once(corpus, arguments, split):
        trained.append((arguments.num_frames, arguments.seed))
        if len(trained) == 3:
            raise KeyboardInterrupt
        train_split(corpus, arguments, split)

    monkeypatch.setattr(studies, "train_split", interrupted_once)
    assert (main(command), main(command)) == (130, 0)
    assert trained == [(8, 1), (8, 2), (16, 1), (16, 1), (16, 2), (32, 1), (32, 2)]
    assert json.loads((tmp_path / "32-frames/seed-2/config.json").read_text())["num_frames"] == 32
    rows = json.loads((tmp_path / "table.json").read_text())
    assert {name: len(runs) for name, runs in rows.items()} == {
        "constant": 1, "clock": 1, "8-frames": 2, "16-frames": 2, "32-frames": 2
    }  # fmt: skip
    assert capsys.readouterr().out == (tmp_path / "table.md").read_text("utf-8")
