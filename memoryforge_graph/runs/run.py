"""What a run is known by, wherever its checkpoints are kept."""

import json
import secrets
import zlib
from dataclasses import dataclass
from datetime import date
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from memoryforge_graph._version import VERSION
from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.state import GRAPH_VERSION, Json
from memoryforge_graph.life.inputs import Options
from memoryforge_graph.models.store.reply_store import RunStorage


@dataclass(frozen=True)
class Run:
    """Where a run checkpoints and notes its replies, and the header that it first began with."""

    saver: BaseCheckpointSaver[Any]
    replies: RunStorage
    header: Json
    id: str = "life"

    @property
    def thread(self) -> RunnableConfig:
        """The run, as the saver knows it."""
        return {"configurable": {"thread_id": self.id}}

    @property
    def start(self) -> Json:
        """The graph's input."""
        return {**self.header["request"], **{name: self.header[name] for name in ("seed", "today")}}

    @property
    def options(self) -> Options:
        """The options, which stay the same however often the run is continued."""
        return Options(**self.header["options"])


class Packed(JsonPlusSerializer):
    """Compressed, which also gives each checkpoint a checksum. It revives no classes."""

    def __init__(self) -> None:
        super().__init__(allowed_msgpack_modules=None)

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        return kind, zlib.compress(data, 1)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return super().loads_typed((data[0], zlib.decompress(data[1])))


def new_header(request: Json, options: Options) -> Json:
    """`request` is the graph's input, by which the run is known again."""
    return {
        "graph_version": GRAPH_VERSION,
        "release": VERSION,
        "request": request,
        "options": options.model_dump(mode="json"),
        "seed": secrets.randbelow(10**6) if options.seed is None else options.seed,
        "today": date.today().isoformat(),
    }


def continues(stored: Json, wanted: Json, where: object, force: bool) -> bool:
    """Whether the run stored at `where` is the wanted one. Only `force` lets another give way."""
    if stored["graph_version"] != GRAPH_VERSION:
        raise InputError(
            f"{where} was begun by memoryforge-graph {stored['release']}, and this release cannot "
            f"continue it. Finish it with {stored['release']}, or choose another output."
        )
    if (difference := _difference(stored, wanted)) and not force:
        raise InputError(
            f"{where} holds an unfinished run with {difference}. Repeat that run's command to "
            "finish it, choose another output, or use --force to discard it."
        )
    return not difference


def _difference(stored: Json, wanted: Json) -> str | None:
    was, now = stored["request"], wanted["request"]
    if was.get("task") != now.get("task"):
        return f"other lives or settings ({was['task'][0]})" if "task" in was else "another command"
    if "correction" in was and was != now:
        return f"another correction, or another life ({was['correction'][:200]})"
    if (fields := _given(was.get("brief", {}))) != _given(now.get("brief", {})):
        return f"another brief ({json.dumps(fields, ensure_ascii=False)[:200]})"
    for part, words in (
        ("lore", "another setting"),
        ("shared_facts", "another life to agree with"),
    ):
        if was.get(part) != now.get(part):
            return words
    before: Json = stored["options"] | {"seed": stored["seed"]}
    asked: Json = {"without": None, "tone": None} | wanted["options"]
    changed = [
        f"{name} {before.get(name) or 'unset'}"
        for name, value in asked.items()
        if value != before.get(name) and (name, value) != ("seed", None)
    ]
    return f"other options ({', '.join(changed)})" if changed else None


def _given(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
