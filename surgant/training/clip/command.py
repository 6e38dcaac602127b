"""`train_clip_stages.py`: from the flags to a finished checkpoint."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from processing_surgant.procedure import PROCEDURE_FILE
from processing_surgant.processing_recogniser import RecogniserProcessor
from surgant import InputError
from surgant.data.case import Split
from surgant.inference.checkpoint import Checkpoint
from surgant.inference.model_files import RECOGNISER_FOLDER, save_parts
from surgant.inference.record import TrainingRecord
from surgant.storage import writing_to
from surgant.training.arguments import parse_arguments
from surgant.training.clip.arguments import PAPER, ClipArguments
from surgant.training.clip.comparison import COMPARISON_FOLDER, Trained, record_comparison
from surgant.training.clip.comparison_report import TABLES_FILE, report_comparison
from surgant.training.clip.contrastive import load_for_stage, save_stage, stage_sides, train_stage
from surgant.training.clip.plan import Stage, read_stages, with_splits
from surgant.training.clip.recogniser import recogniser_from
from surgant.training.finish import finish
from surgant.training.recogniser.parts import clean_up, delete_features, discard_damaged_parts
from surgant.training.run import claimed, refuse_another, refuse_finished, train_each_split


def main(argv: Sequence[str]) -> None:
    """Train every stage that is not done yet."""
    arguments = parse_arguments(ClipArguments, argv, "train-clip", PAPER)
    folder = Path(arguments.output_dir)
    refuse_finished(folder)
    if (state := arguments.resume_from_checkpoint) and folder.resolve() not in Path(state).resolve().parents:
        raise InputError(
            f"{state} is not a state of the run in {folder}. To start from its weights, use --clip."
        )
    config = load_for_stage(arguments.base_model, arguments).config
    if (arguments.tuned_blocks or 0) > (depth := config.vision_config.num_hidden_layers):
        raise InputError(f"This CLIP's image tower has {depth} blocks. Lower --tuned-blocks.")
    stages = read_stages(arguments, config)
    train_each_split(arguments, stages[-1].corpus, partial(_train_split, arguments, stages))
    if arguments.compare and arguments.should_save:
        print((folder / COMPARISON_FOLDER / TABLES_FILE).read_text("utf-8"), end="")


def _train_split(run: ClipArguments, stages: Sequence[Stage], fold: ClipArguments, split: Split) -> None:
    """Train one split's checkpoint into `fold`. Folds share the earlier stages, which are kept in `run`."""
    stages = with_splits(stages, split, fold)
    cases = [case for stage in stages for case in stage.corpus.cases.values()]
    refuse_another(fold, cases)
    base = load_for_stage(run.base_model, run)
    all_sides = [stage_sides(stage, base, run) for stage in stages]
    del base
    with claimed(fold, cases):
        discard_damaged_parts(fold)
        trained: list[Trained] = []
        for stage, sides in zip(stages, all_sides, strict=True):
            start = trained[-1].folder if trained else run.base_model
            owner = fold if stage is stages[-1] else run
            trained.append(
                Trained(stage, sides, train_stage(start, stage, sides, owner, f"stages/{stage.number}"))
            )
        stage, sides, result = trained[-1]
        model, folder = load_for_stage(result, fold), Path(fold.output_dir)
        checkpoint = Checkpoint(
            recogniser_from(model, stage, sides, fold),
            RecogniserProcessor(stage.sampling, stage.corpus.procedure),
        )
        if fold.should_save:
            save_stage(model, stage, fold, folder)
            save_parts(checkpoint.model, checkpoint.processor, folder / RECOGNISER_FOLDER)
            TrainingRecord.load(folder).save(folder / RECOGNISER_FOLDER)
            with writing_to(folder):
                checkpoint.procedure.save(folder / PROCEDURE_FILE)
        if fold.compare:
            record_comparison(trained, checkpoint, fold)
            if fold.should_save:  # now, since a finished run cannot be taken up again
                report_comparison(Path(run.output_dir))
        del model, checkpoint
        finish(fold, [stage.source, *fold.data], has_test_video=bool(stage.filmed(stage.split.test)))
        delete_features(fold)
    clean_up(fold)
