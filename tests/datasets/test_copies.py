"""Copies are known by their pictures alone: no case here has labels."""

import base64

import av
import numpy as np
import pytest
from PIL import Image

from benchmarks.copies import COPIES
from surgant import InputError
from surgant.data.case import Case, Corpus, Split
from surgant.data.leaks import case_fingerprints, refuse_leaks, was_trained_on
from surgant.procedures import builtin
from surgant.video import open_video, signatures
from surgant.video.signatures import PREFIX, Signature
from tests.make_videos import ffmpeg


def case(*parts):
    return Case(parts[0].stem, {}, parts)


def is_known(copy, original):
    return was_trained_on(
        case(*copy) if isinstance(copy, list) else case(copy), case_fingerprints(case(original))
    )


def check(*videos, **options):
    cases = {video.stem: case(video) for video in videos}
    first, *others = cases
    refuse_leaks(Corpus(builtin("cholec80"), cases), Split(tuple(others), (), (first,)), **options)


def noise(seconds, seed):
    return np.random.default_rng(seed).integers(60, 160, (seconds, 8, 8), np.uint8).repeat(4, 1).repeat(4, 2)


def write(path, pictures):
    """Write grey pictures without loss, one a second."""
    with av.open(path, "w") as file:
        stream = file.add_stream("ffv1", rate=1, width=32, height=32, pix_fmt="gray")
        for picture in pictures:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
        file.mux(stream.encode())
    return path


@pytest.fixture
def original(operations):
    return operations / "synthetic_01.mp4"


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_known_without_its_original(original, tmp_path, kind):
    ffmpeg("-i", original, COPIES[kind], copy := tmp_path / "copy.mp4")
    assert is_known(copy, original)


def test_a_copy_as_frames_in_parts_or_in_part(original, tmp_path):
    (folder := tmp_path / "frames").mkdir()
    video = open_video(original)
    for second, picture in enumerate(video.sweep(range(100))):
        Image.fromarray(picture).reduce(4).save(folder / f"{second:05}.jpg")
    assert is_known(folder, original) and is_known(original, folder)
    ffmpeg("-i", original, "-vf scale=120:-2 -g 10 -f segment -segment_time 80", tmp_path / "part_%d.mkv")
    parts = sorted(tmp_path.glob("part_*"))
    assert len(parts) > 1 and is_known(parts, original) and is_known(parts[0], original)


@pytest.mark.parametrize("whole", [True, False])
def test_a_copy_under_another_name_is_refused(operations, original, tmp_path, whole):
    others = sorted(operations.glob("*.mp4"))
    check(*others, whole=whole)
    ffmpeg("-i", original, COPIES["start trimmed by 2.5 s"], copy := tmp_path / "copy.mkv")
    with pytest.raises(InputError, match="synthetic_01 and copy have the same pictures"):
        check(copy, *others, whole=whole)


def test_a_shared_opening_or_a_still_picture_makes_no_copy(tmp_path):
    opening = noise(40, 0)
    check(*(write(tmp_path / f"{n}.mkv", [*opening, *noise(100, n)]) for n in (1, 2)))
    check(*(write(tmp_path / f"still_{n}.mkv", [opening[0]] * n) for n in (50, 60)))
    check(*(write(tmp_path / f"black_{n}.mkv", np.zeros((n, 32, 32), np.uint8)) for n in (1, 60)))


def test_the_quick_check_decodes_only_the_middle_and_only_once(tmp_path, monkeypatch):
    video, decoded, plain = write(tmp_path / "long.mkv", noise(400, 0)), [], signatures._words
    monkeypatch.setattr(signatures, "_words", lambda *part: decoded.append(part[1]) or plain(*part))
    for _ in range(2):
        assert Signature.of([video], whole=False).is_copy_of(Signature.of([video]))
    assert decoded == [range(80, 320), range(400)]


def test_damage_hides_no_copy(tmp_path):
    original = write(tmp_path / "a.mkv", pictures := noise(90, 0))
    (folder := tmp_path / "frames").mkdir()
    for second, picture in enumerate(pictures):
        Image.fromarray(picture).save(folder / f"{second:05}.png")
    (folder / "00010.png").write_bytes(b"damaged")
    assert is_known(folder, original)


def test_what_is_kept_is_two_bytes_a_second_and_blind_to_the_scene(tmp_path):
    changes, scene = noise(60, 0), noise(1, 1) - 60
    plain, with_scene = (
        Signature.of([write(tmp_path / f"{n}.mkv", pictures)]).to_text()
        for n, pictures in enumerate((changes, changes + scene // 2))
    )
    assert plain == with_scene
    assert len(base64.b64decode(plain.removeprefix(PREFIX))) == 2 * 55


def test_a_damaged_record_is_refused(original):
    with pytest.raises(InputError, match="record of its training videos is damaged"):
        was_trained_on(case(original), [f"{PREFIX}?"])


@pytest.mark.real_data
def test_real_operations_and_their_copies(real_data, tmp_path):
    videos = sorted((real_data / "cholec80" / "videos").glob("*.mp4"))
    check(*videos)
    ffmpeg("-ss 302 -t 600 -i", videos[0], COPIES["MPEG-4, 128 x 96"], copy := tmp_path / "copy.mp4")
    assert [is_known(copy, video) for video in videos] == [True, False, False, False, False]
