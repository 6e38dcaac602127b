"""The rate of a case's folder of frames, where no flag gives it: the one at which it fits the labels."""

from dataclasses import replace

from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.problems import some_of
from surgant.times import CAMERA_RATES
from surgant.video.folder import FrameClock, has_unknown_rate, timed_frames
from surgant.video.parts import frame_files

# Not 2 or 3, which labels that stop early would fit too often.
_RATES = (1, 5, 10, 15, 30000 / 1001, 60000 / 1001, *CAMERA_RATES)


def with_frame_rates(corpus: Corpus, frames_fps: float | None) -> Corpus:
    """Return the corpus with the rates that its labels show, and a note on each rate that was not given."""
    cases, notes = dict(corpus.cases), list(corpus.notes)
    if frames_fps and not any(part.is_dir() for case in cases.values() for part in case.parts):
        notes.append(f"--frames-fps {frames_fps:g} is not used, as no case is a folder of frames.")
    by_rate: dict[float | None, list[str]] = {}
    for name, case in corpus.cases.items():
        if has_unknown_rate(case.parts):
            rate = _rate_from_labels(case)
            cases[name] = replace(case, parts=(timed_frames(case.parts[0], rate),))
            by_rate.setdefault(rate, []).append(name)
    for rate, names in by_rate.items():
        if rate != 1:
            reading = f"{rate:.4g} a second, which fits the labels" if rate else "a picture a second"
            notes.append(
                f"The frames of {some_of(names)} are taken as {reading}. "
                "Give any other rate with --frames-fps."
            )
    return replace(corpus, cases=cases, notes=notes)


def refuse_other_rate(frames_fps: float | None, dataset: str) -> None:
    """Refuse the flag for a dataset whose labels or questions are tied to the pictures' numbers."""
    if frames_fps not in (None, 1):
        raise InputError(f"{dataset} numbers its pictures by the second. Leave out --frames-fps.")


def _rate_from_labels(case: Case) -> float | None:
    numbers, end = list(frame_files(case.parts[0])), case.last_written_time
    if not numbers or end < case.labelled_end:  # the last label's end was taken from the folder
        return None
    misfits = {rate: abs(FrameClock.of(numbers, rate).duration - end) for rate in _RATES}
    rate = min(misfits, key=misfits.__getitem__)
    return rate if misfits[rate] <= min(1.5 + 0.001 * end, 0.01 * end) else None
