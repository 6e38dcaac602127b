import shutil
from dataclasses import replace

import pytest

from surgant import InputError
from surgant.data.case import Split
from surgant.data.leaks import case_fingerprints, refuse_leaks, refuse_trained_on
from surgant.data.read import read_corpus
from tests.layouts import write_cholec80, write_jigsaws

SPLIT = Split(train=("video01",), test=("video02",))
SCRIPT = [(0, 31), (1, 42), (2, 53), (3, 24), (4, 37), (5, 29), (6, 5)]  # 31 bits


def is_refused(tested, trained):
    try:
        refuse_trained_on([tested], case_fingerprints(trained))
    except InputError as error:
        return tested.name in str(error)
    return False


def test_one_video_under_two_names_is_refused(tmp_path):
    corpus = read_corpus(write_cholec80(tmp_path, [1, 2]))
    refuse_leaks(corpus, SPLIT)
    shutil.copy(*(tmp_path / "videos" / f"video0{number}.mp4" for number in (1, 2)))
    with pytest.raises(InputError, match="video01 and video02 have the same video"):
        refuse_leaks(corpus, SPLIT)


def test_one_label_file_under_two_names_is_refused(tmp_path):
    corpus = read_corpus(write_cholec80(tmp_path, [1, 2], script=SCRIPT, video=False))
    with pytest.raises(InputError, match="video01 and video02 have the same labels"):
        refuse_leaks(corpus, SPLIT)


def test_a_saved_split_with_a_case_on_two_sides_is_refused(tmp_path):
    corpus = read_corpus(write_cholec80(tmp_path, [1, 2], video=False))
    with pytest.raises(InputError, match="both hold video01"):
        refuse_leaks(corpus, replace(SPLIT, validation=("video01",)))


def test_labels_decide_only_where_a_video_is_lacking(tmp_path):
    filmed, lookalike = read_corpus(write_cholec80(tmp_path, [1, 2], script=SCRIPT)).cases.values()
    unfilmed = replace(filmed, name="other", parts=(), tracks={"phase": filmed.tracks["phase"].until(219)})
    assert is_refused(replace(filmed, name="renamed", tracks={}), filmed)
    assert is_refused(filmed, unfilmed) and is_refused(unfilmed, filmed) and is_refused(unfilmed, unfilmed)
    assert not is_refused(lookalike, filmed)


def test_other_or_very_plain_labels_raise_no_alarm(tmp_path):
    for name, script in (
        ("varied", None),
        ("short", SCRIPT[:6]),
        ("rounded", [(n, 60 + 60 * n) for n in range(6)]),
    ):
        folder = write_cholec80(tmp_path / name, [1, 2], script=script, video=False, stride=25)
        assert not is_refused(*read_corpus(folder).cases.values())


def test_intricate_labels_reveal_a_video_that_was_encoded_again(tmp_path):
    assert is_refused(
        *read_corpus(write_cholec80(tmp_path, [1, 2], script=SCRIPT + SCRIPT[:3], stride=25)).cases.values()
    )


def test_the_second_camera_is_the_same_case(tmp_path):
    (case,) = read_corpus(write_jigsaws(tmp_path, "B", trials=1)).cases.values()
    assert is_refused(replace(case, parts=case.other_cameras, other_cameras=(), tracks={}), case)


def test_fingerprints_owe_nothing_to_names(tmp_path):
    (case,) = read_corpus(write_cholec80(tmp_path, [1])).cases.values()
    renamed = replace(case, name="Doe", parts=(shutil.copy(case.parts[0], tmp_path / "Doe.mp4"),))
    assert case_fingerprints(renamed) == case_fingerprints(case)
