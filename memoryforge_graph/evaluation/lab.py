"""An experiment's models, and its notebook: each answer and verdict, kept as it arrives."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from threading import Event, Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from memoryforge_graph.errors import InputError, UnusableError
from memoryforge_graph.files import append_line, read_bytes
from memoryforge_graph.graphs.settings import Settings, open_service
from memoryforge_graph.life.records import Usage
from memoryforge_graph.models.failures import redact
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.replies import Check, Prompt
from memoryforge_graph.models.schemas import Schema
from memoryforge_graph.models.service import Service
from memoryforge_graph.models.specs import calls_at_once
from memoryforge_graph.prompts.loader import Prompts

T = TypeVar("T")
R = TypeVar("R")
ROLES = ("writer", "actor", "examples", "judge", "judge2", "assistant", "writer2", "actor2")
NOTEBOOK = "records.jsonl"


@dataclass(frozen=True)
class Roles:
    """The model and endpoint of each role. The second judge is the first, unless it is named."""

    usual: Settings
    models: Mapping[str, str] = field(default_factory=dict)
    urls: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for role in (self.models.keys() | self.urls.keys()) - set(ROLES):
            raise InputError(f"There is no role {role!r}. Use {', '.join(ROLES)}.")

    def settings(self, role: str) -> Settings:
        """A role with a model of its own does not inherit the usual endpoint."""
        if role == "judge2" and role not in self.models and role not in self.urls:
            return self.settings("judge")
        model = self.models.get(role) or self.usual.get("model", "local")
        url = self.urls.get(role, None if role in self.models else self.usual.get("base_url"))
        return self.usual | {"model": model, "base_url": url}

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
        self._in_flight = WeakValueDictionary[str, Any]()
        self._lock, self._known, self._counted = Lock(), dict[str, Any](), set[str]()
        path = out / NOTEBOOK
        for line in read_bytes(path, 4000).splitlines() if path.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # A kill may cut a line short.
                record = json.loads(line)
                self._known[record["key"]] = record

    @cached_property
    def prompts_hash(self) -> str:
        """Of our prompts, or those that replace them."""
        folders = [Path(str(files("memoryforge_graph.prompts"))), self.roles.usual.get("prompts")]
        found = (file for f in folders if f for file in Path(f).expanduser().glob("*.jinja"))
        return hash_of({file.name: file for file in found}.values())

    def model(self, role: str, **about: object) -> Model:
        """The role's model. `about` is written beside each of its replies."""
        with self._lock:
            if role not in self._services:
                self._services[role] = open_service(self.roles.settings(role), stop=self.stop)
        return _Noted(self, self._services[role], role, about)

    def once(
        self,
        role: str,
        step: str,
        asked: object,
        about: Mapping[str, object],
        call: Callable[[], tuple[T, Usage]],
    ) -> T:
        """What `call` gives, or gave before. That its reply was of no use is kept as well."""
        self.used[role] = name = self.roles.name(role)
        known_by = [self.roles.identity(role), self.seed, step, asked]
        key = hashlib.sha256(json.dumps(known_by).encode()).hexdigest()
        with self._lock:
            turn = self._in_flight.setdefault(key, Lock())
        with turn:  # The same call from another thread waits, and gets the same reply.
            if not (record := self._known.get(key)):
                record = {"key": key, "step": step, "role": role, "model": name, **about}
                try:
                    record["reply"], used = call()
                    record["usage"] = used.model_dump()
                except UnusableError as error:
                    record["unusable"] = str(error)
                with self._lock:
                    append_line(self.out / NOTEBOOK, json.dumps(record, ensure_ascii=False))
                    self._known[key] = record
        with self._lock:
            if key not in self._counted:
                self._counted.add(key)
                self.usage[role] = self.usage.get(role, Usage()) + Usage(**record.get("usage", {}))
        if "unusable" in record:
            raise UnusableError(record["unusable"])
        reply: T = record["reply"]
        return reply

    def each(self, what: str, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Do `work` on the items side by side."""
        return side_by_side(what, work, items, self.roles.settings("actor"), self.stop, self.tell)


def hash_of(paths: Iterable[Path]) -> str:
    """Of the files' contents, whatever their names and order."""
    parts = sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in paths)
    return hashlib.sha256("".join(parts).encode()).hexdigest()


def side_by_side(
    what: str,
    work: Callable[[T], R],
    items: Iterable[T],
    settings: Settings,
    stop: Event,
    tell: Callable[[str], object],
) -> list[R]:
    """As many at once as the limit on calls allows. The first error stops the others."""
    todo, done = list(items), Counter[str]()

    def told(item: T) -> R:
        result = work(item)
        done[what] += 1
        tell(f"{what}: {done[what]:,} of {len(todo):,}")
        return result

    pool = ThreadPoolExecutor(
        calls_at_once(settings.get("model", "local"), settings.get("max_concurrency"))
    )
    try:
        futures = [pool.submit(copy_context().run, told, item) for item in todo]
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
        return [future.result() for future in futures]
    except BaseException:
        stop.set()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Noted(Model):
    def __init__(self, lab: Lab, service: Service, role: str, about: Mapping[str, object]) -> None:
        super().__init__(service, lab.seed)
        self._lab, self._role, self._about = lab, role, about

    def ask_json(
        self,
        prompt: Prompt,
        fields: Mapping[str, Schema],
        checks: Mapping[str, Sequence[Check]] | None = None,
        *,
        creative: bool = True,
    ) -> dict[str, Any]:
        return self._once(
            prompt, fields, lambda m: m.ask_json(prompt, fields, checks, creative=creative)
        )

    def speak(self, prompt: Prompt, *, most: int = 3) -> str:
        return self._once(prompt, most, lambda model: model.speak(prompt, most=most))

    def _once(self, prompt: Prompt, shape: object, ask: Callable[[Model], T]) -> T:
        model = Model(self._service, self._seed)
        asked = [prompt.system, prompt.user, shape]
        return self._lab.once(
            self._role, prompt.name, asked, self._about, lambda: (ask(model), model.usage)
        )
