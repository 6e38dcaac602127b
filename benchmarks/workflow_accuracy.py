"""The workflow model on another recogniser's timelines, against the simple baselines in the same run.

Usage: python -m benchmarks.workflow_accuracy LABELS PREDICTIONS --train-cases 1-40 --test-cases 41-50 51-60

Each group of test cases gets a table, and so do all of them together. With --folds, the training cases are
cross-validated instead, and the test cases stay unseen. The workflow model runs uncalibrated.
The Markov chain gets the weight that suits it best on the cases of each table, which favours it.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from tabulate import tabulate

from benchmarks.workflow_baseline import MarkovBaseline, without_sentences
from processing_surgant.questions import planning_track
from surgant.analysis.decoding import CaseScores, analyse
from surgant.data.case import Corpus, Split
from surgant.data.read import read_corpus
from surgant.data.splits import refuse_shared_cases, select_cases
from surgant.evaluation.baselines import Baselines
from surgant.evaluation.scoreboard import Scoreboard
from surgant.inference.workflows import CERTAIN, fit_workflow, scores_from_timelines
from surgant.metrics.tally import Tally
from surgant.scoring.anticipation import AnticipationBaselines, anticipation_predictions, binned_waits
from surgant.scoring.predictions import analysis_predictions, frame_predictions
from surgant.scoring.scorer import score_case
from surgant.scoring.targets import Targets

WEIGHTS = (0.05, 0.1, 0.2, 0.5, 1, 2, 4)  # of a hard label in the Markov chain, in nats a second

Tallies = Mapping[str, Mapping[str, Mapping[str, Tally]]]  # by case, system and metric


def score(corpus: Corpus, predicted: Corpus, track: str, split: Split) -> Tallies:
    """Fit every system on the training labels, and score it on the test cases at one sample a second."""
    procedure, training = corpus.procedure, [corpus.cases[name] for name in split.train]
    workflow = fit_workflow(procedure, training)
    assert workflow is not None
    markov, blind = MarkovBaseline(procedure, track, training, fps=1), Baselines.fit(procedure, training)
    waiting = AnticipationBaselines(
        binned_waits(Targets(case, procedure, fps=1, rules="default")) for case in training
    )
    tallies = {}
    for name in split.test:
        case = corpus.cases[name]
        targets, times = Targets(case, procedure, fps=1, rules="default"), np.arange(case.labelled_end)
        # One track alone, as the Markov chain gets: phases that follow from the steps would count twice.
        timelines = {track: predicted.cases[name].tracks[track]}
        scored = CaseScores(times, scores_from_timelines(procedure, timelines, times))
        analysis = analyse(procedure, workflow, scored, scored, duration=case.labelled_end, fps=1)
        systems = blind.predict(targets) | analysis_predictions(targets, analysis)
        systems["online"] |= anticipation_predictions(targets, workflow, scored)
        systems["clock"] |= waiting.predict(targets)["clock"]
        systems["frame"] = frame_predictions(targets, scored, is_graded=False)
        for weight in WEIGHTS:
            predictions = markov.predict(targets, scored, weight / CERTAIN)
            systems |= {f"{system} {weight}": reply for system, reply in predictions.items()}
        tallies[name] = score_case(targets, without_sentences(systems)).tallies
    return tallies


def table(tallies: Tallies, names: Sequence[str], track: str) -> str:
    """Set each of our scores beside each rival's, with the paired difference and its 95% interval."""
    board = Scoreboard({name: tallies[name] for name in names}, is_pooled=False)
    rows = []
    for ours in ("offline", "online"):
        chains = [f"markov_{ours} {weight}" for weight in WEIGHTS]
        markov = max(chains, key=lambda system: board.rows[system][f"{track}_accuracy"])
        for metric, value in board.rows[ours].items():
            if metric.endswith("_coverage"):
                rows.append([ours, metric, value])
            if not metric.endswith(("_accuracy", "_edit", "_set_f1", "_mae", "_wmae@5")):
                continue
            for rival in (markov, "frame" if metric in board.rows["frame"] else "clock"):
                if difference := board.difference(ours, rival, metric):
                    gains = np.array(list(difference.cases.values())) * (-1 if "mae" in metric else 1)
                    interval = (
                        "{:+.2f} to {:+.2f}".format(*difference.interval) if difference.interval else ""
                    )
                    won = f"{(gains > 0).sum()} / {(gains < 0).sum()}"
                    theirs = board.rows[rival][metric]
                    rows.append([ours, metric, value, rival, theirs, difference.value, interval, won])
    headers = ["system", "metric", "score", "rival", "its score", "difference", "95%", "cases won / lost"]
    return tabulate(rows, headers, floatfmt=".2f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("--train-cases", help="default: all but the test cases")
    parser.add_argument("--test-cases", nargs="+", required=True)
    parser.add_argument("--folds", type=int)
    args = parser.parse_args()
    corpus = read_corpus(args.labels)
    predicted = read_corpus(args.predictions, procedure=corpus.procedure)
    groups = {text: select_cases(corpus, text) for text in args.test_cases}
    tested = tuple(name for names in groups.values() for name in names)
    others = tuple(name for name in corpus.cases if name not in tested)
    split = Split(train=select_cases(corpus, args.train_cases) if args.train_cases else others, test=tested)
    refuse_shared_cases(split)
    track = str(planning_track(corpus.procedure))
    splits = [split]
    if args.folds:
        groups = {"for training, cross-validated": split.train}
        parts = [split.train[fold :: args.folds] for fold in range(args.folds)]
        splits = [Split(train=tuple(n for n in split.train if n not in part), test=part) for part in parts]
    tallies = {name: rows for each in splits for name, rows in score(corpus, predicted, track, each).items()}
    for title, names in (groups | ({", ".join(groups): tested} if len(groups) > 1 else {})).items():
        print(f"Cases {title}\n{table(tallies, names, track)}\n")


if __name__ == "__main__":
    main()
