"""The page, opened from disk in headless Chromium."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from surgant.analysis import Part
from surgant.analysis.decoding import CaseScores, forecast_case
from surgant.data.read import read_corpus
from surgant.data.timeline import Segment, Timeline
from surgant.inference.workflows import scores_from_timelines
from surgant.report.folder import write_report
from tests.report.examples import AWKWARD, PROCEDURE, analysis_of, spans, workflow_of, write_video

pytestmark = pytest.mark.browser

OPERATION = (("access", 25), ("repair", 50), ("closure", 25))


@pytest.fixture(scope="session")
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        assert path, "These tests need chromium on PATH."
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def report(tmp_path):
    tools = {"instrument": Timeline([Segment(5, 20, "hook", 0.9)])}
    write_video(tmp_path / "case 1.mp4", *OPERATION)
    plain, times = analysis_of(*OPERATION, also=tools), np.arange(100.0)
    scored = CaseScores(times, scores_from_timelines(PROCEDURE, plain.timelines, times))
    return replace(plain, forecasts=forecast_case(PROCEDURE, workflow_of(), scored))


@pytest.fixture
def show(chromium, tmp_path):
    """Open a report. Afterwards, check that the page logged no error and asked for nothing but its video."""
    page, errors, requests, allowed = (
        chromium.new_page(viewport={"width": 1400, "height": 900}),
        [],
        [],
        set(),
    )
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url.partition("#")[0]))

    def show(report):
        videos = [tmp_path / part.name for part in report.parts]
        truth = report.timelines if report.forecasts else {}
        url = write_report(report, tmp_path / "report", videos=videos, truth=truth).as_uri()
        allowed.update([url, *(video.as_uri() for video in videos)])
        if not all(video.exists() for video in videos):
            allowed.add("Failed to load resource: net::ERR_FILE_NOT_FOUND")
        page.goto(url)
        return page

    yield show
    page.close()
    assert {each for each in errors + requests if not each.startswith("blob:")} <= allowed


def point(page, time):
    box = page.locator(".ribbon").first.bounding_box()
    return box["x"] + box["width"] * time / 100, box["y"] + box["height"] / 2


def expect_video_at(page, time, name="case%201.mp4"):
    video = page.locator("video")
    expect(video).to_have_js_property("readyState", 4)
    expect(video).to_have_attribute("src", f"../{name}")
    assert video.evaluate("video => video.currentTime") == pytest.approx(time, abs=0.3)


def enter(page, field, text):
    page.fill(field, text)
    page.press(field, "Enter")


def downloaded(page, folder):
    with page.expect_download() as waiting:
        page.click("#download")
    waiting.value.save_as(folder / waiting.value.suggested_filename)
    return read_corpus(folder).cases


def test_the_ribbon_and_the_sentences_seek(show, report):
    page = show(report)
    page.mouse.click(*point(page, 60.5))
    expect_video_at(page, 60.5)
    expect(page.locator("[aria-current]")).to_contain_text("repair")
    expect(page.locator(".forecasts")).to_contain_text(re.compile(r"at 1:00.*next phase\s*closure", re.S))
    page.locator(".course a").last.click()
    expect_video_at(page, 75)
    expect(page.locator(".forecasts")).not_to_contain_text("at 1:00")
    page.locator(".summary a", has_text="longest").click()
    expect_video_at(page, 25)
    page.goto(f"{page.url}#t=90")
    page.reload()
    expect_video_at(page, 90)


def test_the_keyboard_seeks_and_the_sentence_follows_playback(show, report):
    page = show(report)
    ribbon = page.get_by_role("slider", name="phase")
    for key, text in [
        ("PageDown", "0:25, repair"),
        ("End", "1:40, closure"),
        ("PageUp", "1:15, closure"),
        ("ArrowLeft", "1:10, repair"),
    ]:
        ribbon.press(key)
        expect(ribbon).to_have_attribute("aria-valuetext", text)
    expect_video_at(page, 70)
    page.select_option("#speed", "16")
    ribbon.press("Space")
    expect(page.locator("[aria-current]")).to_contain_text("closure")


def test_parts_play_on_one_clock(show, report, tmp_path):
    parts = [Part(write_video(tmp_path / f"{n}.mp4", ("repair", 50)).name, 50 * n) for n in range(2)]
    page = show(replace(report, parts=parts))
    page.mouse.click(*point(page, 80))
    expect_video_at(page, 30, "1.mp4")
    page.mouse.click(*point(page, 48))
    expect_video_at(page, 48, "0.mp4")
    page.select_option("#speed", "16")
    page.click("#play")
    expect(page.locator("[aria-current]")).to_contain_text("closure")
    expect(page.locator("video")).to_have_attribute("src", "../1.mp4")


def test_corrections_read_back_as_a_case(show, report, tmp_path):
    page = show(report)
    page.click("#correct")
    page.mouse.move(*point(page, 25))
    page.mouse.down()
    page.mouse.move(*point(page, 33), steps=3)
    page.mouse.up()
    page.mouse.click(*point(page, 50))
    enter(page, "#end", "1:20.5")
    enter(page, "#end", "9:00")
    expect(page.locator("#editor-status")).to_contain_text("to 1:40")
    page.get_by_role("slider", name="phase").press("End")
    page.keyboard.press("ArrowLeft")
    page.click("#split")
    page.select_option("#label", label="access")
    page.select_option("#label", label="(no label)")
    page.click("#undo")
    page.select_option("#lane", "clip")
    page.select_option("#label", label="clip")

    case = downloaded(page, tmp_path)["case 1"]
    dragged = pytest.approx(33, abs=0.3)
    assert spans(case.tracks["phase"]) == [
        (0, dragged, "access"),
        (dragged, 80.5, "repair"),
        (80.5, 95, "closure"),
        (95, 100, "access"),
    ]
    assert spans(case.tracks["instrument"]) == [(0, 100, "clip"), (5, 20, "hook")]
    assert case.parts == (tmp_path / "case 1.mp4",)


def test_awkward_text_stays_text(show, tmp_path):
    name = "=a <b id=injected> 'b' #1 50%"
    video = write_video(tmp_path / f"{name}.mp4", ("access", 100))
    page = show(
        report := analysis_of(*((label, 20) for label in AWKWARD), case=name, parts=[Part(video.name, 0)])
    )
    expect(page.locator("#play")).to_be_enabled()
    page.click("#correct")
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator(".ribbon span")).to_have_text(list(AWKWARD))
    expect(page.locator(".course b")).to_have_text(list(AWKWARD))
    expect(page.locator("#injected")).to_have_count(0)
    assert spans(downloaded(page, tmp_path)[name].tracks["phase"]) == spans(report.timelines["phase"])
    assert '"=' not in (tmp_path / "annotations.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.mp4", "not found"),
        ("old.avi", "cannot play"),
        ("frames", "folder of frames"),
        (None, "not made from a file"),
    ],
)
def test_without_a_playable_video_the_page_says_why_and_works(show, report, tmp_path, name, cause):
    write_video(tmp_path / "old.avi", *OPERATION)
    (tmp_path / "frames").mkdir()
    page = show(replace(report, parts=[Part(name, 0)] if name else []))
    expect(page.locator("#no-video")).to_contain_text(cause)
    page.locator(".course a").last.click()
    expect(page.locator(".position")).to_have_text("1:15 / 1:40")
    page.set_input_files("#no-video input", tmp_path / report.parts[0].name)
    expect(page.locator("#no-video")).to_be_hidden()
    expect(page.locator("video")).to_have_js_property("currentTime", 75)


@pytest.mark.parametrize("run", [("access", 0.04), (None, 100)])
def test_one_frame_and_no_label_at_all(show, report, run):
    page = show(analysis_of(run, parts=report.parts))
    page.get_by_role("slider").press("End")
    expect(page.locator(".ribbon span")).to_have_count(1)
    expect(page.locator("[aria-current]")).to_have_count(1)


def test_a_narrow_screen_and_print(show, report):
    page = show(report)
    page.click("#correct")
    for width in (340, 700, 1050):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == width
    page.emulate_media(media="print")
    expect(page.locator("video, button").filter(visible=True)).to_have_count(0)
    expect(
        page.locator(".disclaimer, .summary, .chart, .course, .durations").filter(visible=True)
    ).to_have_count(5)
