"""The settings of a recogniser."""

from typing import Any, ClassVar, NotRequired, TypedDict

from transformers import AutoConfig, PreTrainedConfig

FORMAT_VERSION = 2
# The class token, the mean of the patches, both side by side, or CLIP's projected embedding.
POOLINGS = ("class_and_mean", "class", "mean", "embedding")


class TrackSettings(TypedDict):
    """One track that a recogniser scores. Scores hold the tracks' labels side by side."""

    name: str
    size: int  # its number of labels
    exclusive: bool  # one label at a time, as with phases; instruments overlap
    learnt: NotRequired[bool]  # False withholds its scores


class RecogniserConfig(PreTrainedConfig):
    """An image encoder, the read-out of its features, and a temporal model. Without tracks it only encodes.

    Example:

    ```python
    >>> tracks = [{"name": "phase", "size": 7, "exclusive": True}]
    >>> model = Recogniser(RecogniserConfig(vision_config=Dinov2Config(), token_size=768, tracks=tracks))
    ```
    """

    model_type = "surgant_recogniser"
    sub_configs: ClassVar = {"vision_config": AutoConfig}

    vision_config: Any = None
    image_size: int = 224  # the side to which pictures are resized
    token_size: int = 768  # the width of a patch token, or the channels of the last feature map
    prefix_tokens: int = 1  # the class token and any registers, which come before the patches
    pooling: str = "class_and_mean"  # one of POOLINGS
    embedding_size: int = 512  # of CLIP's embedding
    tuned_blocks: int = 0  # how many of the encoder's last blocks differ from the pretrained ones

    tracks: list[Any] | None = None  # of TrackSettings
    label_head: bool = False  # whether a head was trained with the encoder; its logits end the features
    picture_readout: bool = False  # whether a picture alone has a read-out of its own
    mean_memory: float = 1.0  # samples in which the running mean fades by a factor e
    mean_prior: float = 1.0  # samples that its start, the training mean, is worth
    prototypes: int = 0  # of the out-of-domain check; 0 is no check
    negatives: int = 0

    temporal_layers: int = 0  # 0 is no temporal model
    temporal_size: int = 32
    temporal_heads: int = 2
    temporal_window: int = 8  # layer k attends to so many samples on each side, stride * dilation**k apart
    temporal_dilation: int = 4
    temporal_stride: int = 1
    temporal_reads_features: bool = False  # beside the scores

    workflow: dict[str, Any] | None = None  # the workflow model, if there is one
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        refuse_later_format(self.format_version)
        if self.pooling not in POOLINGS:
            raise ValueError(f"The pooling is one of {', '.join(POOLINGS)}, not {self.pooling}.")
        self.vision_config = backbone_config(self.vision_config or {"model_type": "dinov2"})
        super().__post_init__(**kwargs)

    @property
    def track_sizes(self) -> list[int]:
        """The number of labels in each track."""
        return [track["size"] for track in self.tracks or ()]

    @property
    def pooled_size(self) -> int:
        """The length of a picture's pooled tokens."""
        sizes = {"class_and_mean": 2 * self.token_size, "embedding": self.embedding_size}
        return sizes.get(self.pooling, self.token_size)

    @property
    def feature_size(self) -> int:
        """The length of a picture's features: its pooled tokens, then any logits of the label head."""
        return self.pooled_size + self.label_head * sum(self.track_sizes)

    @property
    def temporal_spacings(self) -> list[int]:
        """How many samples apart each temporal layer looks."""
        return [self.temporal_stride * self.temporal_dilation**k for k in range(self.temporal_layers)]


def refuse_later_format(version: int) -> None:
    """Raise for a checkpoint that this code might misread."""
    if version > FORMAT_VERSION:
        raise ValueError(f"This checkpoint has format version {version}. Upgrade surgant.")


def backbone_config(config: Any) -> PreTrainedConfig:
    """Return a backbone's config without its local path, which would be published with the checkpoint."""
    config = AutoConfig.for_model(**config) if isinstance(config, dict) else config
    config.name_or_path = ""
    return config


RecogniserConfig.register_for_auto_class()
