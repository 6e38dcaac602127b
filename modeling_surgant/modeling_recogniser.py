"""The recogniser: pictures in, a score for every label of every track out."""

import inspect
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NoReturn

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize
from transformers import AutoModel, PreTrainedModel

from .configuration_recogniser import RecogniserConfig
from .forecast import Forecast
from .out_of_domain import OutOfDomain
from .pretrained import CheckpointModel
from .readout import Readout, RunningMean, normalised_scores
from .temporal import TemporalModel
from .workflow import Workflow

FRAMES_AT_ONCE = 128  # so that a whole operation's frames fit in memory
NO_LANGUAGE_MODEL = "This checkpoint has no trained language model. Use `forecast`, or train one with it."

Mode = Literal["frame", "online", "offline"]


class LabelHead(nn.Module):
    """Trains with the encoder. An instrument is small, so each patch is also asked whether it shows one."""

    def __init__(self, config: RecogniserConfig) -> None:
        super().__init__()
        self.overlaps = [
            not track["exclusive"] for track in config.tracks or () for _ in range(track["size"])
        ]
        self.picture = nn.Linear(config.pooled_size, len(self.overlaps))
        self.patch = nn.Linear(config.token_size, len(self.overlaps))

    def forward(self, pooled: Tensor, patches: Tensor) -> Tensor:
        """(N, pooled_size) and (N, patches, token_size) to logits (N, labels)."""
        by_patch = self.patch(layer_norm(patches, patches.shape[-1:])).float()
        anywhere = by_patch.logsumexp(1) - math.log(by_patch.shape[1])
        return self.picture(pooled).float() + anywhere * anywhere.new_tensor(self.overlaps)


