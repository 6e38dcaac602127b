"""The tabulated and stepwise computations, against plain ones."""

from collections import Counter

import numpy as np
import pytest
from scipy.linalg import expm

from modeling_surgant.workflow_chain import STAGES
from modeling_surgant.workflow_outlook import Countdown, Outlook
from modeling_surgant.workflow_process import Process
from tests.workflow.operations import NESTED


def sampled_future(process, rng, visit, pace):
    """Play one operation from the start of a visit. Return the phase and the length of each visit."""
    moves = np.column_stack([process.jump, process.end]).cumsum(1)
    phases, seconds = [], []
    while visit < len(moves):
        phases.append(NESTED["phase"][process.chain.labels_of("phase")[process.state_of[visit]]])
        seconds.append(rng.gamma(STAGES, pace / process.rates[visit]))
        visit = np.searchsorted(moves[visit], rng.random())
    return phases, seconds


def test_the_tables_agree_with_playing_the_chain(nested, rng):
    process = Process(nested.chains[0], paces=5)
    outlook, visit = Outlook(process, "phase", NESTED["phase"]), 0
    belief = np.zeros((1, *process.start(True).shape))
    belief[0, 0, 3, visit] = 1
    surgery, phase, routes = [], [], Counter()
    for _ in range(2000):
        phases, seconds = sampled_future(process, rng, visit, process.paces[3])
        change = next((index for index, name in enumerate(phases) if name != phases[0]), len(phases))
        surgery.append(sum(seconds))
        phase.append(sum(seconds[:change]))
        routes[tuple(dict.fromkeys(phases[change:]))] += 1 / 2000
    for countdown, played in ((Countdown(process, process.jump), surgery), (outlook.left, phase)):
        assert countdown.quantiles(belief)[0] == pytest.approx(np.quantile(played, [0.5, 0.1, 0.9]), rel=0.06)
    names, table = outlook.routes
    assert table[visit] == pytest.approx([routes[name] for name in names], abs=0.03)
    firsts = [sum(p for route, p in routes.items() if route[:1] == (name,)) for name in NESTED["phase"]]
    assert outlook.next[visit] == pytest.approx([*firsts, routes[()]], abs=0.03)


def test_the_passes_agree_with_a_dense_hidden_markov_model(phases, rng):
    process = Process(phases.chains[0])
    count = len(process.jump)
    moves = np.kron(np.eye(STAGES, k=1), np.eye(count)) + np.kron(np.eye(STAGES, k=1 - STAGES), process.jump)
    step = expm(np.tile(process.rates, STAGES)[:, None] * (moves - np.eye(len(moves))))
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
