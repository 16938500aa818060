"""Retry a model call after a rate limit (429), a server error, a timeout or a lost connection.

A reply that arrives but is invalid is asked for again in `model.py`.
"""

import logging
import random
from collections.abc import Callable
from typing import TypeVar

from memoryforge_graph.models import failures
from memoryforge_graph.models.providers.error_details import details_of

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
            if attempt >= most or not failures.is_retryable(outcome):
                return outcome
            delay = backoff_seconds(outcome, attempt)
            _LOG.warning("%s Trying again in %.0f s.", describe(outcome), delay)
            sleep(delay)
            attempt += 1
        self._has_reached_server = True
        return outcome


def backoff_seconds(error: BaseException, attempt: int) -> float:
    """The wait that the server asks for, or else one that doubles with each attempt."""
    if (asked := details_of(error).retry_after) is not None:
        return min(max(0.0, asked), _LONGEST_RETRY_AFTER)
    # The jitter keeps calls that failed together from coming back together.
    return min(_FIRST_BACKOFF * 2.0**attempt, _LONGEST_BACKOFF) * random.uniform(0.75, 1.25)
