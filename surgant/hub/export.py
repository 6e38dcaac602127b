"""Other forms of a checkpoint: with LoRA merged, or with only the weights that training made."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from modeling_surgant.checkpoint_files import CARD_FILE, copy_all_but_weights
from modeling_surgant.checksums import add_checksums
from surgant import InputError
from surgant.inference.loading import checkpoint_folder, loading, model_type
from surgant.inference.model_files import TRAINED_FILE, load_model, published_tower, trained_tensors
from surgant.inference.record import TrainingRecord
from surgant.storage import new_folder, refuse_taken

_SMALL_NOTE = """
**This export holds only the trained tensors.** The `surgant` commands fetch its backbones by the
revisions above. `surgant export THIS --out DIR` makes the whole checkpoint that `AutoModel` needs.
"""


def export(model: str | Path, out: Path, *, merged: bool = False, trained_only: bool = False) -> None:
    """Write a checkpoint's payload into a new folder, with its weights whole, merged or trained only."""
    refuse_taken(out)
    source = checkpoint_folder(model)
    with loading(source):
        if model_type(source) == "clip":
            raise InputError(
                f"{model} is a stock CLIP model. Publish it as it is, or export its `recogniser` folder."
            )
        loaded = load_model(source)
    if merged and not hasattr(loaded, "merge_lora"):
        raise InputError(f"{model} has no language model, so no LoRA to merge. Leave out --merged.")
    if trained_only:
        _refuse_unless_rebuildable(loaded, source)
    with new_folder(out) as scratch:
        copy_all_but_weights(source, scratch)
        loaded.source = None  # no export changes what the model says, so the card needs no warning
        getattr(loaded, "recogniser", loaded).groups = None  # an export is for passing on
        if trained_only:
            tensors = {name: each.contiguous() for name, each in trained_tensors(loaded).items()}
            save_file(tensors, scratch / TRAINED_FILE)
            add_checksums(scratch, TRAINED_FILE)
        else:
            (loaded.merge_lora() if merged else loaded).save_pretrained(scratch)
        if (card := scratch / CARD_FILE).exists():
            card.write_text(
                card.read_text("utf-8").replace(_SMALL_NOTE, "") + _SMALL_NOTE * trained_only, "utf-8"
            )


def _refuse_unless_rebuildable(model: Any, source: Path) -> None:
    record, recogniser = TrainingRecord.load(source), getattr(model, "recogniser", model)
    if getattr(model.config, "lora_rank", None) == 0:
        raise InputError(
            f"{source} has LoRA merged into its language model. Export the original run instead."
        )
    is_frozen = not recogniser.config.tuned_blocks  # a tuned encoder goes into the export
    fetched = ["encoder"] * is_frozen + ["language_model"] * (recogniser is not model)
    if not all(record.backbones.get(role, {}).get("name") for role in fetched):
        raise InputError(
            f"{source} has a backbone that is not from the Hub, so it can only be exported whole."
        )
    if is_frozen:
        with loading(name := str(record.backbones["encoder"]["name"])):
            published = published_tower(recogniser.config, record).state_dict()
        own = recogniser.vision_tower.state_dict()
        if own.keys() != published.keys() or not all(torch.equal(own[key], published[key]) for key in own):
            raise InputError(
                f"The encoder of {source} differs from {name}, so it can only be exported whole."
            )
