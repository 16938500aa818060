"""An experiment's models, and its notebook: each answer and verdict, kept as it arrives."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Event, Lock
from typing import Any, TypeVar, cast

from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import Settings, open_service
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.failures import redact
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.store.recorded_model import RecordedModel
from memoryforge_graph.models.store.records_file import RecordsFile
from memoryforge_graph.models.store.reply_store import ReplyStore, StoredReply, key_of
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.runs.parallel import map_in_parallel

T = TypeVar("T")
R = TypeVar("R")
ROLES = ("writer", "actor", "examples", "judge", "judge2", "assistant", "writer2", "actor2")
_JUDGES = ("judge", "judge2")
NOTEBOOK = "records.jsonl"


@dataclass(frozen=True)
class Roles:
    """Each role's model, endpoint and window. The second judge is the first, unless it is named."""

    usual: Settings
    models: Mapping[str, str] = field(default_factory=dict)
    urls: Mapping[str, str] = field(default_factory=dict)
    windows: Mapping[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for role in (self.models.keys() | self.urls.keys() | self.windows.keys()) - set(ROLES):
            raise InputError(f"There is no role {role!r}. Use {', '.join(ROLES)}.")

    def settings(self, role: str) -> Settings:
        """A role with a model of its own does not inherit the usual endpoint."""
        if role == "judge2" and role not in {*self.models, *self.urls, *self.windows}:
            return self.settings("judge")
        model = self.models.get(role) or self.usual.get("model", "local")
        url = self.urls.get(role, None if role in self.models else self.usual.get("base_url"))
        window = self.windows.get(role, self.usual.get("window"))
        return self.usual | {"model": model, "base_url": url, "window": window}

    def name(self, role: str) -> str:
        """What the results call a role's model. Its address is left out."""
        model = self.settings(role).get("model")
        return redact(model) if isinstance(model, str) else type(model).__name__

    def identity(self, role: str) -> str:
        """Two servers may give their models one name."""
        return f"{self.name(role)} {self.settings(role)['base_url'] or ''}".strip()


class Lab:
    """A call is known by its model, seed and prompt, so a run that is repeated pays for none."""

    def __init__(
        self, out: Path, roles: Roles, seed: int, tell: Callable[[str], object] = str
    ) -> None:
        self.out, self.roles, self.seed, self.tell = out, roles, seed, tell
        self.prompts, self.stop = Prompts(roles.usual.get("prompts")), Event()
        self.used: dict[str, str] = {}
        self.lives: dict[str, dict[str, object]] = {}
        self.usage: dict[str, Usage] = {}
        self._services: dict[str, Service] = {}
        self._lock, self._counted_keys = Lock(), set[str]()
        self._store = ReplyStore(RecordsFile(out / NOTEBOOK))

    @cached_property
    def prompts_hash(self) -> str:
        """Of our prompts, or those that replace them."""
        return self.prompts.fingerprint()

    def model(self, role: str, **about: object) -> Model:
        """The role's model. `about` is written beside each of its replies."""
        return RecordedModel(
            self._service(role),
            self.seed,
            lambda step, asked, call: self.once(role, step, asked, about, call),
        )

    def once(
        self,
        role: str,
        step: str,
        asked: object,
        about: Mapping[str, object],
        call: Callable[[], tuple[T, Usage]],
    ) -> T:
        """What `call` gives, or gave before. That its reply was of no use is kept as well."""
        return cast("T", self._stored(role, step, asked, about, call).value())

    def once_in_all(
        self,
        role: str,
        step: str,
        asked: object,
        about: Mapping[str, object],
        work: Callable[[Model], T],
    ) -> tuple[T, Usage]:
        """What `work` makes with the role's model, or made before, and what its calls cost.

        It is for work whose prompts differ from run to run. `asked` must say all that it rests on.
        """

        def call() -> tuple[object, Usage]:
            calls = []

            def record(step: str, asked: object, call: Callable[[], tuple[Any, Usage]]) -> Any:
                stored = self._stored(role, step, asked, about, call)
                calls.append((stored.key, stored.usage.model_dump()))
                return stored.value()

            made = work(RecordedModel(self._service(role), self.seed, record))
            return {"made": made, "calls": calls}, Usage()

        window = self.roles.settings(role)["window"]
        found: Any = self.once(role, step, [asked, window], about, call)
        for key, used in found["calls"]:
            self._count(role, key, Usage(**used))
        return found["made"], sum((Usage(**used) for _, used in found["calls"]), Usage())

    def each(
        self, what: str, work: Callable[[T], R], items: Iterable[T], role: str = "actor"
    ) -> list[R]:
        """Do `work` on the items side by side, as many at once as the role's model takes."""
        return map_in_parallel(what, work, items, self.roles.settings(role), self.stop, self.tell)

    def _service(self, role: str) -> Service:
        with self._lock:
            if role not in self._services:
                self._services[role] = open_service(self.roles.settings(role), stop=self.stop)
                if role in _JUDGES:  # As in PersonaGym, so that a verdict does not vary by chance.
                    self._services[role].backend.temperature = 0
            return self._services[role]

    def _stored(
        self,
        role: str,
        step: str,
        asked: object,
        about: Mapping[str, object],
        call: Callable[[], tuple[Any, Usage]],
    ) -> StoredReply:
        self.used[role] = name = self.roles.name(role)
        key = key_of(self.roles.identity(role), self.seed, step, asked)
        labels = {"step": step, "role": role, "model": name, **about}
        stored = self._store.get_or_call(key, call, labels)
        self._count(role, key, stored.usage)
        return stored

    def _count(self, role: str, key: str, usage: Usage) -> None:
        with self._lock:
            if key not in self._counted_keys:
                self._counted_keys.add(key)
                self.usage[role] = self.usage.get(role, Usage()) + usage


def hash_of(paths: Iterable[Path]) -> str:
    """Of the files' contents, whatever their names and order."""
    parts = sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in paths)
    return hashlib.sha256("".join(parts).encode()).hexdigest()
