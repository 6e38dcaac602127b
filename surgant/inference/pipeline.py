"""The `surgical-anticipation` task of `transformers.pipeline`."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from transformers import AutoModel, Pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from modeling_surgant.checkpoint_files import copy_files, payload
from modeling_surgant.publishing import staged, upload
from processing_surgant.procedure import Procedure
from processing_surgant.processing_recogniser import RecogniserProcessor
from processing_surgant.processing_surgant import SurgAntProcessor
from surgant.inference.asking import answer_questions, understand
from surgant.inference.checkpoint import Checkpoint, load_checkpoint
from surgant.inference.format_1 import without_untrained_language_model
from surgant.inference.model_files import PIPELINE_TASK
from surgant.inference.running_case import RunningCase


class AnticipationPipeline(Pipeline):
    """Answers questions about an operation, from its video up to a given time.

    Example:

    ```python
    >>> ask = pipeline("surgical-anticipation", model=checkpoint, trust_remote_code=True)
    >>> ask("case.mp4", "How much longer?", at="20:00")[0]["text"]
    ```
    """

    _load_processor = True
    _load_tokenizer = _load_image_processor = _load_feature_extractor = _load_video_processor = False

    def __init__(self, model: Any, checkpoint: Checkpoint | None = None, **kwargs: Any) -> None:
        super().__init__(model, **kwargs)
        self.checkpoint = checkpoint or self._wrapped()

    @classmethod
    def load(cls, model: str | Path | Checkpoint) -> Self:
        """Load a checkpoint, without running its code."""
        checkpoint = load_checkpoint(model)
        return cls(checkpoint.model, checkpoint, device=checkpoint.encoder.device, task=PIPELINE_TASK)

    def __call__(
        self,
        video: Any,
        question: str | Sequence[str] | None = None,
        at: float | str | None = None,
        metadata: Mapping[str, object] | None = None,
    ) -> list[dict[str, Any]]:
        """Return a dictionary for each question; with none, for all that the model knows.

        `video` is a path, the paths of a case's parts, an open `decord.VideoReader`, or frames at the
        checkpoint's rate. `at` is in seconds or as `mm:ss`; the default is the end.
        `metadata` is what is known of the case, such as `{"surgeon": "A"}`.
        """
        return super().__call__({"video": video, "question": question, "at": at, "metadata": metadata})

    def _sanitize_parameters(self, **unused: Any) -> tuple[dict, dict, dict]:
        return {}, {}, {}

    def preprocess(self, inputs: dict[str, Any]) -> dict[str, Any]:
        # A bad question is refused before any video is read.
        asked, checkpoint = (
            understand(self.checkpoint, inputs["question"]),
            self.checkpoint.given(inputs["metadata"]),
        )
        return {"case": RunningCase.of(checkpoint, inputs["video"], inputs["at"]), "asked": asked}

    def _forward(self, inputs: dict[str, Any]) -> list[dict[str, Any]]:
        return answer_questions(inputs["case"], inputs["asked"])

    def postprocess(self, answers: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return answers

    def save_pretrained(self, save_directory: str | Path) -> None:
        """Save a whole checkpoint. `Pipeline`'s own method would leave out the processor."""
        with self._whole() as folder:
            copy_files(payload(folder), folder, Path(save_directory))

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Publish a whole checkpoint, privately unless `private=False`."""
        with self._whole() as folder:
            return upload(folder, repo_id, **options)

    def _whole(self) -> AbstractContextManager[Path]:
        # `load` merges LoRA for speed, so its folder is the truer form.
        folder = None if self.processor else self.checkpoint.folder
        return nullcontext(folder) if folder else staged(self.model)

    def _wrapped(self) -> Checkpoint:
        folder = self.model.source and self.model.source.folder()
        if self.model.config.format_version == 1:  # built by the code that came with it
            return load_checkpoint(folder, self.device)
        # The loaded processor may be the checkpoint's own copy, whose InputError is not `surgant.InputError`.
        settings = asdict(self.processor.sampling), Procedure.from_dict(self.processor.procedure.to_dict())
        tokenizer = getattr(self.processor, "tokenizer", None)
        processor = SurgAntProcessor(tokenizer, *settings) if tokenizer else RecogniserProcessor(*settings)
        return Checkpoint(*without_untrained_language_model(self.model.eval(), processor), folder)


PIPELINE_REGISTRY.register_pipeline(PIPELINE_TASK, AnticipationPipeline, pt_model=AutoModel)
