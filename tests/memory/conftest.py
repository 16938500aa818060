import pytest

from tests.memory.strict_qdrant import StrictQdrant


@pytest.fixture
def strict_qdrant(monkeypatch):
    monkeypatch.setattr("memoryforge_graph.memory.clients._FIRST_BACKOFF", 0.001)
    with StrictQdrant() as running:
        yield running
