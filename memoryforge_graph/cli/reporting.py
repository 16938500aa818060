"""Show a run in the terminal: its steps, memories, retries and costs, and how to continue it."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memoryforge_graph.biography.people_and_threads import people_view, threads_view
from memoryforge_graph.biography.timeline import memory_view
from memoryforge_graph.cli.costs import cost_line, cost_table, format_duration
from memoryforge_graph.cli.terminal import progress, say
from memoryforge_graph.errors import ModelError
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.runs.prices import Prices
from memoryforge_graph.runs.progress import Progress

_RESUME_HINT = "Run the same command to continue."
# Steps that run many times and write no memory: without a line each, the run would look stuck.
_REPEATED_STEPS = (
    *("describe_era", "write_milestones", "plan_period", "outline_period", "modulator"),
    *("audit_memories", "name_people", "judge_plan", "judge_story"),
)


class Reporter:
    """Prints each new kind of step, the plan and the memories as they are made, and the costs."""

    def __init__(self, prices: Prices, show_memories: bool) -> None:
        self._prices, self._show_memories = prices, show_memories
        self._start_time, self._seen_steps = time.monotonic(), set[str]()
        self.last = Progress("", "")

    def __call__(self, event: Progress) -> None:
        self.last = event
        if event.memory and self._show_memories:
            progress.print(memory_view(event.memory, scene=True), width=min(progress.width, 100))
        elif (event.people or event.threads) and self._show_memories:
            view = people_view(event.people) if event.people else threads_view(event.threads)
            progress.print(view, width=min(progress.width, 100))
        elif event.step != "end" and (
            event.step not in self._seen_steps or event.step in _REPEATED_STEPS
        ):
            self._seen_steps.add(event.step)
            spent = cost_line(event.usage.get(event.stage, Usage()), self._prices)
            step = f"{event.stage}: {event.step.replace('_', ' ')}"
            say(
                f"{format_duration(time.monotonic() - self._start_time):>5} {step:<32} {spent}",
                "dim",
            )

    def summarize(self) -> None:
        """Print what the run has cost, if anything."""
        if self.last.usage:
            progress.print()
            progress.print(cost_table(self.last.usage, self.last.seconds, self._prices))


class _TerminalLogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in record.getMessage().split("\n"):
            say(line, "yellow" if record.levelno > logging.DEBUG else "")


@contextmanager
def reporting(prices: Prices, verbose: bool, show_memories: bool = True) -> Iterator[Reporter]:
    """A reporter for `on_progress`. However the run ends, its costs are shown."""
    reporter, handler = Reporter(prices, show_memories), _TerminalLogHandler()
    log = logging.getLogger("memoryforge_graph")
    log.addHandler(handler)
    log.setLevel(logging.DEBUG if verbose else logging.WARNING)
    try:
        try:
            yield reporter
        finally:
            log.removeHandler(handler)
            log.setLevel(logging.NOTSET)
            reporter.summarize()
    except KeyboardInterrupt:
        say(f"Stopped. {_RESUME_HINT}", "yellow")
        # The checkpoints are closed. A normal exit would wait for the calls still in flight.
        os._exit(130)
    except ModelError as error:
        error.add_note(_RESUME_HINT)
        raise
