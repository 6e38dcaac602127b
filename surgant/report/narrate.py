"""From a checkpoint and a video to a report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.data.case import Case
from surgant.data.timeline import Timeline
from surgant.inference.checkpoint import Checkpoint, load_checkpoint
from surgant.report.content import Part, Report
from surgant.report.folder import refuse_overwriting, write_report
from surgant.report.narrative import tell
from surgant.report.predictions import predicted_outlook, predicted_timelines
from surgant.report.sources import case_name
from surgant.report.thumbnails import make_thumbnails
from surgant.video import Video, VideoSource, fingerprint, open_video

SYNTHETIC = (
    "Synthetic video, drawn by a program. It shows how SurgAnt works, not how well it does on surgery."
)
SEEN_IN_TRAINING = (
    "The model was trained or validated on this video, so it does better here than on a new one."
)


def narrate(
    model: str | Path | Checkpoint,
    video: VideoSource,
    out: str | Path,
    *,
    truth: Case | Mapping[str, Timeline] | None = None,
    thumbnails: bool = False,
    synthetic: bool = False,
    name: str | None = None,
) -> Path:
    """Write a video's report into the folder `out`, and return the path of its page.

    `truth` adds the true labels and the scores. `thumbnails` puts pictures from the video into the page.
    `synthetic` marks the video as not real. `name` is the case's; the default is `truth`'s, or the video's.

    >>> narrate("runs/cholec80", "case12.mp4", "reports/case12")
    PosixPath('reports/case12/report.html')
    """
    with open_video(video) as opened:
        refuse_overwriting(Path(out), opened.fingerprint)  # before the long work
        checkpoint = load_checkpoint(model)
        notices = [SYNTHETIC] * synthetic
        if any(fingerprint(part) in checkpoint.trained_on for part in opened.parts):
            notices.append(SEEN_IN_TRAINING)
        if isinstance(truth, Case):
            name, truth = name or truth.name, truth.tracks
        _check_truth(truth or {}, checkpoint.procedure, opened)
        report = _report(checkpoint, opened, name or case_name(video), truth or {}, notices)
        narrative = tell(report)
        pictures = make_thumbnails(opened, narrative.course, checkpoint.sampling.crop) if thumbnails else {}
    return write_report(report, Path(out), narrative, pictures)


def _check_truth(truth: Mapping[str, Timeline], procedure: Procedure, video: Video) -> None:
    for track in truth.keys() & procedure.tracks.keys():
        if unknown := {segment.label for segment in truth[track]} - set(procedure.tracks[track].names):
            raise InputError(
                f"The labels of {video.name} hold the {track} `{min(unknown)}`, unknown to the model. "
                "Read them with read_corpus(folder, procedure=checkpoint.procedure)."
            )


def _report(
    checkpoint: Checkpoint, video: Video, name: str, truth: Mapping[str, Timeline], notices: Sequence[str]
) -> Report:
    workflow, reading = checkpoint.require_workflow(), checkpoint.read(video)
    if reading.offline.keys().isdisjoint(workflow.tracks):
        raise InputError(
            f"{checkpoint.folder or 'This model'} learnt no {' or '.join(workflow.tracks)} from video, so it "
            "has no timeline to tell. Train on cases that have both video and those labels."
        )
    return Report(
        case=name,
        model=_model_name(checkpoint.folder) if checkpoint.folder else "unsaved",
        procedure=checkpoint.procedure,
        duration=video.duration,
        parts=list(map(Part, video.parts, video.part_starts)),
        fingerprint=video.fingerprint,
        timelines=predicted_timelines(workflow, reading.times, reading.offline, video.duration),
        usual=workflow.usual,
        usual_length=workflow.usual_surgery,
        outlook=predicted_outlook(checkpoint.procedure, workflow, reading.times, reading.online),
        truth={track: timeline.until(video.duration) for track, timeline in truth.items()},
        notices=notices,
    )


def _model_name(folder: Path) -> str:
    """Return a checkpoint's name without its place on this machine."""
    if folder.parent.name == "snapshots":  # in the Hub's cache: models--OWNER--NAME/snapshots/REVISION
        return folder.parents[1].name.removeprefix("models--").replace("--", "/")
    return folder.resolve().name
