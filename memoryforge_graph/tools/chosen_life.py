"""Choose the life for each call, and keep the latest ones open."""

import os
from collections import OrderedDict
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any, Generic, TypeVar

from langgraph.runtime import Runtime

from memoryforge_graph.errors import InputError
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import LifeSource, anchored
from memoryforge_graph.memory.current_call import current_runtime, value_in_call

Lives = LifeSource | Mapping[str, LifeSource] | Callable[[Runtime[Any]], LifeSource]
T = TypeVar("T")
MAX_OPEN = 32


class _Slot(Generic[T]):
    def __init__(self, source: LifeSource) -> None:
        self.source, self.lock = source, Lock()
        self.opened: T | None = None


class ChosenLife(Generic[T]):
    """Call it for what `open` makes of the running call's life.

    One life is opened at once, and is `only`. Of many, the `max_open` last used stay open.
    """

    def __init__(self, lives: Lives, open: Callable[[LifeSource], T], max_open: int) -> None:
        if not isinstance(max_open, int) or max_open < 1:
            raise InputError(f"max_open is a whole number from 1, not {max_open!r}.")
        self._lives, self._open, self._most, self._lock = lives, open, max_open, Lock()
        self._slots: OrderedDict[object, _Slot[T]] = OrderedDict()
        self.only = None if isinstance(lives, Mapping) or callable(lives) else open(lives)

    def __call__(self) -> T:
        """A life that is being opened holds up only the calls for that life."""
        if self.only is not None:
            return self.only
        source = anchored(self._choose())
        key = (Life, source.id) if isinstance(source, Life) else os.fspath(source)
        with self._lock:
            slot = self._slots.pop(key, None)
            if slot is None or not (slot.source is source or slot.source == source):
                slot = _Slot(source)
            self._slots[key] = slot
            if len(self._slots) > self._most:
                self._slots.popitem(last=False)
        with slot.lock:
            if slot.opened is None:
                slot.opened = self._open(source)
            return slot.opened

    def _choose(self) -> LifeSource:
        """A name from the call is only ever a key of the application's mapping."""
        if callable(self._lives):
            return self._lives(current_runtime())
        assert isinstance(self._lives, Mapping)
        if (name := value_in_call("life")) is None:
            raise InputError('This agent has many lives. Call it with context={"life": NAME}.')
        if not isinstance(name, str) or name not in self._lives:
            raise InputError(f"This agent was given no life named {name!r:.80}.")
        return self._lives[name]
