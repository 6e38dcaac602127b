"""Small folders of labels, with times chosen so that scores can be worked out by hand."""

import csv
import json

from surgant.cli.main import main

# Minutes of each phase.
CASES = {
    "a1": {"open": 4, "cut": 8, "close": 2},
    "a2": {"open": 3, "cut": 7, "close": 2},
    "a3": {"open": 4, "cut": 5, "close": 1},
    "a4": {"open": 2, "cut": 6},
}


def write_labels(folder, cases, track="phase"):
    folder.mkdir(exist_ok=True)
    with (folder / "annotations.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["case", "start", "end", "label", "track"])
        for case, phases in cases.items():
            start = 0
            for label, minutes in phases.items():
                writer.writerow([case, start, start := start + 60 * minutes, label, track])
    return folder


def question_rows(data, folder, *flags):
    path = folder / "questions.jsonl"
    assert main(["questions", str(data), "--out", str(path), *flags]) == 0
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path
