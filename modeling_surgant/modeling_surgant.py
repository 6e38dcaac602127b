"""SurgAnt-ViVQA (Figure 2 of its paper): frames and a question in, an answer out."""

import inspect
from typing import Any, Self, cast

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, pad
from transformers import AutoModelForCausalLM, GenerationMixin, PreTrainedModel
from transformers import initialization as init

from .case_state import case_states
from .configuration_surgant import SurgAntConfig
from .forecast import Forecast
from .fusion_rivals import FUSIONS
from .lora import add_lora, default_targets, merge_lora
from .modeling_recogniser import NO_LANGUAGE_MODEL, Recogniser
from .pretrained import CheckpointModel
from .workflow import Workflow

IGNORED = -100
STATE_FADING = 0.5  # for each sample before the last
STATE_SCALE = 10.0  # which makes a state about as long a vector as an encoder's features
FORMAT_1_NAMES = {
    r"^vision_tower\.": "recogniser.vision_tower.",
    r"^recognition_head\.familiarity\.typical": "recogniser.out_of_domain.prototypes",
    r"^recognition_head\.familiarity\.strangers": "recogniser.out_of_domain.negatives",
    r"^recognition_head\.familiarity\.reach": "recogniser.out_of_domain.threshold",
    r"^recognition_head\.look_weight": "recogniser.readout.mean_weight",
    r"^recognition_head\.": "recogniser.readout.",
}


class SurgAntPreTrainedModel(CheckpointModel):
    """Initialisation and loading."""

    config_class = SurgAntConfig

    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        if isinstance(module, nn.GRU):  # transformers would leave it uninitialised
            for parameter in module.parameters():
                init.uniform_(parameter, -(module.hidden_size**-0.5), module.hidden_size**-0.5)

    def freeze_backbones(self) -> None:
        """Leave only the projection, the fusion block and the LoRA layers trainable."""
        for name, parameter in self.named_parameters():
            is_new = name.startswith(("projection.", "fusion.")) and ".base_layer." not in name
            parameter.requires_grad_(is_new or ".lora_" in name)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        kwargs["key_mapping"] = FORMAT_1_NAMES | (kwargs.get("key_mapping") or {})
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        # Saving would undo the renaming above. This way it gives the backbones' published names only.
        model._weight_conversions = None
        # Loading makes every parameter trainable, which would turn LoRA into full fine-tuning.
        model.freeze_backbones()
        return loaded


