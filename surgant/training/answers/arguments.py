"""The flags of train_surgant.py, and the paper's values for them."""

from dataclasses import dataclass

from configuration_surgant.configuration_recogniser import POOLINGS
from modeling_surgant.fusion_rivals import FUSIONS
from surgant.data.readers.options import Rules
from surgant.training.arguments import CaseArguments, flag

CPU_PAIRS, GPU_PAIRS = 5_000, 200_000
CPU_CLIPS, GPU_CLIPS = 2, 32
LEAST_STEPS = 300  # about a CPU's default run; a GPU's default batch shrinks to take as many
MAX_IMAGE_SIZE = 2048

# Section 3 of the paper. Its optimiser and schedule are not given; the batch size depends on the dataset.
PAPER = {
    "encoder": "microsoft/xclip-base-patch32",
    "labels": "paper",
    "num_train_epochs": 60,
    "learning_rate": 2e-5,
    "lora_rate_factor": 1.0,
    "lr_scheduler_type": "constant",
    "warmup_steps": 0,
    "language_model_dropout": True,
    "eval_strategy": "epoch",
}
PAPER_BATCH, PAPER_ENDOVIS_BATCH = 4, 32


@dataclass
class AnswerArguments(CaseArguments):
    """What to train SurgAnt on, and from which backbones."""

    data: list[str] = flag(None, "one or more folders of cases", required=True)
    labels: Rules = flag("default", "the rules that turn labels into answers")
    fps: float = flag(1.0, "frames sampled a second; the checkpoint remembers it")
    encoder: str = flag("facebook/dinov2-small", "an image backbone, an earlier run, or a weights file")
    encoder_architecture: str | None = flag(
        None, "of a weights file: a timm architecture, or a model whose config describes it"
    )
    pooling: str | None = flag(
        None, "how tokens become features; by default, the first that the encoder allows", choices=POOLINGS
    )
    image_mean: list[float] | None = flag(None, "R G B, from 0 to 1; the default is the encoder's own")
    image_std: list[float] | None = flag(None, "R G B, from 0 to 1; the default is the encoder's own")
    image_size: int | None = flag(
        None, "the side to which pictures are resized; the default is the encoder's own"
    )
    language_model: str = flag("openai-community/gpt2", "a causal language model")
    num_frames: int = flag(8, "frames in a clip")
    recognition_only: bool = flag(False, "train the recogniser and the workflow model, and no language model")

    max_pairs: int | None = flag(
        None, f"question-answer pairs sampled for an epoch: {CPU_PAIRS} on a CPU, else {GPU_PAIRS}; 0 for all"
    )
    validation_pairs: int | None = flag(None, "pairs sampled for validation: a tenth as many; 0 for all")
    per_device_train_batch_size: int | None = flag(
        None,
        f"clips, with all their questions: {CPU_CLIPS} on a CPU, else up to {GPU_CLIPS}; "
        "the preset counts pairs",
    )
    num_train_epochs: float = flag(1.0, "passes over the sampled pairs")
    learning_rate: float = flag(4e-4, "of the projection and the fusion block")
    lora_rate_factor: float = flag(5.0, "how many times as fast the LoRA layers learn")
    warmup_steps: float = flag(0.05, "a number of steps, or a share of the run")
    lora_dropout: float = flag(0.1, "dropout before the LoRA layers")
    language_model_dropout: bool = flag(False, "keep the frozen language model's own dropout on")

    fusion: str = flag("gated", "the paper's fusion block, or a rival", choices=tuple(FUSIONS))
    use_gru: bool = flag(True, "run the BiGRU over the frames")
    use_gate: bool = flag(True, "gate what each token takes from the video")

    def __post_init__(self) -> None:
        if self.num_frames < 1 or min(self.max_pairs or 0, self.validation_pairs or 0) < 0:
            raise ValueError("--num-frames must be 1 or more, and a number of pairs 0 or more.")
        if self.image_size is not None and not 0 < self.image_size <= MAX_IMAGE_SIZE:
            raise ValueError(f"--image-size must be from 1 to {MAX_IMAGE_SIZE}.")
        for colours in filter(None, (self.image_mean, self.image_std)):
            if (
                len(colours) != 3
                or not all(0 <= each <= 1 for each in colours)
                or 0 in (self.image_std or ())
            ):
                raise ValueError(
                    "--image-mean and --image-std take R G B from 0 to 1, and no deviation of 0."
                )
        if self.preset == "paper" and (self.recognition_only or self.tuned_blocks):
            raise ValueError(
                "--preset paper trains no recogniser, so it takes no --recognition-only or --tuned-blocks."
            )
        if not 0 <= self.lora_dropout < 1:
            raise ValueError("--lora-dropout must be at least 0 and below 1.")
        super().__post_init__()
        if self.max_pairs is None:
            self.max_pairs = 0 if self.preset == "paper" else CPU_PAIRS if self.use_cpu else GPU_PAIRS
        if self.validation_pairs is None:
            self.validation_pairs = -(-self.max_pairs // 10)
        self.chooses_batch_size = self.per_device_train_batch_size is None and self.preset != "paper"
        if self.chooses_batch_size:
            self.per_device_train_batch_size = CPU_CLIPS if self.use_cpu else GPU_CLIPS

    def batch_size_for(self, examples: int) -> int | None:
        """Return the flag's batch size, or a default with which few examples still make enough steps."""
        if not self.chooses_batch_size or self.use_cpu:
            return self.per_device_train_batch_size
        return min(GPU_CLIPS, max(CPU_CLIPS, examples // (LEAST_STEPS * self.world_size)))
