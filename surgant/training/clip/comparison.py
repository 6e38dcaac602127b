"""The narratives paper's experiment: every baseline and control, scored on each stage's test cases."""

import copy
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from surgant.data.timeline import UNLABELLED
from surgant.inference.checkpoint import Checkpoint
from surgant.inference.clip_labels import LabelScorer
from surgant.inference.running_case import Scores
from surgant.storage import atomic_path
from surgant.training.clip.arguments import ClipArguments
from surgant.training.clip.contrastive import Sides, load_for_stage, stage_epochs, train_stage
from surgant.training.clip.plan import Stage
from surgant.training.clip.recogniser import stage_frequencies
from surgant.training.clip.views import embed_views, label_frequencies

FORMAT_VERSION = 1
COMPARISON_FOLDER = "comparison"
SCORES_FILE = "scores.pt"
STAGED = "staged"
PROBE_EPOCHS, PROBE_RATE = 200, 5e-4


class Trained(NamedTuple):
    """A finished stage, and where its weights are."""

    stage: Stage
    sides: Sides
    folder: Path


def record_comparison(trained: Sequence[Trained], checkpoint: Checkpoint, arguments: ClipArguments) -> None:
    """Train the controls, and save every system's scores for `report_comparison`."""
    tests: list[dict] = []
    for count, (stage, sides, _) in enumerate(trained, 1):
        if not sides.test:
            continue
        systems = dict(_baselines(stage, sides, arguments))
        folders = {f"after {one.stage.name}": one.folder for one in trained[: count - 1]}
        if count == len(trained) > 1:
            folders |= _controls(trained, arguments)
        frequencies = stage_frequencies(stage, sides, arguments)
        for name, folder in (folders | {STAGED: trained[count - 1].folder}).items():
            model = load_for_stage(folder, arguments)
            embeddings = embed_views(model, sides.test, arguments)
            # A model that has not met this stage's labels does not know how common they are.
            known = None if name.startswith("after ") else frequencies
            systems[name] = _frame_scores(LabelScorer(model, stage.bank, known), embeddings)
        if count == len(trained):
            watched = [checkpoint.read(view.case.parts) for view in sides.test]
            systems["checkpoint, causal"] = [case.online for case in watched]
            systems["checkpoint, offline"] = [case.offline for case in watched]
        tests += _tests(stage, sides, systems)
    if arguments.should_save:
        with atomic_path(Path(arguments.output_dir, COMPARISON_FOLDER, SCORES_FILE)) as scratch:
            torch.save({"format_version": FORMAT_VERSION, "tests": tests}, scratch)


def linear_probe(train: Tensor, labels: NDArray, test: Tensor, label_count: int, seed: int) -> NDArray:
    """Fit one layer with Adam and cross-entropy, and return its probabilities for the `test` embeddings."""
    from sklearn.exceptions import ConvergenceWarning  # a second to import
    from sklearn.neural_network import MLPClassifier

    inputs, labels = train.float().numpy()[labels != UNLABELLED], labels[labels != UNLABELLED]
    probabilities, seen = np.zeros((len(test), label_count)), np.unique(labels)
    if len(seen) < 2:
        probabilities[:, seen] = 1
        return probabilities
    probe = MLPClassifier(
        (),
        alpha=0,
        learning_rate_init=PROBE_RATE,
        max_iter=PROBE_EPOCHS,
        n_iter_no_change=PROBE_EPOCHS,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        probabilities[:, seen] = probe.fit(inputs, labels).predict_proba(test.float().numpy())
    return probabilities


def _baselines(stage: Stage, sides: Sides, arguments: ClipArguments) -> Iterator[tuple[str, list[Scores]]]:
    shares = label_frequencies(sides.train, stage.corpus.procedure)
    lengths = [len(view.times) for view in sides.test]
    yield "commonest", [{name: np.tile(shares[name], (length, 1)) for name in shares} for length in lengths]
    model, known = load_for_stage(arguments.base_model, arguments), stage.base_embeddings
    new = {view.case.name: view for view in sides.train + sides.test if view.case.name not in known}
    known.update(zip(new, embed_views(model, list(new.values()), arguments), strict=True))
    train, test = ([known[view.case.name] for view in side] for side in (sides.train, sides.test))
    yield "base CLIP", _frame_scores(LabelScorer(model, stage.bank), test)
    probed = {}
    for name in shares:
        labels = np.concatenate([view.labels[name] for view in sides.train])
        rows = linear_probe(torch.cat(train), labels, torch.cat(test), len(shares[name]), arguments.seed)
        probed[name] = np.split(rows, np.cumsum(lengths))
    yield "linear probe", [{name: probed[name][number] for name in probed} for number in range(len(test))]


def _controls(trained: Sequence[Trained], arguments: ClipArguments) -> dict[str, Path]:
    """Train the last stage alone from the base model: as long as it was, and as long as all stages were."""
    stage, sides, _ = trained[-1]
    epochs = sum(stage_epochs(one.stage, one.sides.train, arguments) for one in trained)
    longer = copy.copy(arguments)
    longer.max_steps *= len(trained)
    return {
        f"{stage.track} only": train_stage(arguments.base_model, stage, sides, arguments, "stages/last-only"),
        f"{stage.track} only, all epochs": train_stage(
            arguments.base_model, stage, sides, longer, "stages/last-only-long", epochs
        ),
    }


def _frame_scores(scorer: LabelScorer, embeddings: Sequence[Tensor]) -> list[Scores]:
    return [{name: rows.numpy() for name, rows in scorer(one).items()} for one in embeddings]


def _tests(stage: Stage, sides: Sides, systems: Mapping[str, Sequence[Scores]]) -> Iterator[dict]:
    """Yield each test case's labelled samples of each track, with every system's scores."""
    for number, view in enumerate(sides.test):
        for track, truth in view.labels.items():
            if track in systems["commonest"][number] and (labelled := truth != UNLABELLED).any():
                yield {
                    "stage": stage.number,
                    "track": track,
                    "labels": stage.corpus.procedure.tracks[track].names,
                    "case": view.case.name,
                    "times": torch.tensor(view.times[labelled]),
                    "truth": torch.tensor(truth[labelled]),
                    "scores": {
                        name: torch.tensor(scores[number][track][labelled])
                        for name, scores in systems.items()
                    },
                }
