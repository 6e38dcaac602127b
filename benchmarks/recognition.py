"""Recognition on real video, each case left out in turn, beside other ways of training in the same run.

Usage: python -m benchmarks.recognition DATA [DATA ...] --out DIR [--cases 1-40] [--release CHECKOUT] [FLAGS]

Cases without video teach every system the order of the labels. The rival is the frozen read-out
(--tuned-blocks 0 --no-sequence) or, with --release, what that checkout of SurgAnt trains by default.
Other flags go to our training. The runs stay in DIR, and the same command carries on where it stopped.
"""

import argparse
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from surgant.data.read import read_corpus
from surgant.data.splits import select_cases
from surgant.evaluation import evaluate
from surgant.training.run import is_finished

FROZEN = ("--tuned-blocks", "0", "--no-sequence")
SCORES = {
    "frame": ("phase_accuracy", "instrument_map"),
    "online": ("phase_accuracy", "instrument_map", "instrument_accuracy", "next_phase_accuracy",
               "surgery_left_mae", "surgery_left_coverage"),
    "offline": ("phase_accuracy", "phase_edit", "instrument_map"),
    "clock": ("next_phase_accuracy", "surgery_left_mae"),
}  # fmt: skip


def trained(folder: Path, flags: Sequence[str], checkout: Path | None = None) -> Path:
    """Train a recogniser unless that is done. Python imports the package from the folder that it runs in."""
    if not is_finished(folder):
        command = [sys.executable, "-m", "surgant", "train", "--recognition-only", "--no-score-test-cases"]
        subprocess.run([*command, *flags, "--output-dir", str(folder.resolve())], cwd=checkout, check=True)
    return folder


def measure(
    data: Sequence[Path], out: Path, cases: str | None, fps: float, release: Path | None, flags: Sequence[str]
) -> str:
    """Return a table of both systems' scores, by case."""
    corpus = read_corpus(data)
    names = select_cases(corpus, cases) if cases else tuple(corpus.cases)
    filmed, results = [name for name in names if corpus.cases[name].parts], {}
    for test in filmed:
        common = ["--data", *(str(path.resolve()) for path in data), "--fps", str(fps), "--test-cases", test]
        common += [
            "--train-cases",
            ",".join(name for name in names if name != test),
            "--validation-cases",
            "none",
        ]
        ours = trained(out / "ours" / test, [*common, *flags])
        rival = trained(out / "rival" / test, common if release else [*common, *FROZEN], release)
        results[test] = evaluate([ours, rival], data=data, control=False).cases[test]
    rows = []
    for system, metrics in SCORES.items():
        for metric in metrics:
            for name, row in {"ours": system, "rival": f"{system}_2"}.items():
                if all(metric in results[test].get(row, {}) for test in filmed):
                    scores = [results[test][row][metric] for test in filmed]
                    rows.append([system, metric, name, sum(scores) / len(scores), *scores])
    return tabulate(rows, ["system", "metric", "model", "mean", *filmed], floatfmt=".1f")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cases", help="default: all")
    parser.add_argument("--fps", type=float, default=0.25)
    parser.add_argument("--release", type=Path)
    known, others = parser.parse_known_args()
    print(measure(**vars(known), flags=others))
