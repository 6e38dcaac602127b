"""The last stage: the sequence transformer, over the embeddings of the finished CLIP."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.utils.data import Dataset
from transformers import SchedulerType, Trainer, set_seed

from configuration_surgant.configuration_sequence import SequenceConfig
from modeling_surgant.modeling_sequence import SequenceModel
from surgant.data.timeline import UNLABELLED
from surgant.inference.clip_labels import LabelScorer
from surgant.training.clip.arguments import ClipArguments
from surgant.training.clip.contrastive import resumed_here
from surgant.training.clip.views import View
from surgant.training.run import remove_states, train_or_resume, within, without_validation

WINDOW = 256  # samples
BATCH_SIZE = 8
LEARNING_RATE = 3e-3
PASSES = 100  # over the training frames
STEP_RANGE = 20, 2000
MOST_MISLEADING = 0.7  # the largest share of a window's frames that are swapped
LONGEST_SWAP = 8  # samples


class Windows(Dataset):
    """Stretches of the training cases, in which some runs of frames are swapped for runs from elsewhere.

    CLIP has learnt these very frames. Without such errors there would be nothing to correct.
    """

    def __init__(self, views: Sequence[View], embeddings: Sequence[Tensor], count: int, seed: int) -> None:
        self._labels = [torch.from_numpy(np.column_stack(list(view.labels.values()))) for view in views]
        self._embeddings, self._count, self._seed = embeddings, count, seed
        self._size = min(WINDOW, max(map(len, embeddings)))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        random = np.random.default_rng([self._seed, index])
        view = int(random.integers(len(self._embeddings)))
        case, labels = self._embeddings[view], self._labels[view]
        start = int(np.clip(random.integers(-self._size // 2, len(case)), 0, max(0, len(case) - self._size)))
        samples = np.arange(start, min(start + self._size, len(case)))
        runs = samples // random.integers(1, LONGEST_SWAP + 1)
        runs -= runs[0]
        is_swapped = random.random(runs[-1] + 1) < random.uniform(0, MOST_MISLEADING)
        shown = (samples + (is_swapped * random.integers(len(case), size=len(is_swapped)))[runs]) % len(case)
        padding = (0, 0, 0, self._size - len(samples))
        return {
            "embeddings": pad(case[torch.from_numpy(shown)], padding),
            "attention_mask": torch.arange(self._size) < len(samples),
            "labels": pad(labels[start : start + self._size], padding, value=UNLABELLED),
        }


def fresh_sequence_model(scorer: LabelScorer) -> SequenceModel:
    """Return a model whose scores are, until it is trained, those of each frame alone."""
    sizes = list(scorer.track_sizes.values())
    model = SequenceModel(SequenceConfig(embedding_size=scorer.weight.shape[1], track_sizes=sizes))
    model.frame_head.load_state_dict({"weight": scorer.weight, "bias": scorer.bias})
    model.frame_head.requires_grad_(False)
    nn.init.zeros_(model.get_parameter("correction.1.weight"))
    return model


def train_sequence(
    scorer: LabelScorer, views: Sequence[View], embeddings: Sequence[Tensor], arguments: ClipArguments
) -> SequenceModel:
    """Train it with settings of its own. Of the flags for length, only a lower --max-steps applies."""
    own = within(without_validation(arguments), "stages/sequence")
    steps = int(np.clip(PASSES * sum(map(len, embeddings)) / (WINDOW * BATCH_SIZE), *STEP_RANGE))
    own.max_steps = min(steps, own.max_steps) if own.max_steps > 0 else steps
    own.num_train_epochs, own.gradient_accumulation_steps, own.gradient_checkpointing = 1, 1, False
    own.per_device_train_batch_size = math.ceil(BATCH_SIZE / own.replicas)
    own.learning_rate, own.lr_scheduler_type, own.warmup_steps = LEARNING_RATE, SchedulerType.LINEAR, 0.1
    own.resume_from_checkpoint = resumed_here(own)
    set_seed(own.seed)
    model = fresh_sequence_model(scorer)
    count = own.max_steps * own.per_device_train_batch_size * own.replicas
    trainer = Trainer(model, own, train_dataset=Windows(views, embeddings, count, own.seed))
    train_or_resume(trainer)
    remove_states(own)
    return trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False).cpu().eval()
