"""Frames to pixels, and forecasts to sentences."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from huggingface_hub import HfApi
from PIL import Image
from torch import Tensor
from transformers import BatchFeature, ProcessorMixin
from transformers.utils import cached_file

from .errors import InputError
from .forecast_answers import forecast_answer
from .frames import FrameSampling
from .procedure import PROCEDURE_FILE, Procedure
from .questions import questions_for

_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


class RecogniserProcessor(ProcessorMixin):
    """Prepares a recogniser's inputs. It holds the sampling rate, the preprocessing and the labels' names.

    Example:

    ```python
    >>> scores = model(**processor(videos=frames))
    >>> dict(zip(processor.procedure.tracks["phase"].names, scores["phase"][-1].exp().tolist()))
    ```
    """

    def __init__(
        self,
        sampling: FrameSampling | Mapping[str, Any] | None = None,
        procedure: Procedure | None = None,
        **parts: Any,
    ) -> None:
        super().__init__(**parts)
        self.sampling = (
            FrameSampling(**sampling) if isinstance(sampling, Mapping) else sampling or FrameSampling()
        )
        self.procedure = procedure or Procedure("operation", {})

    @property
    def model_input_names(self) -> list[str]:
        return ["pixel_values_videos"]

    def __call__(self, videos: Any, return_tensors: str = "pt") -> BatchFeature:
        """Prepare frames, oldest first: PIL images, or uint8 RGB arrays of shape (H, W, 3)."""
        if return_tensors != "pt":
            raise InputError("The processor gives PyTorch tensors only.")
        return BatchFeature({"pixel_values_videos": self._pixels(videos)})

    def describe(self, forecast: Any) -> dict[str, dict[str, Any]]:
        """Return what `model.forecast` says to each of the procedure's questions, by task."""
        questions = questions_for(self.procedure).items()
        return {task: forecast_answer(question, forecast).to_dict() for task, question in questions}

    def _pixels(self, videos: Any) -> Tensor:
        if isinstance(videos, str | Path):
            raise InputError("The processor takes frames, not a path. The pipeline reads video files.")
        clips = {5: videos, 3: [[videos]]}.get(_depth(videos), [videos])
        if len({len(clip) for clip in clips}) > 1 or not len(clips[0]):
            raise InputError("Every clip needs the same number of frames, and at least one.")
        resized = np.stack([[self.sampling.resize(frame) for frame in clip] for clip in clips])
        return torch.from_numpy(self.sampling.normalise(resized))

    def to_dict(self) -> dict[str, Any]:
        settings = super().to_dict() | {"sampling": asdict(self.sampling)}
        del settings["procedure"]  # it has a file of its own, which people can read and reuse
        return settings

    def save_pretrained(self, save_directory: str | Path, push_to_hub: bool = False, **kwargs: Any) -> Any:
        saved = super().save_pretrained(str(save_directory))
        self.procedure.save(Path(save_directory, PROCEDURE_FILE))
        if push_to_hub:
            self.push_to_hub(kwargs.pop("repo_id", Path(save_directory).resolve().name), **kwargs)
        return saved

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **options: Any) -> Any:
        """Publish the processor alone, privately unless `private=False`.

        A repository of the other visibility is refused: making it public would expose the weights in it.
        """
        api, private = HfApi(token=options.get("token")), private is not False
        repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        if bool(api.model_info(repo_id).private) != private:
            raise InputError(
                f"{repo_id} exists and is {'public' if private else 'private'}, so nothing was sent. "
                f"Choose another name, or give private={not private}."
            )
        return super().push_to_hub(repo_id, private=private, **options)

    @classmethod
    def from_pretrained(cls, name_or_path: str | Path, **kwargs: Any) -> Self:
        kwargs.setdefault("trust_remote_code", False)  # or the tokenizer asks to run the config's code
        processor = super().from_pretrained(name_or_path, **kwargs)
        options = {name: kwargs[name] for name in _HUB_OPTIONS if name in kwargs}
        processor.procedure = Procedure.load(cached_file(name_or_path, PROCEDURE_FILE, **options))
        return processor


def _depth(pictures: Any) -> int:
    """Count the axes of an array, or of nested lists of arrays or images: 3 for a frame, 4 for a clip."""
    if isinstance(pictures, list | tuple) and pictures:
        return 1 + _depth(pictures[0])
    return 3 if isinstance(pictures, Image.Image) else np.ndim(pictures)


RecogniserProcessor.register_for_auto_class()
