"""The settings of a SurgAnt-ViVQA model."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

FORMAT_VERSION = 1


class SurgAntConfig(PreTrainedConfig):
    """A per-frame ViT, the fusion block and a causal language model. The defaults are the paper's.

    Example:

    ```python
    >>> config = SurgAntConfig(vision_config=Dinov2Config(), text_config=GPT2Config(), num_frames=16)
    >>> model = SurgAntModel(config)
    ```
    """

    model_type = "surgant"
    sub_configs: ClassVar = {"vision_config": AutoConfig, "text_config": AutoConfig}

    vision_config: Any = None
    text_config: Any = None
    num_frames: int = 8  # of the clips in training; the model accepts any number

    fusion: str = "gated"  # or one of the rivals in fusion_rivals.py
    use_gru: bool = True
    use_gate: bool = True
    fusion_heads: int = 8
    fusion_ffn_ratio: int = 4

    lora_rank: int = 8  # 0 once the adapters are merged into the language model
    lora_alpha: int = 16
    lora_dropout: float = 0.1
    lora_targets: list[str] | None = None  # None: chosen by the kind of language model

    answers_questions: bool = True  # False if only the recognition head was trained
    recognition: dict[str, Any] | None = None  # the recognition head's settings, if there is one
    workflow: dict[str, Any] | None = None  # the workflow model, if there is one
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"This checkpoint has format version {self.format_version}. Upgrade surgant.")
        self.vision_config = _backbone_config(self.vision_config or {"model_type": "dinov2"})
        self.text_config = _backbone_config(self.text_config or {"model_type": "gpt2"})
        self.tie_word_embeddings = getattr(self.text_config, "tie_word_embeddings", False)
        super().__post_init__(**kwargs)

    @property
    def feature_size(self) -> int:
        """The length of a frame's features: the class token, then the mean of the patches."""
        return 2 * self.vision_config.hidden_size


def _backbone_config(config: Any) -> PreTrainedConfig:
    config = AutoConfig.for_model(**config) if isinstance(config, dict) else config
    config.name_or_path = ""  # a local path would be published with the checkpoint
    return config


SurgAntConfig.register_for_auto_class()
