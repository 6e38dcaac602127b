import csv
import html
import json
import re
from dataclasses import replace

import pytest

from surgant import InputError
from surgant.data.read import read_corpus
from surgant.data.timeline import Segment, Timeline
from surgant.report.content import CurvePoint, Outlook, Part
from surgant.report.folder import FILES, write_report
from surgant.report.scores import scores
from surgant.times import format_time, parse_time
from tests.report.examples import AWKWARD, report_of, spans, timeline_of

REPORT = report_of(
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
    assert (document["format_version"], document["duration"]) == (1, 3703.583)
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


def test_the_csv_reads_back_as_a_case(tmp_path):
    write_report(REPORT, tmp_path)
    tracks = read_corpus(tmp_path).cases["case 1"].tracks
    assert spans(tracks["phase"]) == [each for each in PHASES if each[2]]
    assert spans(tracks["instrument"]) == spans(REPORT.timelines["instrument"])


def test_awkward_text_stays_text(tmp_path):
    name = "=cmd <i>x --> 'y' #1?"
    parts = [Part(tmp_path / f"{name}.mp4", 0)]
    report = report_of(*((label, 60) for label in AWKWARD), case=name, model=name, parts=parts)
    write_report(report, tmp_path)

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
    assert spans(read_corpus(tmp_path).cases[name].tracks["phase"]) == spans(report.timelines["phase"])


def test_no_output_names_a_place_on_this_machine_and_each_gives_the_notices(tmp_path):
    report = replace(REPORT, parts=[Part(tmp_path / "videos" / "a.mp4", 0)], notices=["Only a drawing."])
    write_report(report, folder := tmp_path / "reports" / "a")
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


def test_scores_against_the_truth():
    curve = [CurvePoint(0, 30, 40, 120), CurvePoint(50, 100, 170, 200), CurvePoint(110, 0, 999, 999)]
    report = report_of(
        ("access", 40), (None, 10), ("repair", 70),
        truth={"phase": timeline_of(("access", 25), ("repair", 75))}, outlook=Outlook({}, curve),
    )  # fmt: skip
    found = {score.name: score.value for score in scores(report)}
    assert found["phase accuracy"] == pytest.approx(75, abs=0.01)  # the last 20 s have no true label
    assert found["time left, error"] == pytest.approx((60 + 120) / 2 / 60)
    assert found["time left, in range"] == 50
    assert not list(scores(replace(report, truth={})))
