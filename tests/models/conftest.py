import pytest

from tests.models.providers import KEY


@pytest.fixture
def keys(monkeypatch):
    for provider in ("OPENAI", "AZURE_OPENAI", "ANTHROPIC", "GOOGLE", "OPENROUTER", "DEEPSEEK"):
        monkeypatch.setenv(f"{provider}_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
