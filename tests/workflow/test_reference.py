"""The tabulated and stepwise computations, against plain ones."""

from collections import Counter

import numpy as np
import pytest
from scipy.linalg import expm

from modeling_surgant import workflow_process
from modeling_surgant.forecast import quantiles
from modeling_surgant.workflow_kinds import Kinds
from modeling_surgant.workflow_outlook import Countdown, Outlook
from modeling_surgant.workflow_process import Process
from modeling_surgant.workflow_until import Futures
from tests.workflow.operations import NESTED


def sampled_future(process, rng, visit, pace):
    """Play one operation from the start of a visit. Return the phase and the length of each visit."""
    moves = np.column_stack([process.entering(process.successors[0, :, :-1]), process.successors[0, :, -1]])
    moves = moves.cumsum(1)
    phases, seconds = [], []
    while visit < len(moves):
        phases.append(NESTED["phase"][process.chain.labels_of("phase")[process.state_of[visit]]])
        seconds.append(rng.gamma(process.stages, pace / process.rates[0, visit]))
        visit = np.searchsorted(moves[visit], rng.random())
    return phases, seconds


def test_the_tables_agree_with_playing_the_chain(nested, rng):
    process = Process(nested.chains[0], nested.settings, Kinds.single(nested.chains[0], nested.settings))
    outlook, visit = Outlook(process, "phase", NESTED["phase"]), 0
    belief = np.zeros((1, *process.start(True).shape))
    belief[0, 0, 0, 3, visit] = 1
    surgery, phase, last, routes = [], [], [], Counter()
    for _ in range(2000):
        phases, seconds = sampled_future(process, rng, visit, process.paces[3])
        change = next((index for index, name in enumerate(phases) if name != phases[0]), len(phases))
        surgery.append(sum(seconds))
        phase.append(sum(seconds[:change]))
        last += [sum(seconds[: phases.index("out")])] if "out" in phases else []
        routes[tuple(dict.fromkeys(phases[change:]))] += 1 / 2000
    for countdown, played in ((Countdown(process), surgery), (Countdown(process, "phase"), phase)):
        assert quantiles(countdown.seconds, countdown.chances(belief))[0] == pytest.approx(
            np.quantile(played, [0.5, 0.1, 0.9]), rel=0.06
        )
    futures = Futures(process, NESTED, None)
    until = futures.until(futures.draw(belief)[0], None)["phase"]["out"]
    assert until.chance == pytest.approx(len(last) / 2000, abs=0.04)
    assert until.time == pytest.approx(np.quantile(last, [0.5, 0.1, 0.9]), rel=0.1)
    names, table = outlook.routes
    assert table[visit] == pytest.approx([routes[name] for name in names], abs=0.03)
    firsts = [sum(p for route, p in routes.items() if route[:1] == (name,)) for name in NESTED["phase"]]
    assert outlook.next[visit] == pytest.approx([*firsts, routes[()]], abs=0.03)


@pytest.mark.parametrize("small", [0, 10**6])
def test_the_passes_agree_with_a_dense_hidden_markov_model(phases, rng, small, monkeypatch):
    monkeypatch.setattr(workflow_process, "SMALL", small)
    process = Process(phases.chains[0], phases.settings)
    jump, stages = process.entering(process.successors[0, :, :-1]), process.stages
    count = len(jump)
    moves = np.kron(np.eye(stages, k=1), np.eye(count)) + np.kron(np.eye(stages, k=1 - stages), jump)
    step = expm(np.tile(process.rates[0], stages)[:, None] * (moves - np.eye(len(moves))))
    likelihoods = np.exp(rng.normal(0, 0.2, (300, 5)))
    each = np.tile(likelihoods, len(step) // 5)
    forward, backward = [process.start(False).ravel() * each[0]], [np.ones(len(step))]
    for early, late in zip(each[1:], each[:0:-1], strict=True):
        forward.append(forward[-1] @ step * early)
        backward.append(step @ (late * backward[-1]))
    ours = process.posteriors(np.arange(300.0), likelihoods, from_start=False)
    for found, dense in zip(ours, (np.array(forward), np.multiply(forward, backward[::-1])), strict=True):
        by_state = dense.reshape(300, -1, 5).sum(1)
        assert found == pytest.approx(by_state / by_state.sum(1, keepdims=True), abs=0.02)
