import csv
import hashlib
import html
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from surgant import InputError
from surgant.analysis import Forecasts, Part, TaskForecasts, load_analysis
from surgant.data.read import read_corpus
from surgant.data.timeline import Segment, Timeline
from surgant.report.folder import FILES, write_report
from surgant.report.scores import shown_scores
from surgant.times import format_time, parse_time
from tests.report.examples import AWKWARD, analysis_of, spans, timeline_of

REPORT = analysis_of(
    ("access", 100 / 3), (None, 30), ("repair", 3600.25, 0.5), ("closure", 40),
    also={"instrument": Timeline([Segment(5, 50, "hook", 0.9), Segment(20, 30, "clip", 0.8)])},
)  # fmt: skip
PHASES = [
    (0, 33.333, "access"),
    (33.333, 63.333, None),
    (63.333, 3663.583, "repair"),
    (3663.583, 3703.583, "closure"),
]


def read(folder, name):
    return (folder / name).read_text("utf-8-sig")


def page_data(folder):
    return json.loads(re.search(r'id="data">(.*?)</script>', read(folder, "report.html"))[1])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_five_outputs_agree(tmp_path):
    write_report(REPORT, tmp_path)
    assert sorted(contents(tmp_path)) == sorted(FILES)

    document = json.loads(read(tmp_path, "timeline.json"))
    assert (document["format_version"], document["duration"]) == (2, 3703.583)
    assert [(each["start"], each["end"], each["label"]) for each in document["tracks"]["phase"]] == PHASES

    rows = list(csv.DictReader(read(tmp_path, "timeline.csv").splitlines()))
    assert list(rows[0]) == ["case", "start", "end", "label", "track", "confidence"]
    assert [(float(row["start"]), float(row["end"]), row["label"] or None) for row in rows[:4]] == PHASES

    cues = re.findall(r"(\S+) --> (\S+)\n(.+)", read(tmp_path, "timeline.vtt"))
    assert [(parse_time(start), parse_time(end)) for start, end, _ in cues] == [each[:2] for each in PHASES]
    assert cues[2] == ("00:01:03.333", "01:01:03.583", "phase: repair (uncertain)")
    assert cues[1][2] == "phase: cannot tell"

    lane = page_data(tmp_path)["lanes"][0]
    names = [*(label["name"] for label in lane["labels"]), None]
    assert [(start, names[label]) for start, label, _ in lane["predicted"]] == [each[::2] for each in PHASES]

    page = html.unescape(re.sub("</?b>", "", read(tmp_path, "report.html"))).replace(
        "\N{NO-BREAK SPACE}", " "
    )
    assert [(each["start"], each["end"]) for each in document["course"]] == [each[:2] for each in PHASES]
    for sentence in document["summary"] + document["course"]:
        line = next(line for line in read(tmp_path, "narrative.md").splitlines() if sentence["text"] in line)
        assert format_time(sentence["end"]) in line
        assert sentence["text"] in page


def accepted(folder):
    """The timeline, once a person has saved it as labels."""
    return read_corpus(shutil.copy(folder / "timeline.csv", folder / "annotations.csv"))


def test_the_csv_reads_back_as_a_case(tmp_path):
    write_report(REPORT, tmp_path)
    tracks = accepted(tmp_path).cases["case 1"].tracks
    assert spans(tracks["phase"]) == [each for each in PHASES if each[2]]
    assert spans(tracks["instrument"]) == spans(REPORT.timelines["instrument"])


def test_awkward_text_stays_text(tmp_path):
    name = "=cmd <i>x --> 'y' #1?"
    parts = [Part(f"{name}.mp4", 0)]
    report = analysis_of(*((label, 60) for label in AWKWARD), case=name, model=name, parts=parts)
    write_report(report, tmp_path, videos=[tmp_path / f"{name}.mp4"])

    page, markdown, subtitles = (
        read(tmp_path, each) for each in ("report.html", "narrative.md", "timeline.vtt")
    )
    assert not re.search("<b id=injected|<i>x", page + markdown + subtitles)
    assert page.count("</script>") == 2
    assert page_data(tmp_path)["parts"][0]["url"] == "%3Dcmd%20%3Ci%3Ex%20--%3E%20%27y%27%20%231%3F.mp4"
    assert subtitles.count("-->") == len(AWKWARD)
    assert all(label in html.unescape(subtitles) for label in AWKWARD)
    assert r"\*stars\* \[link\](x)" in markdown

    cells = [cell for row in csv.reader(read(tmp_path, "timeline.csv").splitlines()) for cell in row]
    assert not any(cell.startswith("=") for cell in cells)
    assert spans(accepted(tmp_path).cases[name].tracks["phase"]) == spans(report.timelines["phase"])


