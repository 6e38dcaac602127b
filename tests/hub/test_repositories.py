"""What publishing does to a repository that exists, and what it refuses to do."""

import shutil

import pytest
from transformers import AutoModel, AutoProcessor

from surgant.cli.main import main
from surgant.inference.pipeline import AnticipationPipeline
from surgant.training import finish
from tests.disk import contents, cut_off, delete, zero_bytes
from tests.hub.loopback import READER, Repository
from tests.hub.payloads import assert_clean

KINDS = ("surgant", "recogniser", "clip")


@pytest.fixture
def copy(run_of, tmp_path):
    return lambda kind: shutil.copytree(run_of(kind), tmp_path / kind)


@pytest.mark.parametrize("harm", [delete, cut_off, zero_bytes])
@pytest.mark.parametrize(
    "file",
    [
        *(f"{kind}/model.safetensors" for kind in (*KINDS, "clip/recogniser")),
        "surgant/tokenizer.json",
        "recogniser/config.json",
        "clip/recogniser/processor_config.json",
    ],
)
def test_a_broken_checkpoint_replaces_nothing(hub, copy, tmp_path, capsys, file, harm):
    hub["lab/model"] = Repository(files={"model.safetensors": b"good"})
    run = copy(file.partition("/")[0])
    harm(tmp_path / file)
    assert main(["publish", str(run), "lab/model"]) == 2
    assert main(["publish", str(run), "lab/new", "--dry-run"]) == 2
    assert capsys.readouterr().err.count("surgant: ") == 2
    assert {name: each.files for name, each in hub.items()} == {"lab/model": {"model.safetensors": b"good"}}


@pytest.mark.parametrize("kind", KINDS)
def test_another_models_weights_are_not_published(hub, copy, backbone, capsys, kind):
    shutil.copy(f"{backbone('clip')}/model.safetensors", run := copy(kind))
    assert main(["publish", str(run), "lab/model"]) == 2
    assert "lacks" in capsys.readouterr().err
    assert not hub


@pytest.mark.parametrize("file", ["modeling_recogniser.py", "readout.py", "processing_recogniser.py"])
def test_a_checkpoint_without_its_code_is_not_published(hub, copy, capsys, file):
    delete((run := copy("recogniser")) / file)
    assert main(["publish", str(run), "lab/model"]) == 2
    assert f"lacks {file}" in capsys.readouterr().err
    assert not hub


def test_python_sends_no_broken_checkpoint_either(hub, copy, tmp_path):
    ask = AnticipationPipeline.load(run := copy("recogniser"))
    ask.model.save_pretrained(tmp_path / "bare")
    with pytest.raises(ValueError, match=r"lacks processor_config\.json"):
        AutoModel.from_pretrained(tmp_path / "bare").push_to_hub("lab/model")
    delete(run / "model.safetensors")
    with pytest.raises(ValueError, match=r"lacks model\.safetensors"):
        ask.push_to_hub("lab/model")
    assert not hub


@pytest.mark.parametrize("kind", ["surgant", "recogniser"])
def test_no_route_writes_to_a_public_repository_unasked(hub, run_of, tmp_path, kind):
    hub["lab/open"], run = Repository(private=False), run_of(kind)
    model, processor = AutoModel.from_pretrained(run), AutoProcessor.from_pretrained(run)
    for options in ({}, {"private": True}):
        for part in (model, processor, AnticipationPipeline.load(run)):
            with pytest.raises(ValueError, match="is public"):
                part.push_to_hub("lab/open", **options)
        for part in (model, processor):
            with pytest.raises(ValueError, match="is public"):
                part.save_pretrained(tmp_path, push_to_hub=True, repo_id="lab/open", **options)
    assert not hub["lab/open"].files


@pytest.mark.parametrize("kind", ["surgant", "recogniser"])
def test_a_processor_goes_whole_and_exposes_no_weights(hub, run_of, tmp_path, kind):
    processor = AutoProcessor.from_pretrained(run_of(kind))
    processor.push_to_hub("lab/pushed")
    processor.save_pretrained(tmp_path, push_to_hub=True, repo_id="lab/saved")
    for repository in hub.values():
        assert_clean(repository, tmp_path.parent)
        assert {"procedure.yaml", "processor_config.json"} <= repository.files.keys()
    with pytest.raises(ValueError, match="is private"):
        processor.push_to_hub("lab/pushed", private=False)
    processor.push_to_hub("lab/open", private=False)
    assert [each.private for each in hub.values()] == [True, True, False]


