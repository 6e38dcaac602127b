"""Loading, saving and publishing, for both models."""

import json
from pathlib import Path
from typing import Any

from torch import distributed
from transformers import PreTrainedModel

from .checkpoint_files import GROUPS_FILE, Source
from .checksums import add_checksums
from .publishing import staged, upload

_UPLOAD_OPTIONS = ("private", "token", "commit_message", "commit_description", "revision", "create_pr")


class CheckpointModel(PreTrainedModel):
    """Remembers its checkpoint, so that saving it again loses neither its record nor its card."""

    supports_gradient_checkpointing = True
    _supports_sdpa = True
    source: Source | None = None

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        # By default, on CUDA, transformers fetches code from the Hub and runs it.
        if kwargs.get("use_kernels") is None:
            kwargs["use_kernels"] = kwargs.get("kernel_config") is not None
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        model.source = Source.of(pretrained_model_name_or_path, kwargs)
        if model.source:
            model.source.verify_weights()
            if (groups := model.source.folder(fetch=False) / GROUPS_FILE).is_file():
                _recogniser(model).groups = json.loads(groups.read_bytes())
        return loaded

    def save_pretrained(self, save_directory: str | Path, push_to_hub: bool = False, **kwargs: Any) -> None:
        """Save the weights and their code, with the record, the card and the pipeline that they came with."""
        hub = {name: kwargs.pop(name) for name in ("repo_id", *_UPLOAD_OPTIONS) if name in kwargs}
        super().save_pretrained(save_directory, **kwargs)
        is_first = not (
            distributed.is_available() and distributed.is_initialized() and distributed.get_rank()
        )
        if not (is_first and kwargs.get("is_main_process", True)):
            return
        add_checksums(Path(save_directory))
        Path(save_directory, GROUPS_FILE).unlink(missing_ok=True)
        if groups := _recogniser(self).groups:
            Path(save_directory, GROUPS_FILE).write_text(json.dumps(groups), "utf-8")
        if self.source:
            self.source.pass_on(Path(save_directory))
        if push_to_hub:
            self.push_to_hub(**{"repo_id": Path(save_directory).resolve().name} | hub)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Publish the whole checkpoint with these weights, privately unless `private=False`.

        The other options are `token`, `commit_message`, `commit_description`, `revision` and `create_pr`.
        """
        with staged(self) as folder:
            return upload(folder, repo_id, **options)


def _recogniser(model: Any) -> Any:
    return getattr(model, "recogniser", model)