class SurgAntModel(SurgAntPreTrainedModel, GenerationMixin):
    """A recogniser's frozen encoder, GRU-gated cross-attention, and a causal language model with LoRA.

    Example:

    ```python
    >>> model = AutoModel.from_pretrained(checkpoint, trust_remote_code=True)
    >>> processor = AutoProcessor.from_pretrained(checkpoint, trust_remote_code=True)
    >>> inputs = processor(videos=frames, text="What is the next phase?")
    >>> processor.decode_answers(model.generate(**inputs), inputs)
    ```
    """

    def __init__(
        self,
        config: SurgAntConfig,
        recogniser: Recogniser | None = None,
        language_model: PreTrainedModel | None = None,
    ) -> None:
        super().__init__(config)
        self.recogniser = recogniser or Recogniser(config.recogniser_config)
        self.projection = nn.Linear(config.feature_size + config.state_size, config.text_config.hidden_size)
        self.fusion = FUSIONS[config.fusion](config)
        self.language_model = language_model or AutoModelForCausalLM.from_config(config.text_config)
        self.post_init()
        if config.lora_rank:  # after post_init, which would fill LoRA's zero matrix with noise
            config.lora_targets = config.lora_targets or default_targets(self.language_model)
            add_lora(self.language_model, config.lora_targets, config)
            if hasattr(self.fusion, "lora_targets"):
                add_lora(self.fusion, self.fusion.lora_targets, config)  # type: ignore[arg-type]
        self.freeze_backbones()

    @classmethod
    def from_backbones(cls, recogniser: Recogniser, language_model: PreTrainedModel, **settings: Any) -> Self:
        """Join a recogniser and a language model with a fresh fusion block. `settings` are the config's."""
        attention = {
            "recogniser_config": {"vision_config": recogniser.config.vision_config._attn_implementation},
            "text_config": language_model.config._attn_implementation,
        }
        config = SurgAntConfig(
            recogniser_config=recogniser.config,
            text_config=language_model.config,
            # A new config resets its parts' attention, and without one no causal mask is made.
            attn_implementation=attention,
            **settings,
        )
        recogniser.config.dtype = torch.float32
        # transformers initialises every layer that it did not load itself, the recogniser's trained ones too.
        trained = {name: tensor.clone() for name, tensor in recogniser.state_dict().items()}
        model = cls(config, recogniser.float(), language_model.float())
        recogniser.load_state_dict(trained)
        # Start close to the embeddings that the language model knows: at their scale, and barely changed.
        scale = model.get_input_embeddings().weight.std().item()
        with torch.no_grad():
            model.fusion.ffn_norm.weight.fill_(scale)
            model.fusion.ffn[-1].get_parameter("weight").zero_()
            model.fusion.attention.output.weight.mul_(scale)
        return model

    def get_input_embeddings(self) -> Any:
        return self.language_model.get_input_embeddings()

    def get_output_embeddings(self) -> Any:
        return self.language_model.get_output_embeddings()

    def set_input_embeddings(self, embeddings: nn.Module) -> None:
        self.language_model.set_input_embeddings(embeddings)

    def set_output_embeddings(self, embeddings: nn.Module) -> None:
        self.language_model.set_output_embeddings(embeddings)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.recogniser.eval()  # frozen, so that pixels and cached features train alike
        return self

    def merge_lora(self) -> Self:
        """Fold the adapters into the weights, for faster answers. The model then has no LoRA layers."""
        merge_lora(self)
        self.config.lora_rank = 0
        return self

    @property
    def reads_token_trees(self) -> bool:
        """Whether the language model obeys any attention mask and positions, which the fast paths need."""
        text = self.config.text_config
        windowed = getattr(text, "sliding_window", None) or getattr(text, "attention_layers", None)
        plain = set(getattr(text, "layer_types", None) or ()) <= {"full_attention"} and not windowed
        takes_positions = "position_ids" in inspect.signature(self.language_model.forward).parameters
        return plain and takes_positions and text._attn_implementation in ("sdpa", "eager")

    def get_frame_features(self, pixel_values: Tensor) -> Tensor:
        """Encode each frame alone: (..., 3, H, W) to (..., feature_size). This is what a cache holds."""
        return self.recogniser.get_frame_features(pixel_values)

    def get_case_states(self, features: Tensor, samples: ArrayLike, from_start: bool | None = None) -> Tensor:
        """Return the state at some samples of one recording's features (T, F), each from its past alone.

        By default, more frames than a clip's are every sample since the start, and others a bare clip.
        """
        from_start = len(features) > self.config.num_frames if from_start is None else from_start
        times = np.arange(len(features)) / self.config.fps
        forecasts = self.recogniser.forecasts(features, times, samples, from_start)
        return case_states(forecasts, cast(Workflow, self.recogniser.workflow)).to(features.device)

    def get_video_states(
        self,
        pixel_values_videos: Tensor | None = None,
        video_features: Tensor | None = None,
        case_states: Tensor | None = None,
        from_start: bool | None = None,
    ) -> Tensor:
        """Return the paper's H^v, (B, T, D), from pixels (B, T, 3, H, W) or features (B, T, feature_size).

        A model that reads the case's state works it out from all T samples and keeps the last clip of them,
        unless the clips' `case_states` (B, T, state_size) are given.
        """
        frames = self.recogniser.features_of(pixel_values_videos, video_features)
        frames = frames[None] if frames.ndim == 2 else frames
        if self.config.state_size:
            if case_states is None:
                clip = (np.arange(-self.config.num_frames, 0) + frames.shape[1]).clip(0)
                case_states = torch.stack([self.get_case_states(each, clip, from_start) for each in frames])
                frames = frames[:, clip]
            frames = self._with_state(frames, case_states)
        return self.fusion.encode_video(self.projection(frames.to(self.projection.weight.dtype)))

    def _with_state(self, features: Tensor, states: Tensor) -> Tensor:
        """Questions are about the last frame, so earlier states fade. NaN features stand for no picture."""
        assert self.recogniser.readout is not None
        change = normalize(features.float() - self.recogniser.readout.centre, dim=-1).nan_to_num()
        fading = STATE_FADING ** torch.arange(states.shape[1], device=states.device).flip(0)
        return STATE_SCALE * torch.cat([change, fading[:, None] * states], -1)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        position_ids: Tensor | None = None,
        pixel_values_videos: Tensor | None = None,
        video_features: Tensor | None = None,
        video_states: Tensor | None = None,
        labels: Tensor | None = None,
        logits_to_keep: int | Tensor = 0,
        num_items_in_batch: Tensor | int | None = None,
        case_states: Tensor | None = None,
        from_start: bool | None = None,
        **kwargs: Any,  # the key-value cache travels here, since its name depends on transformers' version
    ) -> Any:
        """Return the language model's output. One clip may serve every row of text.

        `labels` are aligned with `input_ids`, as usual. `shift_labels` (B, K), which take precedence, are the
        tokens that the last K positions should predict; logits are then computed at those positions only.
        """
        shift_labels = kwargs.pop("shift_labels", None)  # in the signature, Trainer would demand it
        if video_states is None:
            video_states = self.get_video_states(pixel_values_videos, video_features, case_states, from_start)
        fused = self.fusion(
            self.get_input_embeddings()(input_ids), video_states.expand(len(input_ids), -1, -1)
        )
        if attention_mask is not None and attention_mask.ndim == 4 and attention_mask.dtype == torch.bool:
            attention_mask = ~attention_mask * fused.new_tensor(torch.finfo(torch.float16).min)
        elif attention_mask is not None and position_ids is None:  # left padding must not shift the positions
            position_ids = (attention_mask.cumsum(-1) - 1).clamp(min=0)[:, -input_ids.shape[1] :]
        if shift_labels is not None:
            logits_to_keep = shift_labels.shape[1]
        elif labels is not None:
            shift_labels = pad(labels[:, 1:], (0, 1), value=IGNORED)
        if shift_labels is not None:
            kwargs.setdefault("use_cache", False)

        outputs = self.language_model(
            inputs_embeds=fused,
            attention_mask=attention_mask,
            position_ids=position_ids,
            logits_to_keep=logits_to_keep,
            **kwargs | {"return_dict": True},
        )
        if shift_labels is None:
            return outputs
        logits = outputs.logits[:, -shift_labels.shape[1] :].flatten(0, 1).float()
        total = cross_entropy(logits, shift_labels.flatten(), ignore_index=IGNORED, reduction="sum")
        count = (shift_labels != IGNORED).sum() if num_items_in_batch is None else num_items_in_batch
        return type(outputs)(loss=total / count, **outputs)

    @torch.no_grad()
    def generate(
        self,
        inputs: Tensor | None = None,
        *args: Any,
        pixel_values_videos: Tensor | None = None,
        video_features: Tensor | None = None,
        case_states: Tensor | None = None,
        from_start: bool | None = None,
        **kwargs: Any,
    ) -> Any:
        """transformers' own decoding, with the video encoded once. See `get_case_states` for `from_start`."""
        if not getattr(self.config, "answers_questions", True):  # format 1 kept one that it never trained
            raise ValueError(NO_LANGUAGE_MODEL)
        input_ids = kwargs.pop("input_ids", inputs)
        states = self.get_video_states(pixel_values_videos, video_features, case_states, from_start)
        states = states.expand(len(input_ids), -1, -1)
        return super().generate(input_ids, *args, video_states=states, **kwargs)

    def forecast(self, *args: Any, **kwargs: Any) -> Forecast:
        """Say where an operation stands. See `Recogniser.forecast`."""
        return self.recogniser.forecast(*args, **kwargs)


SurgAntModel.register_for_auto_class("AutoModel")
