"""A run and its output folder: whose it is, where it stopped, and when it is finished."""

import copy
import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from transformers.trainer_utils import IntervalStrategy, SaveStrategy
from transformers.utils.logging import disable_progress_bar

from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.leaks import case_hashes, refuse_leaks
from surgant.data.splits import FOLDS_FILE, choose_split, folds_for, save_folds
from surgant.hub.publish import prepare_to_publish
from surgant.storage import LOCK_FILE, atomic_path, leftovers, locked
from surgant.training.arguments import Arguments, CaseArguments

logger = logging.getLogger(__name__)
RUN_FILE = "run.json"
# Flags that may change when a run is taken up again, as they do not change its result.
_INCIDENTAL = re.compile(
    r"output_dir|resume_from_checkpoint|data|stages|run_name|report_to|disable_tqdm|local_rank"
    r"|dataloader_num_workers|ddp_timeout|hub_.*|score_test_cases|log_.*|logging_.*"
)


def refuse_finished(folder: str | Path) -> None:
    """Raise at once, before any long work, unless the folder is new, empty or holds an unfinished run."""
    if _saved_run(Path(folder)).get("finished"):
        raise InputError(f"{folder} already holds a finished run. Choose another --output-dir.")


def is_finished(folder: str | Path) -> bool:
    """Say whether the folder holds a run that came to its end."""
    return bool(_saved_run(Path(folder)).get("finished"))


def refuse_another(arguments: CaseArguments, cases: Iterable[Case]) -> dict[str, Any]:
    """Raise if the output folder holds a run with other flags or cases. Return this run's settings."""
    folder, settings = Path(arguments.output_dir), _settings(arguments, cases)
    saved = _saved_run(folder).get("settings", settings)
    changed = [name for name in settings if saved.get(name) != settings[name]]
    if changed and any(folder.rglob("*.safetensors")):  # a run that saved no weights has nothing to lose
        raise InputError(
            f"{folder} holds another run, which differs in {', '.join(changed)}. "
            "Give the same flags and data to carry it on, or choose another --output-dir."
        )
    return settings


@contextmanager
def claimed(arguments: CaseArguments, cases: Iterable[Case]) -> Iterator[None]:
    """Hold the output folder for this run, and mark it finished if the block comes to its end.

    The same flags and cases take up an interrupted run; any others are refused.
    """
    folder, settings = Path(arguments.output_dir), refuse_another(arguments, cases)
    disable_progress_bar()  # transformers' own, at each save; training and encoding keep theirs
    wait_for_everyone(arguments)
    with locked(folder, wait=False) if arguments.should_save else nullcontext():
        if arguments.should_save:
            for path in (*leftovers(folder), *folder.glob(".tmp??????")):  # the latter are safetensors'
                path.unlink()
        _save_run(arguments, {"finished": False, "settings": settings})
        wait_for_everyone(arguments)
        try:
            yield
        except KeyboardInterrupt:
            logger.warning("Stopped. The same command carries on.")
            raise
        _save_run(arguments, {"finished": True, "settings": settings})
    wait_for_everyone(arguments)


def train_each_split(arguments: Arguments, corpus: Corpus, train: Callable[[Arguments, Split], None]) -> None:
    """Call `train` with the split that the flags give or, to cross-validate, with each unfinished fold."""
    sides = arguments.train_cases, arguments.validation_cases, arguments.test_cases
    if arguments.cross_validate is None:
        split = choose_split(corpus, *sides, seed=arguments.seed)
        refuse_leaks(corpus, split)
        if arguments.publishes:
            prepare_to_publish(**arguments.publishing_options)
        train(arguments, split)
        return
    if any(sides):
        raise InputError("--cross-validate chooses the cases itself. Leave out the flags that name cases.")
    splits = folds_for(corpus, arguments.cross_validate, seed=arguments.seed)
    refuse_leaks(corpus, splits[0])
    with claimed(arguments, corpus.cases.values()):
        if arguments.should_save:
            save_folds(splits, Path(arguments.output_dir, FOLDS_FILE))
        for number, split in enumerate(splits, 1):
            fold = within(arguments, f"fold-{number}")
            if not is_finished(fold.output_dir):
                logger.info("Fold %d of %d.", number, len(splits))
                train(fold, split)


def within(arguments: Arguments, subfolder: str) -> Arguments:
    """Return the same arguments for a part of the run that has a folder of its own."""
    inner = copy.copy(arguments)
    inner.output_dir, inner.score_test_cases = str(Path(arguments.output_dir, subfolder)), False
    return inner


def without_validation(arguments: Arguments) -> Arguments:
    """Return the arguments for a run that has no validation cases: its last weights are the ones kept."""
    plain = copy.copy(arguments)
    plain.eval_strategy, plain.load_best_model_at_end = IntervalStrategy.NO, False
    plain.metric_for_best_model, plain.eval_on_start = None, False
    if plain.save_strategy == "best":
        plain.save_strategy = SaveStrategy.STEPS
    return plain


def wait_for_everyone(arguments: CaseArguments) -> None:
    """Return once every process of the run has come this far."""
    arguments.distributed_state.wait_for_everyone()


def _settings(arguments: CaseArguments, cases: Iterable[Case]) -> dict[str, Any]:
    flags = {name: value for name, value in arguments.to_dict().items() if not _INCIDENTAL.fullmatch(name)}
    content = hashlib.sha256()
    for case in cases:
        content.update(
            ascii((case.name, case.tracks, case.written_questions, sorted(case_hashes(case)))).encode()
        )
    settings = flags | {"the cases": content.hexdigest(), "the number of processes": arguments.world_size}
    return json.loads(json.dumps(settings, default=str))


def _saved_run(folder: Path) -> dict[str, Any]:
    if "settings" in (run := read_json(folder / RUN_FILE)):
        return run
    if folder.is_file() or set(folder.glob("*")) - {folder / LOCK_FILE, *leftovers(folder, RUN_FILE)}:
        raise InputError(f"{folder} already holds other files. Choose a new or empty --output-dir.")
    return {}


def _save_run(arguments: CaseArguments, run: dict[str, Any]) -> None:
    if arguments.should_save:
        with atomic_path(Path(arguments.output_dir, RUN_FILE)) as scratch:
            scratch.write_text(json.dumps(run, indent=2), "utf-8")


def read_json(path: Path) -> dict[str, Any]:
    """Return a file's object, or an empty one if the file is absent, cut off or of another kind."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}
