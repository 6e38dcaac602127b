"""`Trainer`'s saved states: which are whole, carrying on from one, and deleting them."""

import logging
import shutil
import sys
import zipfile
from contextlib import redirect_stdout
from itertools import filterfalse
from pathlib import Path
from typing import Any

from natsort import natsorted
from transformers import Trainer, TrainerCallback, TrainerState

from modeling_surgant.checksums import add_checksums, is_whole
from surgant import InputError
from surgant.storage import writing_to
from surgant.training.arguments import CaseArguments
from surgant.training.run import read_json

logger = logging.getLogger(__name__)
STATE_FILE = "trainer_state.json"  # written last


class _Checksums(TrainerCallback):
    def on_save(self, args: Any, state: TrainerState, control: Any, **kwargs: Any) -> None:
        if args.should_save:
            add_checksums(Path(args.output_dir, f"checkpoint-{state.global_step}"))


def resumed_here(arguments: CaseArguments) -> str | None:
    """Return --resume-from-checkpoint if the state is this part's own. Other parts find their last one."""
    state = arguments.resume_from_checkpoint
    return state if state and Path(state).resolve().parent == Path(arguments.output_dir).resolve() else None


def train_or_resume(trainer: Trainer, rate_flag: str = "--learning-rate") -> None:
    """Train, from the last whole state in the output folder if there is one."""
    folder = Path(trainer.args.output_dir)
    if start := trainer.args.resume_from_checkpoint:
        if not Path(start, STATE_FILE).is_file():
            raise InputError(f"{start} is not a saved state of a run. Give one of its checkpoint-N folders.")
        if damaged := _damaged(Path(start)):
            raise InputError(f"{damaged} is cut off or damaged. Give another --resume-from-checkpoint.")
    if start := start or _last_whole_state(trainer):
        logger.info("Carrying on from %s.", start)
    trainer.add_callback(_Checksums())
    with redirect_stdout(sys.stderr), writing_to(folder):  # Trainer prints its log
        trainer.train(resume_from_checkpoint=start)
    if not all(weight.isfinite().all() for weight in trainer.model.parameters() if weight.requires_grad):
        raise InputError(
            f"Training in {folder} diverged. Train into another folder with a lower {rate_flag}."
        )


def remove_states(arguments: CaseArguments) -> None:
    """Delete the resumable states of a finished run, unless the flags asked for them."""
    if arguments.should_save and not arguments.keeps_states:
        for state in Path(arguments.output_dir).glob("checkpoint-*"):
            shutil.rmtree(state)


def _last_whole_state(trainer: Trainer) -> str | None:
    folder = Path(trainer.args.output_dir)
    for state in natsorted(folder.glob("checkpoint-*"), reverse=True):
        lacking = (state / name for name in (STATE_FILE, *_needed(trainer)) if not (state / name).is_file())
        # The run ends by loading the best weights so far, which another state may hold.
        best = folder / f"checkpoint-{read_json(state / STATE_FILE).get('best_global_step')}"
        others = () if best == state else best.glob("*.safetensors")
        if not (fault := next(lacking, None) or _damaged(state) or next(filterfalse(is_whole, others), None)):
            return str(state)
        logger.warning("%s is missing, cut off or damaged, so %s is passed over.", fault, state.name)
    return None


def _needed(trainer: Trainer) -> list[str]:
    """Return the files without which Trainer would fail, or carry on to other weights."""
    arguments = trainer.args
    if trainer.is_deepspeed_enabled or trainer.is_fsdp_enabled:  # they have layouts of their own
        return []
    ranks = [f"_{rank}" for rank in range(arguments.world_size)] if arguments.world_size > 1 else [""]
    training = ["optimizer.pt", "scheduler.pt", *(f"rng_state{rank}.pth" for rank in ranks)]
    return ["model.safetensors", *([] if arguments.save_only_model else training)]


def _damaged(state: Path) -> Path | None:
    checks = {
        STATE_FILE: read_json,
        "config.json": read_json,
        "*.safetensors": is_whole,
        "*.pt*": _is_whole_zip,
    }
    faults = (path for pattern, check in checks.items() for path in state.glob(pattern) if not check(path))
    return next(faults, None)


def _is_whole_zip(path: Path) -> bool:
    """`torch.save` writes a zip file, with a checksum for each entry."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, OSError, ValueError, EOFError, NotImplementedError):
        return False
