import numpy as np
import pytest

from modeling_surgant.workflow import Workflow
from tests.workflow.operations import NESTED, PHASES, nested_case, phase_case


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def phases():
    rng = np.random.default_rng(0)
    return Workflow.fit(PHASES, [phase_case(rng) for _ in range(30)])


@pytest.fixture(scope="session")
def nested():
    rng = np.random.default_rng(0)
    return Workflow.fit(NESTED, [nested_case(rng) for _ in range(12)])
