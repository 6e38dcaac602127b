"""What a report is made from: the case's name and labels, the model's name, and the folder for it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from surgant.data.case import Case, Corpus
from surgant.data.case_names import ByCase
from surgant.data.checks import checked
from surgant.video import Video, VideoSource, fingerprint
from surgant.video.operations import operation_name
from surgant.video.parts import frame_files, playable_parts


def case_name(video: VideoSource) -> str:
    """Return the name under which `--data` finds this video: the file's, or that of its parts' folder."""
    match video:
        case Video():
            return case_name(video.parts)
        case str() | PathLike():
            path = Path(video)
            return path.resolve().name if path.is_dir() else path.stem
        case [only]:
            return case_name(only)
        case [first, *_]:
            return Path(first).parent.resolve().name
    return "video"


def model_name(folder: Path | None) -> str:
    """Return a checkpoint's name without its place on this machine."""
    if folder is None:
        return "unsaved"
    if folder.parent.name == "snapshots":  # in the Hub's cache: models--OWNER--NAME/snapshots/REVISION
        return folder.parents[1].name.removeprefix("models--").replace("--", "/")
    return folder.resolve().name


def find_labels(corpus: Corpus, video: Sequence[Path], name: str | None = None) -> Case | None:
    """Return the case that has this video, or else a case of its name without one, checked against it."""
    parts, cases = tuple(playable_parts(video)), corpus.cases.values()
    unfilmed = ByCase((case.name, case) for case in cases if not case.parts)
    namesake = unfilmed.only(name or case_name(video))
    found = next((case for case in cases if _shows(case, parts)), namesake)
    if found is None:
        return None
    filmed = replace(found, parts=parts, other_cameras=())
    return checked(Corpus(corpus.procedure, {found.name: filmed})).cases[found.name]


def _shows(case: Case, parts: Sequence[Path]) -> bool:
    views = [case.parts, *((camera,) for camera in case.other_cameras)]
    # Sizes first, so that a whole dataset is not hashed to find one case.
    return any(_sizes(view) == _sizes(parts) and fingerprint(view) == fingerprint(parts) for view in views)


def _sizes(parts: Sequence[Path]) -> list[int]:
    return [len(frame_files(part)) if part.is_dir() else part.stat().st_size for part in parts]


def recording_name(parts: Sequence[Path]) -> str:
    """Return the name of one of the `recordings`, which may share its folder with other cases."""
    return operation_name(parts) if len(parts) > 1 else case_name(parts)


def folder_names(videos: Sequence[Sequence[Path]]) -> list[str]:
    """Return a distinct name for each recording: its own, then with its folder's, then with its place."""
    names = list(map(recording_name, videos))
    for qualifiers in ([parts[0].resolve().parent.name for parts in videos], range(1, len(videos) + 1)):
        counts = Counter(name.casefold() for name in names)  # some file systems ignore case
        names = [
            f"{name}-{qualifier}" if counts[name.casefold()] > 1 else name
            for name, qualifier in zip(names, qualifiers, strict=True)
        ]
    return names