def test_no_output_names_a_place_on_this_machine_and_each_gives_the_notices(tmp_path):
    report = replace(REPORT, parts=[Part("a.mp4", 0)], notices=["Only a drawing."])
    write_report(report, folder := tmp_path / "reports" / "a", videos=[tmp_path / "videos" / "a.mp4"])
    assert page_data(folder)["parts"][0]["url"] == "../../videos/a.mp4"
    for name in FILES:
        assert tmp_path.name not in read(folder, name)
        if name != "timeline.csv":
            assert "Not for clinical decisions" in read(folder, name)
            assert "Only a drawing." in read(folder, name)


def test_an_earlier_report_of_the_same_video_is_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_report(REPORT, tmp_path)
    write_report(replace(REPORT, model="newer"), tmp_path)
    assert "newer" in read(tmp_path, "narrative.md")
    assert read(tmp_path, "notes.txt") == "mine"


@pytest.mark.parametrize("name", FILES)
def test_a_users_own_file_is_kept(tmp_path, name):
    (tmp_path / name).write_text('["mine"]')
    with pytest.raises(InputError, match=f"{name} is not part of an earlier report"):
        write_report(REPORT, tmp_path)
    assert contents(tmp_path) == {name: b'["mine"]'}


@pytest.mark.parametrize("name", FILES)
def test_an_edited_report_is_kept(tmp_path, name):
    write_report(REPORT, tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"closure", b"my closure"))
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} has been changed"):
        write_report(REPORT, tmp_path)
    assert contents(tmp_path) == before


def test_another_videos_report_is_kept(tmp_path):
    write_report(REPORT, tmp_path)
    with pytest.raises(InputError, match="another video"):
        write_report(replace(REPORT, fingerprint="other"), tmp_path)


def test_a_report_of_format_1_is_replaced_unless_it_was_changed(tmp_path):
    earlier = (Path(__file__).parents[1] / "formats/1/timeline.json").read_bytes()
    document = json.loads(earlier)
    analysis = replace(REPORT, fingerprint=document["video"]["fingerprint"])
    (tmp_path / "timeline.json").write_bytes(earlier.replace(b"clipping", b"mine"))
    with pytest.raises(InputError, match="has been changed"):
        write_report(analysis, tmp_path)
    for name in set(FILES) - {"timeline.json"}:  # the fixture has only the manifest, so these stand in
        (tmp_path / name).write_text(name)
        checksum = hashlib.sha256(name.encode()).hexdigest()
        earlier = earlier.replace(document["checksums"][name].encode(), checksum.encode())
    (tmp_path / "timeline.json").write_bytes(earlier)
    write_report(analysis, tmp_path)
    assert load_analysis(tmp_path / "timeline.json").case == "case 1"


def test_the_true_labels_are_in_the_page_alone(tmp_path):
    write_report(REPORT, tmp_path / "plain")
    write_report(REPORT, tmp_path / "scored", truth={"phase": timeline_of(("closure", 100))})
    assert page_data(tmp_path / "scored")["lanes"][0]["truth"][0][:2] == [0, 2]
    plain, scored = (json.loads(read(tmp_path / name, "timeline.json")) for name in ("plain", "scored"))
    assert [key for key in plain if plain[key] != scored[key]] == ["checksums"]


def test_scores_against_the_truth():
    left = TaskForecasts([1, 3, 9], low=[0.5, 2, 0], high=[2, 4, 9])  # minutes
    analysis = analysis_of(
        ("access", 50), (None, 50), ("repair", 100),
        bridged={"phase": Timeline([Segment(50, 100, "access")])},
        forecasts=Forecasts([0, 50, 110], {"surgery_left": left}), fps=0.02,
    )  # fmt: skip
    truth = {"phase": timeline_of(("access", 25), ("repair", 75)), "unknown": timeline_of(("x", 5))}
    found = {score.name: score.value for score in shown_scores(analysis, truth)}
    assert found["phase accuracy"] == 50  # at 0 and 50 s; the last 100 s have no true label
    assert found["time left, error"] == pytest.approx((40 + 130) / 2 / 60)
    assert found["time left, in range"] == 50
    assert not list(shown_scores(analysis, {}))
