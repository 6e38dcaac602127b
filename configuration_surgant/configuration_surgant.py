"""The settings of a SurgAnt-ViVQA model."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from .configuration_recogniser import FORMAT_VERSION, RecogniserConfig, backbone_config, refuse_later_format


class SurgAntConfig(PreTrainedConfig):
    """A recogniser, whose encoder gives the features, the fusion block and a causal language model.

    The defaults are the paper's.

    Example:

    ```python
    >>> config = SurgAntConfig(recogniser_config=RecogniserConfig(), text_config=GPT2Config(), num_frames=16)
    >>> model = SurgAntModel(config)
    ```
    """

    model_type = "surgant"
    sub_configs: ClassVar = {"recogniser_config": RecogniserConfig, "text_config": AutoConfig}

    recogniser_config: Any = None
    text_config: Any = None
    num_frames: int = 8  # of the clips in training; the model accepts any number
    state_size: int = 0  # of the case's state that each frame carries beside its features
    fps: float = 1.0  # the processor's rate, which gives the state its clock

    fusion: str = "gated"  # or one of the rivals in fusion_rivals.py
    use_gru: bool = True
    use_gate: bool = True
    fusion_heads: int = 8
    fusion_ffn_ratio: int = 4

    lora_rank: int = 8  # 0 once the adapters are merged into the language model
    lora_alpha: int = 16
    lora_dropout: float = 0.1
    lora_targets: list[str] | None = None  # None: chosen by the kind of language model

    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        refuse_later_format(self.format_version)
        if self.format_version == 1:
            self.recogniser_config, self.format_version = _format_1_recogniser(kwargs), FORMAT_VERSION
        if not isinstance(self.recogniser_config, PreTrainedConfig):
            self.recogniser_config = RecogniserConfig(**self.recogniser_config or {})
        self.text_config = backbone_config(self.text_config or {"model_type": "gpt2"})
        self.tie_word_embeddings = getattr(self.text_config, "tie_word_embeddings", False)
        super().__post_init__(**kwargs)

    @property
    def feature_size(self) -> int:
        """The length of a frame's features."""
        return self.recogniser_config.feature_size


def _format_1_recogniser(saved: dict[str, Any]) -> RecogniserConfig:
    """Take the recogniser's settings out of a format 1 config, which held them among its own."""
    vision, head = backbone_config(saved.pop("vision_config")), saved.pop("recognition", None)
    size = min(vision.image_size, 224) if vision.model_type.startswith("dinov2") else vision.image_size
    config = RecogniserConfig(
        vision_config=vision,
        image_size=size,
        token_size=vision.hidden_size,
        workflow=saved.pop("workflow", None),
    )
    if head:
        config.tracks = [dict(zip(("name", "size", "exclusive"), row, strict=True)) for row in head["tracks"]]
        config.mean_memory, config.mean_prior = head["look"]
        config.prototypes, config.negatives = head["familiarity"]
    return config


SurgAntConfig.register_for_auto_class()
