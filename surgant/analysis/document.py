"""An analysis as JSON: a report's timeline.json. docs/reports.md lists the keys."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from modeling_surgant.workflow import Usual
from processing_surgant.procedure import INSTRUMENT, Procedure
from surgant import InputError
from surgant.analysis.content import DISCLAIMER, Analysis, Forecasts, Outlooks, Part, TaskForecasts
from surgant.analysis.stretches import Stretch, rounded, to_timeline
from surgant.data.timeline import Timeline
from surgant.storage import atomic_path

FORMAT_VERSION = 2


def save_analysis(analysis: Analysis, path: str | Path) -> None:
    """Write the file that `load_analysis` reads."""
    with atomic_path(Path(path)) as scratch:
        scratch.write_bytes(json_bytes(to_document(analysis)))


def load_analysis(path: str | Path) -> Analysis:
    """Read a saved analysis, such as a report's timeline.json, of this format or an earlier one."""
    try:
        document = json.loads(Path(path).read_bytes())
        if document["format_version"] == 1:
            document = _from_format_1(document)
        if (version := document["format_version"]) == FORMAT_VERSION:
            return _from_document(document)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its name and rights.") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(
            f"{path} is not a usable analysis: {cause}. Write it again with `surgant narrate`."
        ) from error
    raise InputError(f"{path} has format version {version}. Upgrade surgant to read it.")


def json_bytes(document: Mapping[str, Any]) -> bytes:
    """Return a document's file. The checksums of earlier reports depend on this exact layout."""
    text = json.dumps(document, ensure_ascii=False, indent=1) + "\n"
    return text.encode(errors="replace")  # a file's name need not be valid Unicode


def to_document(analysis: Analysis) -> dict[str, Any]:
    """Return an analysis as JSON values."""
    forecasts, length = analysis.forecasts, analysis.usual_length
    return {
        "format_version": FORMAT_VERSION,
        "case": analysis.case,
        "procedure": analysis.procedure.name,
        "model": analysis.model,
        "notices": [DISCLAIMER, *analysis.notices],
        "duration": round(analysis.duration, 3),
        "fps": analysis.fps,
        "video": {
            "fingerprint": analysis.fingerprint,
            "parts": [{"name": name, "start": round(start, 3)} for name, start in analysis.parts],
        },
        "metadata": dict(analysis.metadata),
        "reviewed": dict(analysis.reviewed),
        "tracks": {track: _rows(analysis.stretches(track)) for track in analysis.timelines},
        "bridged": {
            track: _rows(rounded(timeline, analysis.duration)) for track, timeline in analysis.bridged.items()
        },
        "procedure_definition": analysis.procedure.to_dict(),
        "usual": {
            track: {label: usual._asdict() for label, usual in labels.items()}
            for track, labels in analysis.usual.items()
        },
        "usual_length": length._asdict() if length else None,
        "forecasts": _forecast_columns(forecasts) if forecasts else None,
    }


def _rows(stretches: Iterable[Stretch]) -> list[dict[str, Any]]:
    return [stretch._asdict() for stretch in stretches]


def _forecast_columns(forecasts: Forecasts) -> dict[str, Any]:
    outlooks = forecasts.outlooks and forecasts.outlooks._asdict() | {
        "until": {track: _task_columns(labels) for track, labels in forecasts.outlooks.until.items()}
    }
    return {"times": forecasts.times, "tasks": _task_columns(forecasts.tasks), "outlooks": outlooks}


def _task_columns(tasks: Mapping[str, TaskForecasts]) -> dict[str, Any]:
    return {
        task: {name: column for name, column in columns._asdict().items() if column is not None}
        for task, columns in tasks.items()
    }


def _from_document(document: Mapping[str, Any]) -> Analysis:
    procedure = Procedure.from_dict(document["procedure_definition"])
    forecasts, length, fps = document["forecasts"], document["usual_length"], document["fps"]
    return Analysis(
        procedure=procedure,
        duration=float(document["duration"]),
        timelines=_timelines(document["tracks"], procedure),
        bridged=_timelines(document["bridged"], procedure),
        forecasts=_forecasts(forecasts) if forecasts else None,
        fps=float(fps) if fps else None,
        usual={
            track: {label: Usual(**usual) for label, usual in labels.items()}
            for track, labels in document["usual"].items()
        },
        usual_length=Usual(**length) if length else None,
        case=document["case"],
        model=document["model"],
        parts=tuple(Part(**part) for part in document["video"]["parts"]),
        fingerprint=document["video"]["fingerprint"],
        notices=tuple(notice for notice in document["notices"] if notice != DISCLAIMER),
        metadata=dict(document["metadata"]),
        reviewed={
            track: [(float(start), float(end)) for start, end in ranges]
            for track, ranges in document["reviewed"].items()
        },
    )


def _timelines(tracks: Mapping[str, Any], procedure: Procedure) -> dict[str, Timeline]:
    timelines = {track: to_timeline(Stretch(**row) for row in rows) for track, rows in tracks.items()}
    for track, timeline in timelines.items():
        names = procedure.tracks[track].names
        for start, end, label, _ in timeline:
            if label not in names:
                raise ValueError(f"its procedure has no {track} `{label}`")
            if not 0 <= start < end:
                raise ValueError(f"the {track} `{label}` runs from {start} to {end} s")
    return timelines


def _forecasts(saved: Mapping[str, Any]) -> Forecasts:
    outlooks = None
    if ahead := saved.get("outlooks"):
        if len(ahead["ends_soon"]) != len(ahead["times"]):
            raise ValueError("the chances of ending do not match their times in number")
        until = {track: _tasks(labels, len(ahead["times"])) for track, labels in ahead["until"].items()}
        outlooks = Outlooks(ahead["times"], ahead["ends_soon"], until)
    return Forecasts(saved["times"], _tasks(saved["tasks"], len(saved["times"])), outlooks)


def _tasks(saved: Mapping[str, Any], count: int) -> dict[str, TaskForecasts]:
    tasks = {}
    for task, columns in saved.items():
        if any(len(column) != count for column in columns.values()):
            raise ValueError(f"the forecasts of `{task}` do not match their times in number")
        values = [tuple(value) if isinstance(value, list) else value for value in columns["values"]]
        tasks[task] = TaskForecasts(**columns | {"values": values})
    return tasks


def _from_format_1(document: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1 has only the timelines, so the procedure is rebuilt from the labels that occur in them."""
    tracks = {
        track: {
            "exclusive": track != INSTRUMENT and _is_tiling(rows, document["duration"]),
            "labels": list(dict.fromkeys(row["label"] for row in rows if row["label"] is not None)),
        }
        for track, rows in document["tracks"].items()
    }
    return {
        **document,
        "format_version": 2,
        "procedure_definition": {"name": document["procedure"], "tracks": tracks},
        **dict.fromkeys(("fps", "usual_length", "forecasts")),
        **{key: {} for key in ("metadata", "reviewed", "bridged", "usual")},
    }


def _is_tiling(rows: list[dict[str, Any]], duration: float) -> bool:
    """Say whether the rows cover the video with no gap or overlap, as an exclusive track's always do."""
    return [*(row["start"] for row in rows), duration] == [0, *(row["end"] for row in rows)]
