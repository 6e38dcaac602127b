"""Which case a video is: its name, its labels, and the folder for its report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from surgant.data.case import Case, Corpus
from surgant.data.case_videos import case_key
from surgant.data.checks import checked
from surgant.video import fingerprint


def case_name(parts: Sequence[Path]) -> str:
    """Return the name under which `--data` finds this video: the file's, or that of its parts' folder."""
    if not parts:
        return "video"
    first = parts[0].parent.resolve() / parts[0].name
    return first.parent.name if parts[1:] else first.resolve().name if first.is_dir() else first.stem


def find_labels(corpus: Corpus, parts: Sequence[Path]) -> Case | None:
    """Return the case that has this video, or else a case of its name without one, checked against it."""
    name = case_key(case_name(parts))
    for case in corpus.cases.values():
        views = [case.parts, *((camera,) for camera in case.other_cameras)]
        if any(_same_video(view, parts) for view in views) or (
            not case.parts and case_key(case.name) == name
        ):
            filmed = replace(case, parts=tuple(parts), other_cameras=())
            return checked(Corpus(corpus.procedure, {case.name: filmed})).cases[case.name]
    return None


def _same_video(one: Sequence[Path], other: Sequence[Path]) -> bool:
    # Sizes first, so that a whole dataset is not hashed to find one case.
    sizes = [[part.stat().st_size for part in parts if part.is_file()] for parts in (one, other)]
    return len(one) == len(other) and sizes[0] == sizes[1] and fingerprint(one) == fingerprint(other)


def folder_names(videos: Sequence[Path]) -> list[str]:
    """Return a distinct name for each video: its own, then with its folder's, then with its place."""
    names = [case_name([video]) for video in videos]
    for qualifiers in ([video.resolve().parent.name for video in videos], range(1, len(videos) + 1)):
        counts = Counter(name.casefold() for name in names)  # some file systems ignore case
        names = [
            f"{name}-{qualifier}" if counts[name.casefold()] > 1 else name
            for name, qualifier in zip(names, qualifiers, strict=True)
        ]
    return names
