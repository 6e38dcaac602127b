import pytest

from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.read import read_corpus
from surgant.procedures import builtin
from tests.layouts import write_cholec80, write_jigsaws, write_lines, write_pitvis_change_points, write_video


def phases(*names):
    return Procedure.from_dict({"name": "known", "tracks": {"phase": {"labels": list(names)}}})


@pytest.mark.parametrize(
    ("name", "track", "count"), [("cholec80", "phase", 7), ("pitvis", "step", 14), ("jigsaws", "gesture", 15)]
)
def test_each_label_has_five_sentences_of_its_own(name, track, count):
    labels = builtin(name).tracks[track].labels
    assert [len(label.sentences) for label in labels] == [5] * count
    assert len({sentence for label in labels for sentence in label.sentences}) == 5 * count


@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_at_one_row_a_second_merges_with_the_filmed_case(tmp_path, order):
    frames = [f"{frame}\t{int(frame >= 30)}" for frame in range(76)]
    write_lines(tmp_path / "filmed" / "video01-phase.txt", frames)
    write_video(tmp_path / "filmed" / "video01.mp4", [0, 1, 1], seed=0)
    write_cholec80(tmp_path / "labels", [1, 2], script=[(0, 2), (1, 2)], video=False, stride=25)
    corpus = read_corpus([tmp_path / "filmed", tmp_path / "labels"][::order])
    case = corpus.cases["video01"]
    assert list(corpus.cases) == ["video01", "video02"]
    assert case.parts and case.tracks["phase"].segments[0].end == 1.2
    assert set(case.tracks) == set(corpus.procedure.tracks) == {"phase", "instrument"}


@pytest.mark.parametrize(("script", "second"), [([(0, 3), (1, 3)], 2), ([(0, 2), (1, 9)], 6)])
def test_cases_of_one_name_with_other_labels_are_refused(tmp_path, script, second):
    one = write_cholec80(tmp_path / "one", [1], script=[(0, 2), (1, 4)], video=False)
    other = write_cholec80(tmp_path / "other", [1], script=script, video=False)
    with pytest.raises(InputError, match=f"both have a case video01, but .* differ at second {second}"):
        read_corpus([one, other])


def test_cases_of_one_name_with_other_videos_are_refused(tmp_path):
    folders = [write_cholec80(tmp_path / name, [1]) for name in "ab"]
    assert list(read_corpus(folders).cases) == ["video01"]
    write_video(tmp_path / "b" / "videos" / "video01.mp4", [0, 1], seed=9)
    with pytest.raises(InputError, match="their videos differ"):
        read_corpus(folders)


def test_own_cases_join_a_public_dataset_in_its_spellings(tmp_path):
    rows = ["case,start,end,label", "mine,0,5,PREPARATION", "mine,5,9,cholangiogram"]
    write_lines(tmp_path / "own" / "annotations.csv", rows)
    corpus = read_corpus([write_cholec80(tmp_path / "public", [1], video=False), tmp_path / "own"])
    assert [segment.label for segment in corpus.cases["mine"].tracks["phase"]] == [
        "preparation",
        "cholangiogram",
    ]
    assert corpus.procedure.tracks["phase"].names[-2:] == ("gallbladder retraction", "cholangiogram")


def test_two_kinds_of_operation_do_not_merge(tmp_path):
    gallbladder = write_cholec80(tmp_path / "a", [1], video=False)
    for other in (write_pitvis_change_points(tmp_path / "b", [1]), write_jigsaws(tmp_path / "c", cameras=())):
        with pytest.raises(InputError, match="another kind of operation"):
            read_corpus([gallbladder, other])
    with pytest.raises(InputError, match="several datasets"):
        read_corpus(write_pitvis_change_points(gallbladder, [1]))


def test_a_known_procedure_gives_the_tracks_and_spellings(tmp_path):
    write_cholec80(tmp_path, [1], script=[(0, 1), (2, 1)], video=False)
    known = phases("Clipping_Cutting", "Preparation")
    corpus = read_corpus(tmp_path, procedure=known)
    assert corpus.procedure == known
    assert {name: [s.label for s in track] for name, track in corpus.cases["video01"].tracks.items()} == {
        "phase": ["Preparation", "Clipping_Cutting"]
    }
    with pytest.raises(InputError, match="video01: `clipping cutting` is not a known phase"):
        read_corpus(tmp_path, procedure=phases("Preparation"))
    with pytest.raises(InputError, match="same kind of operation"):
        read_corpus(tmp_path, procedure=builtin("jigsaws"))


def test_a_folder_without_labels_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_corpus(tmp_path / "missing")
    with pytest.raises(InputError, match="no labels in a known layout"):
        read_corpus(tmp_path)
