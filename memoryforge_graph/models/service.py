"""Send a request through the rate limiter, the budget, the retries and the timeout."""

import logging
import time
from collections.abc import Iterable
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from threading import Event, Lock, Thread

from memoryforge_graph.errors import ModelError
from memoryforge_graph.models import failures
from memoryforge_graph.models.backend import Backend, Completion, Request
from memoryforge_graph.models.rate_limiter import RATE_LIMITER, RateLimiter
from memoryforge_graph.models.retries import Retries
from memoryforge_graph.models.store.reply_store import ReplyStore
from memoryforge_graph.models.store.run_calls import RunCalls
from memoryforge_graph.models.window import SMALLEST, Window
from memoryforge_graph.models.window_size import TooLongError, profile_window, window_after

_POLL_SECONDS = 0.3
_LOG = logging.getLogger("memoryforge_graph")


class Stopped(ModelError):  # noqa: N818
    """The run was interrupted."""


@dataclass
class Service:
    """Shared by all the nodes of a graph. `run` is None if it serves many runs.

    `known_window` was given, or learned from a refusal, and each request is kept within it.
    """

    backend: Backend
    max_concurrency: int | None = None
    requests_per_minute: float | None = None
    cache: ReplyStore | None = None
    run: RunCalls | None = None
    stop: Event = field(default_factory=Event)
    rate_limiter: RateLimiter = RATE_LIMITER
    known_window: Window | None = None
    _server_window: Window | None = None
    _retries: Retries = field(default_factory=Retries)
    _window_lock: Lock = field(default_factory=Lock)

    @property
    def window(self) -> Window:
        """The known window, or else that of the model's profile, or else a small one."""
        return self.known_window or profile_window(self.backend.chat) or Window()

    def send(self, request: Request, stage: str) -> Completion:
        """The reply to `request`, or `ModelError` once retries cannot help.

        A `TooLongError` halts no run, so that the caller can `shrink_window` and ask again.
        """
        if self.run and (stored := self.run.replay(self._key(request))):
            return stored
        completion = self._send_with_retries(request, stage)
        if _LOG.isEnabledFor(logging.DEBUG):
            exchange = f"{request.system}\n--- user\n{request.user}\n--- reply\n{completion.text}"
            _LOG.debug("=== %s\n%s", request.step, self.redact(exchange))
        return completion

    def shrink_window(self, refusal: TooLongError, refused_in: Window) -> None:
        """Make the window smaller than the one that the refused prompt was written for.

        Steps that are refused together shrink it once. If it cannot shrink, the run stops.
        """
        with self._window_lock:
            if self.window != refused_in:
                return
            if refused_in.tokens <= SMALLEST:
                stop = f"Even the smallest window, of {SMALLEST:,} tokens, did not help. {refusal}"
                raise self.give_up(ModelError(stop)) from None
            self.known_window = smaller = window_after(refusal, refused_in)
        _LOG.warning(
            "%s refused a prompt as too long, so the window is now %s tokens. "
            "To begin with that, give --window %d.",
            self.backend.name,
            f"{smaller.tokens:,}",
            smaller.tokens,
        )

    def give_up(self, error: ModelError, unusable: Iterable[Request] = ()) -> ModelError:
        """The error to raise. The run's calls in flight may end, but no other will begin."""
        if self.run:
            self.run.halt(error, map(self._key, unusable))
        return error

    def redact(self, text: str) -> str:
        """`text` without any key."""
        return failures.redact(text, self.backend.secrets)

    def _key(self, request: Request) -> str:
        return request.key(self.backend.name)

    def _send_with_retries(self, request: Request, stage: str) -> Completion:
        def describe(error: BaseException) -> str:
            return failures.describe(error, self.backend.name, request.step, self.backend.secrets)

        sent = self._with_token_ceiling(request)
        outcome = self._retries.run(lambda: self._attempt(sent, stage), describe, self._pause)
        if isinstance(outcome, Completion):
            return outcome
        if not failures.is_too_long(outcome):
            raise self.give_up(failures.error_class_for(outcome)(describe(outcome)))
        limit = failures.named_window(outcome)
        if self._needs_only_a_ceiling(sent, limit):
            return self._send_with_retries(request, stage)
        asked = sent.most_prompt_tokens + self.backend.max_tokens(sent)
        advice = "Give its size with --window, or use a model with a larger one."
        raise TooLongError(f"{describe(outcome)} {advice}", sent.prompt_tokens, asked, limit)

    def _with_token_ceiling(self, request: Request) -> Request:
        if not (window := self.known_window or self._server_window):
            return request
        # If a prompt seems to leave no room for a reply, the server's own count decides.
        left = max(window.tokens - request.most_prompt_tokens, window.reply_tokens)
        return replace(request, token_ceiling=left)

    def _needs_only_a_ceiling(self, refused: Request, limit: int | None) -> bool:
        """Whether the window was right, and the reply's limit went past the server's own."""
        if refused.token_ceiling or not limit or limit < self.window.tokens:
            return False
        self._server_window = Window(limit)
        return True

    def _attempt(self, request: Request, stage: str) -> Completion | BaseException:
        limits = self.max_concurrency, self.requests_per_minute
        with self.rate_limiter.admitted(*limits, self._raise_if_stopped_or_halted):
            if not self.run:
                return self._call_backend(request)
            return self.run.make(self._key(request), stage, lambda: self._call_backend(request))

    def _call_backend(self, request: Request) -> Completion | BaseException:
        """Call from a daemon thread, so that neither a stop nor a deadline waits for the reply."""
        call: Future[Completion] = Future()

        def run() -> None:
            try:
                call.set_result(self.backend.send(request))
            except BaseException as error:
                call.set_exception(error)

        self._raise_if_stopped()
        began, timeout = time.monotonic(), self.backend.timeout
        Thread(target=copy_context().run, args=(run,), daemon=True).start()
        while not wait([call], timeout=_POLL_SECONDS).done:
            self._raise_if_stopped()
            if timeout and time.monotonic() - began > timeout:
                return TimeoutError(f"no reply within {timeout:g} s; --timeout allows longer")
        return call.exception() or self._with_keys_masked(call.result())

    def _with_keys_masked(self, reply: Completion) -> Completion:
        """A proxy may send its complaint about a key as if it were the model's reply."""
        return replace(reply, text=failures.mask_keys(reply.text, self.backend.secrets))

    def _pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._raise_if_stopped_or_halted()
            time.sleep(min(left, _POLL_SECONDS))

    def _raise_if_stopped_or_halted(self) -> None:
        self._raise_if_stopped()
        if self.run:
            self.run.meter.raise_if_halted()

    def _raise_if_stopped(self) -> None:
        if self.stop.is_set():
            raise Stopped("The run was stopped.")
