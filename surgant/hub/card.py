"""Fills a model card from what a checkpoint holds."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData
from jinja2 import Environment, FunctionLoader

from modeling_surgant.checkpoint_files import CARD_FILE
from processing_surgant.questions import questions_for
from surgant.inference.checkpoint import Checkpoint
from surgant.inference.loading import model_type
from surgant.inference.record import TrainingRecord
from surgant.storage import atomic_path

_KINDS = {  # by the model at the root: its template, its task on the Hub and its name
    "surgant": ("surgant.md.jinja", "video-text-to-text", "SurgAnt-ViVQA"),
    "surgant_recogniser": ("recogniser.md.jinja", "video-classification", "SurgAnt recogniser"),
    "clip": ("staged_clip.md.jinja", "zero-shot-image-classification", "Staged CLIP"),
}
_OWN_TERMS = "The cases are the publisher's own. Ask the publisher under which terms this model may be used."


def write_card(checkpoint: Checkpoint, record: TrainingRecord, folder: Path) -> None:
    """Write README.md. It names no case and no path."""
    procedure, (template, task, kind) = checkpoint.procedure, _KINDS[model_type(folder)]
    templates = Environment(loader=FunctionLoader(_resource), trim_blocks=True, keep_trailing_newline=True)
    templates.filters["text"] = _as_text
    terms = yaml.safe_load(_resource("terms.yaml"))
    trained_on = [*record.settings.get("earlier_procedures", ()), procedure.name]
    labels = [label for name in procedure.exclusive_tracks[:1] for label in procedure.tracks[name].labels]
    body = templates.get_template(template).render(
        procedure=procedure,
        record=record,
        config=checkpoint.recogniser.config,
        fps=checkpoint.sampling.fps,
        terms=dict.fromkeys(terms.get(name, _OWN_TERMS) for name in trained_on),
        metrics=dict.fromkeys(metric for row in record.scores.values() for metric in row),
        question=next(
            (q.wordings[0] for q in questions_for(procedure).values()), "What organ is being operated?"
        ),
        sentences=[(*label.sentences, label.name)[0] for label in labels],
    )
    metadata = _metadata(record, task, procedure.name, kind)
    with atomic_path(folder / CARD_FILE) as scratch:
        ModelCard(f"---\n{metadata.to_yaml()}\n---\n\n{body}").save(scratch)


def _metadata(record: TrainingRecord, task: str, procedure: str, kind: str) -> ModelCardData:
    cases = f"held-out cases of {procedure} (n = {record.case_counts.get('test')})"
    results = [
        EvalResult(task, "custom", cases, metric, round(value, 2), metric_name=f"{metric} ({system})")
        for system, row in record.scores.items()
        if system not in ("constant", "clock")
        for metric, value in row.items()
    ]
    return ModelCardData(
        base_model=[backbone["name"] for backbone in record.backbones.values() if backbone["name"]] or None,
        pipeline_tag=task,
        library_name="transformers",
        language="en",
        tags=["surgant", "surgery", "surgical-workflow"],
        model_name=kind,
        eval_results=results or None,
    )


def _resource(name: str) -> str:
    return files("model_cards").joinpath(name).read_text("utf-8")


def _as_text(text: Any) -> str:
    """Keep a user's words from being read as Markdown or HTML."""
    return re.sub(r"([\\`*\[\]<>|&!#~$]|\b_|_\b)", r"\\\1", " ".join(str(text).split()))