def test_a_public_upload_makes_a_private_repository_public(hub, run_of, capsys):
    run = run_of("recogniser")
    assert main(["publish", str(run), "model"]) == 0
    assert hub["me/model"].private
    assert main(["publish", str(run), "model", "--public"]) == 0
    assert capsys.readouterr().out == "Published model, privately.\nPublished model, publicly.\n"
    hub["lab/model"] = Repository()
    AutoModel.from_pretrained(run).push_to_hub("lab/model", private=False)
    assert [each.private for each in hub.values()] == [False, False]


def test_each_kind_replaces_all_of_another_and_nothing_else(hub, run_of):
    own = {"LICENSE": b"mine", "example.py": b"print()"}
    older = {
        "modeling_surgant.py": b"from .a import A\nfrom .lost import B",
        "a.py": b"from .b import B",
        "b.py": b"",
        "modeling_unused.py": b"from .c import C",
        "c.py": b"",
    }
    hub["lab/model"] = Repository(files=own | older | {"sequence/modeling_sequence.py": b""})
    for kind in ("surgant", "clip", "recogniser"):
        for name in ("lab/model", f"lab/{kind}"):
            assert main(["publish", str(run_of(kind)), name]) == 0
        assert hub["lab/model"].files == own | hub[f"lab/{kind}"].files


def test_a_branch_or_a_pull_request_leaves_main_alone(hub, run_of, tmp_path):
    main_files, model = {"trained.safetensors": b"main"}, AutoModel.from_pretrained(run_of("recogniser"))
    hub["lab/model"] = repository = Repository(True, dict(main_files), {"old": {"workflow.json": b"{}"}})
    model.push_to_hub("lab/model", revision="old")
    model.push_to_hub("lab/model", create_pr=True)
    model.save_pretrained(tmp_path, push_to_hub=True, repo_id="lab/model", revision="new")
    assert repository.files == main_files
    assert repository.branches["old"] == repository.branches["new"] == repository.branches["refs/pr/1"]


@pytest.mark.parametrize("kind", ["recogniser", "clip"])
def test_training_publishes_to_a_new_branch(hub, command_of, tmp_path, kind):
    flags = "--push-to-hub", "--hub-model-id", "lab/model", "--hub-revision", "new"
    assert main(command_of(kind, tmp_path, *flags)) == 0
    assert hub["lab/model"].branches["new"].items() <= contents(tmp_path).items()
    assert "model.safetensors" in hub["lab/model"].branches["new"].keys() - hub["lab/model"].files.keys()


@pytest.mark.parametrize("kind", ["surgant", "clip"])
@pytest.mark.parametrize(
    ("token", "flags", "message"),
    [
        ("", ["lab/new"], "hf auth login"),
        (READER, ["lab/new"], "hf auth login"),
        (READER, ["lab/closed"], "hf auth login"),
        (None, ["lab/open"], "is public"),
        (None, ["lab/closed", "--hub-revision", "no good"], "Invalid branch"),
    ],
)
def test_what_would_stop_the_upload_stops_the_run_before_it_trains(
    hub, command_of, tmp_path, monkeypatch, capsys, kind, token, flags, message
):
    hub.update({"lab/open": Repository(private=False), "lab/closed": Repository()})
    if token is not None:
        monkeypatch.setenv("HF_TOKEN", token)
    assert main(command_of(kind, tmp_path / "run", "--push-to-hub", "--hub-model-id", *flags)) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_an_upload_that_fails_after_training_loses_nothing(hub, command_of, tmp_path, monkeypatch, capsys):
    command = command_of("recogniser", tmp_path, "--push-to-hub", "--hub-model-id", "lab/model")
    with monkeypatch.context() as patch:
        patch.setattr(finish, "wait_for_everyone", lambda _: setattr(hub, "outage", 503))
        assert main(command) == 2
    assert "The model is trained" in capsys.readouterr().err
    hub.outage = None
    assert main(["publish", str(tmp_path), "lab/by-hand"]) == 0
    assert main(command) == 0
    assert hub["lab/model"].files == hub["lab/by-hand"].files
