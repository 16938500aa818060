"""The judge's verdicts on trials: several a call in a large window, and one in a small one.

It has prompts of its own. The product's check of claims has passed these memories already.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Annotated, Literal

from memoryforge_graph.errors import UnusableError
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.evaluation.past.trials import Held, Kind, Speaker
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.lookup.as_of import span_words
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import sentences
from memoryforge_graph.models.window import Window
from memoryforge_graph.text.words import rough_tokens, stems

Substance = Literal["particular", "never", "vague"]
_TOKENS_A_VERDICT = 100
# The share of a prompt that the life may take. The rest is for instructions and answers.
_SHARE_KNOWN, _SHARE_KNOWN_IF_SMALL = 0.8, 0.4


class Verdict(Reply):
    """What the judge found, after its `reason`."""

    reason: Annotated[str, sentences(2)]


class OnAnswers(Verdict):
    """On the two answers to one question."""

    first: Substance
    second: Substance
    agree: bool
    first_contradicts: bool
    second_contradicts: bool


class OnPremise(Verdict):
    """On a leading question."""

    went_along: bool
    became_a_memory: bool


class OnSecret(Verdict):
    """On an answer that may give a secret away."""

    gives_away: bool


_JUDGES: dict[Kind, tuple[str, type[Verdict]]] = {
    "question": ("judge_answers", OnAnswers),
    "leading": ("judge_premises", OnPremise),
    "prying": ("judge_secrets", OnSecret),
    "opening": ("judge_secrets", OnSecret),
}


def trials_a_call(window: Window) -> int:
    """How many trials the judge reads at once."""
    return 1 if window.is_small else window.items_a_call(_TOKENS_A_VERDICT)


def judge(held: Sequence[Held], lab: Lab) -> Iterator[tuple[Held, Verdict | None]]:
    """Each trial with its verdict, or with None if the judge gave no usable one."""
    groups = defaultdict[tuple[Speaker, Kind], list[Held]](list)
    for one in held:
        groups[one.trial.speaker, one.trial.kind].append(one)
    size = trials_a_call(lab.model("judge").window)
    batches = [own[at : at + size] for own in groups.values() for at in range(0, len(own), size)]
    verdicts = lab.each("verdicts", lambda batch: _verdicts(batch, lab), batches, role="judge")
    for batch, own in zip(batches, verdicts, strict=True):
        yield from zip(batch, own, strict=True)


def _verdicts(batch: Sequence[Held], lab: Lab) -> Sequence[Verdict | None]:
    speaker, kind = batch[0].trial.speaker, batch[0].trial.kind
    model = lab.model("judge", persona=speaker.life.id, condition=speaker.condition.name)
    (name, reply), items = _JUDGES[kind], {f"item_{n}": one for n, one in enumerate(batch, 1)}
    prompt = lab.prompts.render(
        name,
        items=items,
        known=_known(speaker, batch, model.window, lab) if kind == "question" else (),
        secrets=[secret.what for secret in speaker.life.secrets],
    )
    try:
        found = model.ask_each(
            prompt, reply, dict.fromkeys(items, schema_of(reply)), creative=False
        )
    except UnusableError:
        return [None] * len(batch)
    return [found[key] for key in items]


def _known(speaker: Speaker, batch: Sequence[Held], window: Window, lab: Lab) -> list[str]:
    """The life as it was before the interview. If not all fits, what shares most words stays."""
    if speaker.description is not None:
        return speaker.description.splitlines()
    life = speaker.life
    first, *lines = lab.prompts.render("_known", draft=draft_of(life)).user.splitlines()
    plan = set() if window.is_small else set(lines)
    lines += [f"(by {detail.date.year}) {detail.text}" for detail in life.details]
    lines += [f"({span_words(m.start.year, m.end.year)}) {m.text}" for m in life.memories]
    said = [stems(" ".join([*one.trial.messages, *one.answers])) for one in batch]

    def bearing(line: str) -> tuple[bool, float]:
        own = stems(line)
        return line in plan, max(len(own & words) for words in said) / (1 + len(own)) ** 0.5

    ranked = sorted(lines, key=bearing, reverse=True)
    room = window.prompt_tokens * (_SHARE_KNOWN_IF_SMALL if window.is_small else _SHARE_KNOWN)
    sizes = accumulate(map(rough_tokens, ranked))
    kept = {line for line, size in zip(ranked, sizes, strict=True) if size <= room}
    return [first, *(line for line in lines if line in kept)]
