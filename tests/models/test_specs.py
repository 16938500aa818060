import re
import shutil
from collections import namedtuple

import pytest

from memoryforge_graph.errors import InputError, ModelError
from memoryforge_graph.models.embedded import weights
from memoryforge_graph.models.embedded.grammar import grammar
from memoryforge_graph.models.schemas import sentences
from memoryforge_graph.models.specs import open_model


@pytest.mark.parametrize(
    ("spec", "base_url", "message"),
    [
        ("mistralai:small", None, "pip install langchain-mistralai"),
        ("google_vertexai:gemini", None, "pip install langchain-google-vertexai"),
        ("openai:gpt", None, "OPENAI_API_KEY"),
        ("nonsense", None, "provider:name"),
        ("local:missing.gguf", None, "There is no file missing.gguf"),
        ("local", "http://127.0.0.1:1", "--model openai:NAME"),
        ("openai:gpt", "127.0.0.1:1", "must begin with http"),
    ],
)
def test_a_wrong_spec_says_what_to_do(spec, base_url, message):
    with pytest.raises(InputError, match=message):
        open_model(spec, base_url)


def test_a_file_that_is_no_model_is_named(tmp_path):
    (tmp_path / "notes.gguf").write_text("not a model")
    with pytest.raises(InputError, match=r"could not load .*notes\.gguf"):
        open_model(f"local:{tmp_path / 'notes.gguf'}")


def test_too_little_disk_is_found_before_the_download(tmp_path, monkeypatch):
    def listing(name, file, *, dry_run=False, **_):
        assert dry_run
        return namedtuple("File", "file_size will_download")(6_000_000_000, True)

    monkeypatch.setenv("MEMORYFORGE_CACHE", str(tmp_path))
    monkeypatch.setattr(weights, "list_repo_files", lambda _: ["model.safetensors", "README.md"])
    monkeypatch.setattr(weights, "hf_hub_download", listing)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Disk", "free")(10**9))
    with pytest.raises(ModelError, match=r"needs 8\.1 GB free"):
        weights.gguf_file(weights.DEFAULT)


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("It cost 2.50 at St. Anne's.", True),
        ("It rained.80 years passed.", False),
        ("A. Bo. Go.", False),
    ],
)
def test_the_engine_cannot_run_past_its_limit_of_sentences(text, allowed):
    pattern = grammar(sentences(1)).partition("start: /")[2][:-1]
    assert bool(re.fullmatch(pattern, text)) == allowed
