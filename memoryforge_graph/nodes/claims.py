"""The model's check of claims against what is known.

The audit and `correct` call it on a draft. `remember` and lived days call it on a finished life,
through `editing.contradictions`.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Annotated

from memoryforge_graph.life.records import Record
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import number, sentences
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.text.words import rough_tokens

# What the instructions take, and what our count of tokens may be short by.
_USABLE_SHARE = 0.7


class Claim(Record):
    """Something that the person says of the time `when`."""

    id: str
    when: str
    text: str


class Conflict(Record):
    """Why a claim cannot be true. `line` is the position of what it goes against, if known."""

    claim_id: str
    line: int | None
    reason: str


class Verdict(Reply):
    """A large model's reasoning about one claim. `line` counts from 1, and 0 means none."""

    check: Annotated[str, sentences(3)]
    is_at_fault: bool
    line: int


class NearestLine(Reply):
    """The number of the known line that is closest to a claim."""

    line: int


class PairVerdict(Reply):
    """Whether a claim contradicts one known line."""

    contradicts: bool


def find_conflicts(
    claims: Sequence[Claim], known: Sequence[str], model: Model, prompts: Prompts
) -> list[Conflict]:
    """The claims that cannot be true beside `known`, whose last lines go if it is too long.

    A large model also reads the claims against each other, and for sense.
    """
    room = model.window.prompt_tokens * _USABLE_SHARE - sum(rough_tokens(c.text) for c in claims)
    sizes = accumulate(map(rough_tokens, known))
    lines = [
        line
        for at, (line, size) in enumerate(zip(known, sizes, strict=True))
        if size <= room or not at
    ]
    if not model.window.is_small:
        return _read_together(claims, lines, model, prompts)
    found = (_weigh_alone(claim, lines, model, prompts) for claim in claims if lines)
    return [conflict for conflict in found if conflict]


def _read_together(
    claims: Sequence[Claim], known: Sequence[str], model: Model, prompts: Prompts
) -> list[Conflict]:
    """Asked only for a list of faults, a model skims. So it works through each claim."""
    schema = schema_of(Verdict, {"line": number(0, len(known))})
    prompt = prompts.render("find_contradictions", known=known, claims=claims)
    verdicts = model.ask_each(prompt, Verdict, {c.id: schema for c in claims}, creative=False)
    return [
        Conflict(claim_id=id, line=verdict.line - 1 if verdict.line else None, reason=verdict.check)
        for id, verdict in verdicts.items()
        if verdict.is_at_fault
    ]


def _weigh_alone(
    claim: Claim, known: Sequence[str], model: Model, prompts: Prompts
) -> Conflict | None:
    """Asked to pick from a list, a small model always picks. So its pick is then weighed alone."""
    at = 0
    if len(known) > 1:
        prompt = prompts.render("nearest_fact", known=known, text=claim.text)
        at = (
            model.ask(prompt, NearestLine, {"line": number(1, len(known))}, creative=False).line - 1
        )
    prompt = prompts.render("conflict", known=known[at], text=claim.text, year=claim.when)
    if not model.ask(prompt, PairVerdict, creative=False).contradicts:
        return None
    return Conflict(claim_id=claim.id, line=at, reason=f"It goes against this: {known[at]}")