class Recogniser(CheckpointModel):
    """An image encoder, a read-out that follows the recording's running mean, and a temporal model.

    Example:

    ```python
    >>> model = AutoModel.from_pretrained(checkpoint, trust_remote_code=True)
    >>> processor = AutoProcessor.from_pretrained(checkpoint, trust_remote_code=True)
    >>> model(**processor(videos=frames))["phase"].exp()  # (samples, phases)
    ```
    """

    config_class = RecogniserConfig
    main_input_name = "pixel_values_videos"
    groups: list[Any] | None = None  # the workflow model's, which name people and so are not in the config
    _workflow: tuple[Any, Workflow | None] = None, None  # as saved, and as read

    def __init__(self, config: RecogniserConfig, vision_tower: PreTrainedModel | None = None) -> None:
        super().__init__(config)
        self.vision_tower = without_heads(vision_tower or AutoModel.from_config(config.vision_config))
        self.visual_projection = None
        if config.pooling == "embedding":
            self.visual_projection = nn.Linear(config.token_size, config.embedding_size, bias=False)
        self.label_head = LabelHead(config) if config.label_head else None
        self.out_of_domain = None
        if config.prototypes:
            self.out_of_domain = OutOfDomain(config.pooled_size, config.prototypes, config.negatives)
        self.readout = Readout(config) if config.tracks else None
        self.temporal = TemporalModel(config) if config.temporal_layers else None
        self.post_init()

    def forward(
        self,
        pixel_values_videos: Tensor | None = None,
        video_features: Tensor | None = None,
        mode: Mode = "online",
    ) -> dict[str, Tensor]:
        """Score one recording's consecutive samples, given as pixels (T, 3, H, W) or features (T, F).

        Returns (T, labels) for each track: log-probabilities, or logits where labels overlap. A row of NaN
        means "cannot tell". `frame` judges each picture alone, `online` never looks ahead, and `offline` may.
        """
        features = self.features_of(pixel_values_videos, video_features)
        if features.ndim > 2 and len(features) > 1:
            raise ValueError(f"There are {len(features)} recordings. Give one at a time.")
        if mode not in ("frame", "online", "offline"):
            raise ValueError(f"The mode is frame, online or offline, not {mode}.")
        features, stream = features.reshape(-1, self.config.feature_size), ScoreStream(self)
        if mode == "frame":
            return self.by_track(stream.alone(features))
        return self.by_track(stream.in_time(stream.rows(features), causal=mode == "online"))

    def encode(self, pixel_values: Tensor) -> Tensor:
        """Return the features (N, feature_size) of pictures (N, 3, H, W), each from that picture alone."""
        outputs, tokens = encoder_tokens(self.vision_tower, pixel_values, self.config.token_size)
        patches = tokens[:, self.config.prefix_tokens :]
        if self.visual_projection is not None:
            pooled = normalize(self.visual_projection(outputs.pooler_output))
        else:
            choices = {"class": tokens[:, 0], "mean": patches.mean(1)}
            parts = [choices[name] for name in self.config.pooling.split("_and_")]
            pooled = layer_norm(torch.stack(parts, 1), tokens.shape[-1:]).flatten(1)
        return pooled if self.label_head is None else torch.cat([pooled, self.label_head(pooled, patches)], 1)

    def get_frame_features(self, pixel_values: Tensor) -> Tensor:
        """Encode (..., 3, H, W) to (..., feature_size), without gradients. This is what a cache holds."""
        frames = pixel_values.reshape(-1, *pixel_values.shape[-3:]).to(self.vision_tower.dtype)
        with torch.no_grad():
            features = torch.cat([self.encode(part) for part in frames.split(FRAMES_AT_ONCE)])
        return features.reshape(*pixel_values.shape[:-3], -1)

    def features_of(self, pixel_values_videos: Tensor | None, video_features: Tensor | None) -> Tensor:
        """Return the features, whichever way the video was given."""
        if video_features is None and pixel_values_videos is not None:
            return self.get_frame_features(pixel_values_videos)
        if video_features is None or pixel_values_videos is not None:
            raise ValueError("Give exactly one of pixel_values_videos and video_features.")
        return video_features

    def by_track(self, scores: Tensor) -> dict[str, Tensor]:
        """Split scores that hold the tracks side by side."""
        parts = zip(self.config.tracks or (), scores.split(self.config.track_sizes, -1), strict=True)
        return {track["name"]: part for track, part in parts if track.get("learnt", True)}

    @torch.no_grad()
    def forecast(
        self,
        pixel_values_videos: Tensor | None = None,
        video_features: Tensor | None = None,
        *,
        times: Sequence[float],
        from_start: bool = True,
        metadata: Mapping[str, object] | None = None,
    ) -> Forecast:
        """Say where one operation stands after its frames at `times`: seconds, at the processor's rate.

        Pass `from_start=False` for a clip from an unknown moment, whose times count from its own start.
        `metadata` is what is known of the case, such as `{"surgeon": "A"}`.
        """
        features = self.features_of(pixel_values_videos, video_features).reshape(-1, self.config.feature_size)
        return self.forecasts(features, times, [-1], from_start, metadata)[0]

    @torch.no_grad()
    def forecasts(
        self,
        features: Tensor,
        times: ArrayLike,
        at: ArrayLike,
        from_start: bool,
        metadata: Mapping[str, object] | None = None,
    ) -> list[Forecast]:
        """Return what `forecast` would say at each of the sample numbers in `at`."""
        if self.workflow is None:
            raise ValueError("This checkpoint has no workflow model, so it gives no forecasts.")
        times = np.asarray(times)
        if len(features) != len(times):
            raise ValueError(
                f"There are {len(features)} frames and {len(times)} times. Give a time for each."
            )
        scores = {track: rows.cpu().numpy() for track, rows in self(video_features=features).items()}
        return self.workflow.given(metadata or {}).forecasts(times, scores, at=at, from_start=from_start)

    @property
    def workflow(self) -> Workflow | None:
        """The config's workflow model, whose tables are built only once."""
        if self._workflow[0] is not (saved := self.config.workflow):
            self._workflow = saved, Workflow.from_dict(saved, self.groups) if saved else None
        return self._workflow[1]

    def generate(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Say why there are no words."""
        raise ValueError(NO_LANGUAGE_MODEL)


class ScoreStream:
    """Scores one recording, any number of samples at a time, at a cost per sample that does not grow.

    All scores are normalised, with the tracks side by side.
    """

    def __init__(self, model: Recogniser) -> None:
        if model.readout is None:
            raise ValueError("This checkpoint learnt no labels from video, so it gives no scores.")
        self._model, self._readout, self._config = model, model.readout, model.config
        self._running_mean = RunningMean(model.config.mean_memory, model.config.mean_prior)
        self._past: dict[int, tuple[Tensor, Tensor]] = {}

    def alone(self, features: Tensor) -> Tensor:
        """Score each picture by itself."""
        scores = normalised_scores(self._readout.alone(features.float()), self._config)
        return scores.where(self._in_domain(features)[:, None], torch.nan)

    def rows(self, features: Tensor) -> Tensor:
        """Take the next samples, and return what the temporal model reads of them.

        A frame that is out of domain gets NaN, and leaves the running mean as it was.
        """
        features, shown = features.float(), self._in_domain(features)
        scores = features.new_full((len(features), sum(self._config.track_sizes)), torch.nan)
        scores[shown] = normalised_scores(self._readout(features[shown], self._running_mean), self._config)
        read = self._config.temporal_reads_features * self._config.pooled_size
        return torch.cat([features[:, :read], scores], 1)

    def in_time(self, rows: Tensor, causal: bool) -> Tensor:
        """Return the scores of the next `rows` or, if not `causal`, those of a whole recording's."""
        if self._model.temporal is None or not len(rows):
            return rows[:, -sum(self._config.track_sizes) :]
        logits = self._model.temporal(rows[None], causal, self._past if causal else None)[0]
        return normalised_scores(logits.float(), self._config)

    def _in_domain(self, features: Tensor) -> Tensor:
        if self._model.out_of_domain is None:
            return features.new_ones(len(features), dtype=torch.bool)
        return ~self._model.out_of_domain(features[:, : self._config.pooled_size])


def without_heads(tower: PreTrainedModel) -> PreTrainedModel:
    """Take off, in place, the layers that only pool or classify. Many checkpoints lack them."""
    pooler = getattr(tower, "pooler", None)
    if pooler is not None and list(pooler.parameters()):
        tower.pooler = None
    for name in ("head", "attn_pool", "fc_norm"):
        if hasattr(getattr(tower, "timm_model", None), name):
            setattr(tower.timm_model, name, nn.Identity())
    return tower


def encoder_tokens(
    tower: PreTrainedModel, pixel_values: Tensor, token_size: int, **options: Any
) -> tuple[Any, Tensor]:
    """Return an image backbone's output, and its last tokens or feature map as (N, tokens, token_size)."""
    if "interpolate_pos_encoding" in inspect.signature(tower.forward).parameters:
        options["interpolate_pos_encoding"] = pixel_values.shape[-1] != getattr(tower.config, "image_size", 0)
    outputs = tower(pixel_values=pixel_values, **options)
    tokens = outputs.last_hidden_state
    if tokens.ndim == 4:
        tokens = (tokens.movedim(1, -1) if tokens.shape[1] == token_size else tokens).flatten(1, 2)
    return outputs, tokens


Recogniser.register_for_auto_class("AutoModel")
