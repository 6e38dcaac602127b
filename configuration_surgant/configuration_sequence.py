"""The settings of the sequence transformer that follows staged CLIP."""

from transformers import PreTrainedConfig

FORMAT_VERSION = 1


class SequenceConfig(PreTrainedConfig):
    """Layer k attends to `window` samples on each side, `dilation ** k` samples apart."""

    model_type = "surgant_sequence"

    embedding_size: int = 512
    track_sizes: list[int] | None = None  # how many labels each exclusive track has, in the procedure's order
    hidden_size: int = 64
    num_hidden_layers: int = 3
    num_attention_heads: int = 4
    window: int = 8
    dilation: int = 4
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: object) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(f"This checkpoint has format version {self.format_version}. Upgrade surgant.")
        super().__post_init__(**kwargs)

    @property
    def reach(self) -> int:
        """How many samples away a frame can still change a score."""
        return self.window * sum(self.dilation**layer for layer in range(self.num_hidden_layers))


SequenceConfig.register_for_auto_class()
