"""Forge one life: open its run, drive the graph, and save the result."""

import asyncio
from datetime import date
from pathlib import Path
from threading import Event
from typing import Unpack

from langgraph.types import Command

from memoryforge_graph.errors import InputError
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.graphs.synthesis import synthesis
from memoryforge_graph.life.inputs import Brief, Options
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.opening import LifeSource
from memoryforge_graph.planning.birth_date import refuse_impossible
from memoryforge_graph.planning.canon.limits import refuse_contradictions
from memoryforge_graph.runs.driver import Driver, RunSettings
from memoryforge_graph.runs.request import File, ForgeRequest, forge_request
from memoryforge_graph.runs.review import Review, Reviewer
from memoryforge_graph.runs.unfinished import open_run


class _Settings(RunSettings, total=False):
    out: File | None
    options: Options | None
    review: Review
    card: File | None
    setting: File | None
    from_life: LifeSource | None
    person: str | None


def forge(brief: str | Brief | None = None, **settings: Unpack[_Settings]) -> Life:
    """Synthesize a life from a brief.

    Args:
        brief: A description such as "a 35-year-old scientist in New York", or a `Brief`.
        model: A LangChain chat model, `provider:name`, `local` (the default) or `local:<GGUF>`.
        out: The life file to write. With it, a stopped run continues when called again.
        options: Detail, language, seed and dates.
        card: A character card, as JSON or PNG. It is the brief, and `brief` may add to it.
        setting: A file of lore to keep to: text, or a lorebook.
        from_life, person: Forge this person (an id or a name) out of that life, to agree with it.
        force: Replace a finished life, or an unfinished run of another brief, at `out`.
        review: A function that edits the plan, a dict, before any memory is written. `True`
            writes the plan beside `out` and raises `PausedForReview`; call again to continue.
        base_url: The address of an OpenAI-compatible server.
        window: The model's context in tokens, which sets how much a prompt is told and one call
            writes. By default that of LangChain's model profile, or else 4,096.
        max_concurrency: The most model calls at once, in the whole process.
        requests_per_minute: The most requests a minute, in the whole process.
        timeout: Seconds to wait for one reply before trying again.
        call_budget, token_budget: Stop once the run has spent this much, over all its starts.
        cache: A SQLite file of validated answers, reused for the same model, seed and prompt.
        prompts: A folder of templates, each replacing the prompt of its name.
        embeddings: Replaces the local embedder that scenes recall with.
        callbacks: LangChain callbacks. By default, those of a calling chain or graph.
        on_progress: Called with an object that has `stage`, `step`, `memory` (or None), and
            `usage` and `seconds` by stage.

    Raises:
        MemoryForgeError: The input is wrong, or the model failed. The message says what to do.
    """
    return run_request(_order(brief, settings), Event(), **settings)


async def aforge(brief: str | Brief | None = None, **settings: Unpack[_Settings]) -> Life:
    """`forge` for async code. Cancelling it stops the run, which can be continued."""
    stop = Event()
    try:
        return await asyncio.to_thread(
            lambda: run_request(_order(brief, settings), stop, **settings)
        )
    finally:
        stop.set()


def _order(brief: str | Brief | None, settings: _Settings) -> ForgeRequest:
    return forge_request(
        brief,
        settings.get("options") or Options(),
        card=settings.get("card"),
        setting=settings.get("setting"),
        from_life=settings.get("from_life"),
        person=settings.get("person"),
    )


def run_request(order: ForgeRequest, stop: Event, **settings: Unpack[_Settings]) -> Life:
    """`forge`, once its files have been read."""
    validate_settings(settings, _Settings)
    out, force = settings.get("out"), settings.get("force", False)
    path = None if out is None else Path(out).expanduser()
    reviewer = Reviewer(settings.get("review", False), path)
    with open_run(path, order.request, order.options, force, new=True) as run:
        refuse_impossible(order.brief, run.options.as_of, date.fromisoformat(run.start["today"]))
        refuse_contradictions(order.brief, run.options.as_of)
        life = synthesize(order, Driver(run, settings, stop, order.lore), reviewer)
        if path:
            life.save(path)
    return life


def synthesize(order: ForgeRequest, driver: Driver, reviewer: Reviewer) -> Life:
    """Take the driver's run from wherever it stands to a life."""
    run = driver.run
    graph = synthesis(driver.bind, run.saver, reviewer.wanted)
    so_far = graph.get_state(run.thread)
    if reviewer.wanted and so_far.values.get("slots") and not so_far.values.get("reviewed"):
        raise InputError("This run is past its plan. Continue it without a review.")
    state = driver.drive(graph, None if so_far.created_at else run.start, reviewer.note)
    while state.interrupts:
        plan = reviewer.edited(state.interrupts[0].value)
        state = driver.drive(graph, Command(resume={"plan": plan}), reviewer.note)
    life = Life.model_validate(state.values["life"])
    return life.model_copy(
        update={
            "same_as": order.shared_facts and order.shared_facts.own.same_as,
            "card": order.card,
        }
    )
