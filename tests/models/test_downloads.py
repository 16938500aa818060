"""The real engine, with the smallest model that exercises it."""

import httpx2
import pytest

from memoryforge_graph.models.model import Model
from memoryforge_graph.models.schemas import number, one_of
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import open_model
from memoryforge_graph.prompts.loader import Prompt

pytestmark = pytest.mark.downloads


def test_a_tiny_model_is_downloaded_converted_and_served(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MEMORYFORGE_CACHE", str(tmp_path))
    backend = open_model("local:HuggingFaceTB/SmolLM2-135M-Instruct")
    assert "(0.3 GB)" in capsys.readouterr().err
    [kept] = [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size > 999]
    assert kept.suffix == ".gguf"

    # Wrongly converted weights would still answer, but with nonsense.
    question = "What is the capital of France?"
    assert "Paris" in backend.chat.invoke(question, temperature=0, max_tokens=20).text
    model = Model(Service(backend), seed=1)
    fields = {"colour": one_of(["red", "blue"]), "count": number(3, 5)}
    assert (
        model.ask_json(Prompt("test", "Reply in JSON.", "<|im_end|>Pick."), fields).keys()
        == fields.keys()
    )
    assert model.usage.calls == 1

    url = f"{backend.chat.openai_api_base}/chat/completions"
    assert httpx2.post(url, json={"messages": []}, trust_env=False).status_code == 401
    by_path = open_model(f"local:{kept}")
    assert by_path.name == f"local:{kept.name}"
    assert by_path.chat.invoke(question, max_tokens=5).text
