"""Files of the kinds that people in the field save, each with its command and its right result."""

import json
import shlex

import pytest

from surgant.cli.main import main

pytestmark = pytest.mark.real_data

ACCURACIES = {"cholec80-predictions-own-rate": 100, "prediction-log-truth-column": 90}


def test_every_field_case_gives_its_result(real_data, monkeypatch, capsys):
    outcomes, expected = {}, {}
    for path in sorted((real_data / "field-cases").glob("*/expected.json")):
        name, wanted = path.parent.name, json.loads(path.read_text())
        monkeypatch.chdir(path.parent)
        status, output = main(shlex.split(wanted["command"])[1:]), capsys.readouterr()
        if status:
            outcomes[name] = "refusal" if "for images" in output.err else output.err
        elif "rows" in (result := json.loads(output.out)):
            outcomes[name] = pytest.approx(result["rows"]["frame"]["phase_accuracy"])
        else:
            kept = ("duration", "segments")
            outcomes[name] = {
                case: {key: found[key] for key in kept} for case, found in result["cases"].items()
            }
        expected[name] = ACCURACIES.get(name) or wanted.get("cases", "refusal")
    assert len(outcomes) >= 19
    for name in outcomes:
        assert outcomes[name] == expected[name], name
