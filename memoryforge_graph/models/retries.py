"""Retry a model call after a rate limit (429), a server error, a timeout or a lost connection.

A reply that arrives but is invalid is asked for again in `model.py`.
"""

import json
import logging
import random
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from memoryforge_graph.models import failures

T = TypeVar("T")
# With one call in five failing, nine tries lose one call in two million.
_RETRIES = 8
# An address that has never answered is more likely wrong than down.
_RETRIES_IF_NEVER_REACHED = 2
_LONGEST_RETRY_AFTER, _FIRST_BACKOFF, _LONGEST_BACKOFF = 120.0, 0.5, 30.0
_LOG = logging.getLogger("memoryforge_graph")


class Retries:
    """Retries the calls to one server, and remembers whether it has ever answered."""

    def __init__(self) -> None:
        self._has_reached_server = False

    def run(
        self,
        call: Callable[[], T | BaseException],
        describe: Callable[[BaseException], str],
        sleep: Callable[[float], None],
    ) -> T | BaseException:
        """The result of `call`, or its last error. `call` returns the provider's errors."""
        attempt = 0
        while isinstance(outcome := call(), BaseException):
            self._has_reached_server |= not failures.is_unreachable(outcome)
            most = _RETRIES if self._has_reached_server else _RETRIES_IF_NEVER_REACHED
            if attempt >= most or not is_retryable(outcome):
                return outcome
            delay = backoff_seconds(outcome, attempt)
            _LOG.warning("%s Trying again in %.0f s.", describe(outcome), delay)
            sleep(delay)
            attempt += 1
        self._has_reached_server = True
        return outcome


def is_retryable(error: BaseException) -> bool:
    """Whether the same request may succeed later."""
    if failures.is_out_of_quota(error) or failures.is_too_long(error):
        return False
    if status := failures.http_status(error):
        return status in (408, 409, 429) or status >= 500
    # Providers' clients use different HTTP libraries, which agree on this name.
    in_transit = any(kind.__name__ == "TransportError" for kind in type(error).__mro__)
    broken = isinstance(error, ConnectionError | TimeoutError | json.JSONDecodeError)
    return bool(getattr(error, "is_retryable", in_transit or broken))


def backoff_seconds(error: BaseException, attempt: int) -> float:
    """The server's Retry-After header, or else a wait that doubles with each attempt."""
    headers = getattr(getattr(error, "response", None), "headers", {})
    with suppress(ValueError):
        return min(max(0.0, float(headers.get("retry-after", ""))), _LONGEST_RETRY_AFTER)
    # The jitter keeps calls that failed together from coming back together.
    return min(_FIRST_BACKOFF * 2.0**attempt, _LONGEST_BACKOFF) * random.uniform(0.75, 1.25)
