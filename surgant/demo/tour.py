"""Draws operations, trains on all but the last, and shows what the model makes of that one."""

import logging
from collections.abc import Sequence
from pathlib import Path

from PIL import Image
from tabulate import tabulate

from processing_surgant.questions import questions_for
from surgant import InputError
from surgant.data.case import Case
from surgant.data.read import read_corpus
from surgant.demo.operations import case_name, write_operations
from surgant.evaluation import evaluate
from surgant.evaluation.baselines import Baselines
from surgant.inference.pipeline import AnticipationPipeline
from surgant.questions import CaseQuestions
from surgant.report.narrate import narrate
from surgant.storage import atomic_path, writing_to
from surgant.times import format_time
from surgant.training.answers.command import main as train
from surgant.training.run import is_finished
from surgant.video import open_video

logger = logging.getLogger(__name__)
CASES, FPS, SAVED_FRAMES = 6, 0.25, 45
NOTICE_FILE = "SYNTHETIC.txt"
NOTICE = "Everything here is synthetic: drawn operations, which show how SurgAnt works and not how well."
_TRAINING = (
    *("--fps", str(FPS), "--language-model", "distilbert/distilgpt2", "--max-pairs", "3200"),
    *("--tuned-blocks", "0", "--no-sequence"),  # drawings need neither
    *("--train-cases", f"1-{CASES - 2}", "--validation-cases", f"{CASES - 1}", "--test-cases", f"{CASES}"),
    *("--eval-steps", "0.5", "--logging-strategy", "no"),
)
_SYSTEMS = {"online": "forecast", "language_model": "language model alone", "clock": "no video"}


def demo(out: Path, training_flags: Sequence[str] = (), pace: float = 1) -> Path:
    """Run the demo in a folder of its own, reusing an earlier one's work. Return the report's path."""
    if not (out / NOTICE_FILE).exists() and (out.is_file() or any(out.glob("*"))):
        raise InputError(f"{out} already holds other files. Choose a new or empty folder with --out.")
    data, model = out / "operations", out / "model"
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        (out / NOTICE_FILE).write_text(NOTICE + "\n")
    if not (data / "annotations.csv").exists():
        logger.info("Drawing %d synthetic operations.", CASES)
        write_operations(data, CASES, last_frame_seconds=0.5, pace=pace)
    if not is_finished(model):
        train(["--data", str(data), "--output-dir", str(model), *_TRAINING, *training_flags])

    ask, cases = AnticipationPipeline.load(model), dict(read_corpus([data]).cases)
    unseen = cases.pop(case_name(CASES))
    scored = evaluate(ask.checkpoint, data=data, moments=24, control=False)
    scores = scored.board(*scored.rows)  # every system on the same questions
    print(f"\n{NOTICE}\n{unseen.name} was not used in training. The no-video baseline sees only the clock.")
    print(_answers(ask, unseen, Baselines.fit(ask.checkpoint.procedure, cases.values(), fps=FPS)))
    metrics = [metric for metric in scores.rows["clock"] if metric.endswith(("_accuracy", "_mae"))]
    body = [[metric, *(scores.rows.get(system, {}).get(metric) for system in _SYSTEMS)] for metric in metrics]
    print("At moments spread over the synthetic operation (accuracy in percent, mean error in minutes):")
    print(tabulate(body, ["", *_SYSTEMS.values()], floatfmt=".1f", missingval="-"))
    print("The answers above are the forecast's. The language model reads the same state, in `generate`.")
    _save_frames(unseen, out / "frames")
    return narrate(ask.checkpoint, unseen.parts, out / "report", truth=unseen, synthetic=True)


def _save_frames(case: Case, folder: Path) -> None:
    """Leave the first samples for the README's example, which reads no video."""
    video = open_video(case.parts)
    for number, frame in enumerate(
        video.frames_at([min(n / FPS, video.duration) for n in range(SAVED_FRAMES)])
    ):
        with atomic_path(folder / f"{number}.png") as scratch:
            Image.fromarray(frame).save(scratch, "PNG")


def _answers(ask: AnticipationPipeline, case: Case, baselines: Baselines) -> str:
    procedure = ask.checkpoint.procedure
    truths, questions = (
        CaseQuestions(case, procedure, fps=ask.checkpoint.sampling.fps),
        questions_for(procedure),
    )
    lines = []
    for moment in (len(truths.times) // 4, 2 * len(truths.times) // 3):
        time = truths.times[moment]
        lines.append(f"\nAt {format_time(time)}")
        for answer, truth in zip(ask(case.parts, at=time), truths.pairs(moment), strict=True):
            question = questions[truth.task]
            blind = question.slot(question.answer(baselines.clock(truth.task, time) or ()))
            lines.append(f"  {truth.question}\n    {answer['text']}")
            lines.append(f"    truth: {question.slot(truth.answer)}  |  no video: {blind}")
    return "\n".join(lines) + "\n"
