"""From a checkpoint and a video to a report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from modeling_surgant.workflow_groups import metadata_key
from processing_surgant.procedure import Procedure
from surgant import InputError
from surgant.analysis import Analysis, Part
from surgant.analysis.decoding import CaseScores, analyse
from surgant.data.case import Case
from surgant.data.leaks import was_trained_on
from surgant.data.timeline import Timeline
from surgant.inference.checkpoint import Checkpoint, load_checkpoint
from surgant.report.folder import refuse_overwriting, write_report
from surgant.report.narrative import tell
from surgant.report.sources import case_name, model_name
from surgant.report.thumbnails import make_thumbnails
from surgant.video import Video, VideoSource, open_video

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
    metadata: Mapping[str, object] | None = None,
) -> Path:
    """Write a video's report into the folder `out`, and return the path of its page.

    `truth` adds the true labels and the scores. `thumbnails` puts pictures from the video into the page.
    `synthetic` marks the video as not real. `name` is the case's; the default is `truth`'s, or the video's.
    `metadata`, such as `{"surgeon": "A"}`, adds to `truth`'s. The report keeps only what the forecasts used.

    >>> narrate("runs/cholec80", "case12.mp4", "reports/case12")
    PosixPath('reports/case12/report.html')
    """
    with open_video(video) as opened:
        refuse_overwriting(Path(out), opened.fingerprint)  # before the long work
        checkpoint = load_checkpoint(model).given(metadata)
        notices = [SYNTHETIC] * synthetic
        if was_trained_on(Case("", {}, opened.parts), checkpoint.trained_on, whole=False):
            notices.append(SEEN_IN_TRAINING)
        if isinstance(truth, Case):
            known = {metadata_key(column): value for column, value in (metadata or {}).items()}
            checkpoint = checkpoint.given({**truth.metadata, **known}, warn=False)
            name, truth = name or truth.name, truth.tracks
        _check_truth(truth or {}, checkpoint.procedure, opened)
        truth = {track: timeline.until(opened.duration) for track, timeline in (truth or {}).items()}
        analysis = _analysis(checkpoint, opened, name or case_name(video), notices)
        narrative = tell(analysis)
        pictures = make_thumbnails(opened, narrative.course, checkpoint.sampling.crop) if thumbnails else {}
    return write_report(
        analysis, Path(out), videos=opened.parts, truth=truth, narrative=narrative, thumbnails=pictures
    )


def _check_truth(truth: Mapping[str, Timeline], procedure: Procedure, video: Video) -> None:
    for track in truth.keys() & procedure.tracks.keys():
        if unknown := {segment.label for segment in truth[track]} - set(procedure.tracks[track].names):
            raise InputError(
                f"The labels of {video.name} hold the {track} `{min(unknown)}`, unknown to the model. "
                "Read them with read_corpus(folder, procedure=checkpoint.procedure)."
            )


def _analysis(checkpoint: Checkpoint, video: Video, name: str, notices: Sequence[str]) -> Analysis:
    workflow, running = checkpoint.require_workflow(), checkpoint.read(video)
    if running.offline.keys().isdisjoint(workflow.tracks):
        raise InputError(
            f"{checkpoint.folder or 'This model'} learnt no {' or '.join(workflow.tracks)} from video, so it "
            "has no timeline to tell. Train on cases that have both video and those labels."
        )
    analysis = analyse(
        checkpoint.procedure,
        workflow,
        CaseScores(running.times, running.online),
        CaseScores(running.times, running.offline),
        duration=video.duration,
        fps=checkpoint.sampling.fps,
    )
    return replace(
        analysis,
        case=name,
        model=model_name(checkpoint.folder),
        parts=tuple(
            Part(path.name, round(start, 3))
            for path, start in zip(video.parts, video.part_starts, strict=False)
        ),
        fingerprint=video.fingerprint,
        notices=tuple(notices),
        metadata={column: str(value) for column, value in workflow.used_metadata.items()},
    )
