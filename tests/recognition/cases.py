"""Made-up cases whose features hold their labels, each with its own look."""

import numpy as np
import torch
from surgant.training.recognition import fit_recognition

from processing_surgant.frames import FrameSampling
from processing_surgant.procedure import Procedure
from surgant.data.case import Case, Split
from surgant.data.timeline import Segment, Timeline

PHASES, TOOLS = ["open", "cut", "close", "never"], ["knife", "needle", "unused"]
PROCEDURE = Procedure.from_dict({"tracks": {"phase": {"labels": PHASES}, "instrument": {"labels": TOOLS}}})
SIZE = 16
SURGERY, BLANK = 10 * torch.eye(SIZE)[-2:]


class Encoder:
    """Sees every picture that it is shown, which is only ever a stranger, as BLANK."""

    sampling = FrameSampling(fps=1, size=16)

    def __call__(self, pictures):
        return BLANK.repeat(len(pictures), 1)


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


def fit(made, split=None, procedure=PROCEDURE):
    """Fit on `(case, features or None)` pairs, by default all as training cases."""
    cases = {case.name: case for case, _ in made}
    features = {case.name: frames for case, frames in made if frames is not None}
    return fit_recognition(procedure, cases, split or Split(train=tuple(cases)), features, Encoder())


def accuracy(scores, case):
    truth = case.tracks["phase"].label_ids(np.arange(len(scores)), PHASES)
    return (scores.argmax(1).numpy() == truth).mean()
