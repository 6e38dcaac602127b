import pytest

from tests.evaluation.folders import CASES, write_labels


@pytest.fixture
def data(tmp_path):
    return write_labels(tmp_path / "data", CASES)
