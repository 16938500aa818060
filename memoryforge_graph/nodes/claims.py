"""The one check of claims against what is known. The audit, `remember` and `correct` use it."""

from collections.abc import Sequence
from itertools import accumulate

from memoryforge_graph.life.records import Record
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.schemas import YES_OR_NO, number, record, sentences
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
    verdict = {"check": sentences(3), "is_at_fault": YES_OR_NO, "line": number(0, len(known))}
    prompt = prompts.render("find_contradictions", known=known, claims=claims)
    fields = {claim.id: record(verdict) for claim in claims}
    return [
        Conflict(claim_id=id, line=said["line"] - 1 if said["line"] else None, reason=said["check"])
        for id, said in model.ask_json(prompt, fields, creative=False).items()
        if said["is_at_fault"]
    ]


def _weigh_alone(
    claim: Claim, known: Sequence[str], model: Model, prompts: Prompts
) -> Conflict | None:
    """Asked to pick from a list, a small model always picks. So its pick is then weighed alone."""
    at = 0
    if len(known) > 1:
        prompt = prompts.render("nearest_fact", known=known, text=claim.text)
        at = model.ask_json(prompt, {"line": number(1, len(known))}, creative=False)["line"] - 1
    prompt = prompts.render("conflict", known=known[at], text=claim.text, year=claim.when)
    if not model.ask_json(prompt, {"contradicts": YES_OR_NO}, creative=False)["contradicts"]:
        return None
    return Conflict(claim_id=claim.id, line=at, reason=f"It goes against this: {known[at]}")
