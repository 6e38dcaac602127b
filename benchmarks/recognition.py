"""Recognition and forecasts on real video, leaving one case out, against simple baselines in the same run.

Usage: python -m benchmarks.recognition DATA [DATA ...] [--cases 1-40] [--fps 0.25] [--encoder ID]

Each case with video is held out in turn. Cases without video teach every system the order of the labels.
The rival is a class-balanced logistic regression on the same features, alone (`probe`) and through a Markov
chain.
"""

import argparse
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from surgant.evaluation.exam import Exam
from surgant.evaluation.recognition import Recognition, frame_replies, offline_replies, online_replies
from surgant.evaluation.scoring import score_case
from surgant.inference.surgant_checkpoint import frame_encoder
from surgant.training.recognition import fit_recognition
from tabulate import tabulate

from benchmarks.workflow_baseline import MarkovBaseline, without_sentences
from processing_surgant.procedure import Track
from processing_surgant.questions import planning_track
from surgant.data.case import Case, Split
from surgant.data.read import read_corpus
from surgant.data.splits import select_cases
from surgant.data.timeline import UNLABELLED
from surgant.evaluation.baselines import Baselines
from surgant.evaluation.scoreboard import Scoreboard
from surgant.features import CachedFeatures, corpus_features
from tests import tiny
from tests.tiny import build

ENCODER = "facebook/dinov2-small"
RIVALS = {"frame": ["probe"], "offline": ["markov_offline"], "online": ["markov_online", "constant", "clock"]}


def probe_scores(
    track: Track, training: Sequence[Case], features: Mapping[str, CachedFeatures], test: str, fps: float
) -> np.ndarray:
    """Return the logistic regression's log-probabilities on the test case."""
    filmed = [case for case in training if case.name in features]
    frames = [features[case.name][:].float().numpy() for case in filmed]
    times = [np.arange(len(rows)) / fps for rows in frames]
    ids = np.concatenate(
        [case.tracks[track.name].label_ids(at, track.names) for case, at in zip(filmed, times, strict=True)]
    )
    probe = make_pipeline(
        StandardScaler(), LogisticRegression(C=0.003, class_weight="balanced", max_iter=500)
    )
    probe.fit(np.concatenate(frames)[ids != UNLABELLED], ids[ids != UNLABELLED])
    scores = np.full((len(features[test]), len(track.names)), -np.inf)
    scores[:, probe.classes_] = probe.predict_log_proba(features[test][:].float().numpy())
    return scores


def cross_validate(data: Sequence[Path], cases: str | None, fps: float, encoder_name: str) -> Scoreboard:
    """Score every system on each held-out case."""
    corpus = read_corpus(data)
    procedure, names = corpus.procedure, select_cases(corpus, cases) if cases else tuple(corpus.cases)
    track = procedure.tracks[str(planning_track(procedure))]
    with tempfile.TemporaryDirectory() as words:
        tiny.write_language_model("gpt2", words)  # recognition does not use it
        encoder = frame_encoder(*build(encoder_name, words, procedure, fps))
    features, tallies = corpus_features([corpus.cases[name] for name in names], encoder), {}
    for test, frames in features.items():
        split = Split(train=tuple(name for name in names if name != test))
        training = [corpus.cases[name] for name in split.train]
        fitted = fit_recognition(procedure, corpus.cases, split, features, encoder)
        assert fitted is not None
        head, _, workflow = fitted
        exam, times = (
            Exam(corpus.cases[test], procedure, fps=fps, rules="default"),
            np.arange(len(frames)) / fps,
        )
        ours = Recognition(times, {name: rows.numpy() for name, rows in head(frames[:]).items()})
        theirs = Recognition(times, {track.name: probe_scores(track, training, features, test, fps)})
        systems = {
            "frame": frame_replies(exam, ours, is_ranked=False),
            "online": online_replies(exam, ours, workflow),
            "offline": offline_replies(exam, ours, workflow, procedure, len(frames) / fps),
            "probe": frame_replies(exam, theirs, is_ranked=False),
            **MarkovBaseline(procedure, track.name, training, fps=fps).replies(exam, theirs),
            **Baselines.fit(procedure, training, fps=fps).replies(exam),
        }
        tallies[test] = score_case(exam, without_sentences(systems)).tallies
    return Scoreboard(tallies, is_pooled=False)


def comparisons(board: Scoreboard) -> list[list]:
    """Return our score, a rival's, and the paired difference with its 95% interval and case by case."""
    rows = []
    for ours, rivals in RIVALS.items():
        for metric, score in board.rows[ours].items():
            if metric.endswith("_coverage"):
                rows.append([ours, metric, score])
            for rival in rivals if metric.endswith(("_accuracy", "_edit", "_mae")) else ():
                if found := board.difference(ours, rival, metric):
                    interval = "{:+.1f} to {:+.1f}".format(*found.interval) if found.interval else ""
                    by_case = " ".join(f"{gain:+.1f}" for gain in found.cases.values())
                    rows.append(
                        [
                            ours,
                            metric,
                            score,
                            rival,
                            board.rows[rival][metric],
                            found.value,
                            interval,
                            by_case,
                        ]
                    )
    return rows


def measure(
    data: Sequence[Path], cases: str | None = None, fps: float = 0.25, encoder: str = ENCODER
) -> list[tuple[str, float]]:
    """Return each of our scores less each rival's, in points or minutes."""
    rows = comparisons(cross_validate(data, cases, fps, encoder))
    return [(f"{row[1]}, {row[0]} less {row[3]}", row[5]) for row in rows if len(row) > 3]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--cases", help="default: all")
    parser.add_argument("--fps", type=float, default=0.25)
    parser.add_argument("--encoder", default=ENCODER)
    args = parser.parse_args()
    headers = ["system", "metric", "score", "rival", "its score", "difference", "95%", "by case"]
    print(
        tabulate(
            comparisons(cross_validate(args.data, args.cases, args.fps, args.encoder)),
            headers,
            floatfmt=".1f",
        )
    )
