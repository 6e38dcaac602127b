"""Do predictions last as long as their cases? If not, a wrong rate would pass for a bad recogniser."""

from pathlib import Path

from surgant import InputError
from surgant.data.case import Case, Corpus
from surgant.data.checks import SLACK_SECONDS, refuse_shared_ratio, video_facts
from surgant.data.label_rate import USUAL_RATES, fitting_rate
from surgant.data.problems import Problems
from surgant.times import format_time

_LEAST_SHARE = 0.65  # above that of 15 frames a second counted at 25
_MOST_SHARE = 1.9  # below that of 50 counted at 25
_UNLABELLED_TAIL = 60  # seconds more, which a recorder may well run on


def refuse_misfits(path: Path, predicted: Corpus, truth: Corpus) -> None:
    """Refuse predictions that end long before their case's labels, or long after its video."""
    problems, lengths, exclusive = Problems(), {}, truth.procedure.exclusive_tracks
    for name, case in predicted.cases.items():
        true = truth.cases.get(name)
        if not true or not true.labelled_end or case.tracks.keys().isdisjoint(exclusive):
            continue
        end = max(case.labelled_end, case.last_written_time)
        lengths[name] = (end, true.labelled_end)
        written = case.last_written_time
        if end < min(_LEAST_SHARE * true.labelled_end, true.labelled_end - SLACK_SECONDS):
            problems.add(_misfit(path, case, end, true.labelled_end))
        elif written and written < 0.1 * true.labelled_end - SLACK_SECONDS and _has_changes(case):
            problems.add(_misfit(path, case, written, true.labelled_end))  # its last row merely has no end
        elif _is_long(end, true.labelled_end) and _is_long(end, _duration(true)):
            problems.add(_misfit(path, case, end, _duration(true)))
    problems.raise_if_any()
    with problems.collecting(str(path)):
        refuse_shared_ratio(lengths)
    problems.raise_if_any()
    fitting = {
        _other_rate(predicted.cases[name], end, truth.cases[name]) for name, (end, _) in lengths.items()
    }
    if len(fitting) == 1 and None not in fitting:
        name, (end, duration) = next(iter(lengths.items()))
        raise InputError(_misfit(path, predicted.cases[name], end, duration))


def _other_rate(case: Case, end: float, true: Case) -> float | None:
    """Return a usual rate at which frames that misfit would end just when the case's labels do."""
    if not case.label_fps or abs(end - true.labelled_end) <= SLACK_SECONDS + 0.01 * end:
        return None
    rate = float(fitting_rate(end * case.label_fps, true.labelled_end))
    is_exact = rate in USUAL_RATES and abs(end * case.label_fps / rate - true.labelled_end) <= 1
    return rate if is_exact and abs(end - _duration(true)) > SLACK_SECONDS else None


def _has_changes(case: Case) -> bool:
    return any(len(timeline) > 2 for timeline in case.tracks.values())


def _is_long(end: float, duration: float) -> bool:
    return end > _MOST_SHARE * duration + _UNLABELLED_TAIL


def _duration(case: Case) -> float:
    return video_facts(case.parts).duration if case.parts else case.labelled_end


def _misfit(path: Path, case: Case, end: float, duration: float) -> str:
    rate = fitting_rate(end * (case.label_fps or 1), duration)
    advice = f"--label-fps {rate} would fit"
    if not case.label_fps:
        advice = f"If they count frames, say `frame` in the header: {advice}"
    return (
        f"{path}: the predictions for {case.name} end at {format_time(end)}, which is {end / duration:.0%} "
        f"of the case ({format_time(duration)}). {advice}. If the times are right, let the rows run to the "
        "case's end, with no label where nothing is predicted."
    )
