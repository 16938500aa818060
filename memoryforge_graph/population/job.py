"""One life of a batch, as a thread or a Dask worker forges it."""

from dataclasses import dataclass
from threading import Event

from memoryforge_graph.errors import (
    BudgetError,
    MemoryForgeError,
    ServiceError,
    StoreError,
)
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.models.failures import redact
from memoryforge_graph.models.rate_limiter import RateLimiter
from memoryforge_graph.models.service import Stopped
from memoryforge_graph.population.stores import Store
from memoryforge_graph.runs.driver import Driver, RunSettings
from memoryforge_graph.runs.forge import synthesize
from memoryforge_graph.runs.request import ForgeRequest
from memoryforge_graph.runs.review import Reviewer


@dataclass(frozen=True)
class Job:
    """With `own_limits`, those in `settings` are this life's share, and not the process's.

    `threads` is the most steps of this life at once.
    """

    name: str
    order: ForgeRequest
    store: Store
    settings: RunSettings
    own_limits: bool = False
    threads: int | None = None


@dataclass(frozen=True)
class Outcome:
    """A life, or the error that came instead. `usage` is the run's so far, if it was opened.

    An error `is_general` if it would befall every other life too.
    """

    usage: Usage | None
    life: Life | None = None
    error: MemoryForgeError | None = None
    is_general: bool = False

    @property
    def can_go_on(self) -> bool:
        """Whether the life was only cut short."""
        return self.is_general or isinstance(self.error, BudgetError | Stopped)


def attempt(job: Job, stop: Event) -> Outcome:
    """Take the life as far as it will go."""
    order, driver, opening_the_model = job.order, None, False

    def used() -> Usage | None:
        return driver.meter.total() if driver else None

    try:
        with job.store.open(job.name, order, job.settings.get("force", False)) as run:
            opening_the_model = True
            driver = Driver(run, job.settings, stop, order.lore, job.threads)
            opening_the_model = False
            if job.own_limits:
                driver.bind.service.rate_limiter = RateLimiter()
            life = synthesize(order, driver, Reviewer(False, None))
        return Outcome(used(), life)
    except MemoryForgeError as error:
        is_general = opening_the_model or isinstance(error, ServiceError | StoreError)
        # Without its traceback, which would keep the whole run in memory.
        return Outcome(used(), error=type(error)(*error.args), is_general=is_general)
    except Exception as error:  # One odd brief must not cost a thousand lives their night.
        fault = redact(f"{type(error).__name__}: {error}")[:300]
        return Outcome(
            used(), error=MemoryForgeError(f"This is a bug in memoryforge-graph: {fault}")
        )
