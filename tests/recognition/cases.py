"""Made-up cases whose features hold their labels, each with its own look."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import torch

from configuration_surgant import RecogniserConfig
from modeling_surgant.modeling_recogniser import Recogniser
from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Procedure
from surgant.data.case import Case
from surgant.data.timeline import Segment, Timeline
from surgant.training.recogniser import cases as training
from surgant.training.recogniser import fit as fitting
from surgant.training.recogniser.fit import RUNNING_MEAN
from tests.tiny import VISION

PHASES, TOOLS = ["open", "cut", "close", "never"], ["knife", "needle", "unused"]
PROCEDURE = Procedure.from_dict({"tracks": {"phase": {"labels": PHASES}, "instrument": {"labels": TOOLS}}})
SIZE = 16
SURGERY, BLANK = 10 * torch.eye(SIZE)[-2:]


def make_case(number, look=0.0, seconds=50):
    """Return a case and its features. `look` is the spread of an offset that lasts through the case."""
    random = np.random.default_rng(number)
    bounds = np.cumsum([0, *(seconds * random.uniform(0.8, 1.2, 3)).astype(int)]).tolist()
    phases = Timeline(map(Segment, bounds, bounds[1:], PHASES))
    tools = Timeline([Segment(*bounds[1:3], "knife"), Segment(bounds[2] - 20, bounds[3], "needle")])
    times = np.arange(bounds[-1])
    signal = np.zeros((len(times), SIZE))
    signal[:, :7] = np.hstack([phases.presence(times, PHASES), tools.presence(times, TOOLS)])
    signal[:, :7] += look * random.normal(size=7)
    features = SURGERY + torch.from_numpy(signal + 0.15 * random.normal(size=signal.shape))
    return Case(str(number), {"phase": phases, "instrument": tools}), features.half()


def training_cases(made):
    """Take `(case, features or None)` pairs."""
    cases = [case if frames is None else replace(case, parts=(Path(case.name),)) for case, frames in made]
    features = {case.name: frames for case, frames in made if frames is not None}
    encoder = SimpleNamespace(sampling=FrameSampling(fps=1, size=16))
    with patch.multiple(training, corpus_features=lambda *_: features, was_trained_on=lambda *_: False):
        return training.TrainingCases.of(PROCEDURE, cases, encoder)


def fit(made, running_mean=RUNNING_MEAN):
    """Return a recogniser with a fitted read-out and no temporal model. Its encoder is never used."""
    cases, features = training_cases(made), {case.name: frames for case, frames in made}
    model = Recogniser(
        RecogniserConfig(vision_config=VISION | {"model_type": "vit"}, token_size=SIZE, pooling="mean")
    )
    with patch.object(fitting, "RUNNING_MEAN", running_mean):
        fitting.configure(model.config, cases)
    scored = fitting.fit_readout(model, cases, features, BLANK[None], None)
    fitting.fit_time(model, cases, scored, SimpleNamespace(sequence=False))
    return model


def accuracy(scores, case):
    truth = case.tracks["phase"].label_ids(np.arange(len(scores)), PHASES)
    return (scores.argmax(1).numpy() == truth).mean()
