"""All that a life is forged from: a brief, and perhaps a card, a setting or another life."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memoryforge_graph.errors import InputError
from memoryforge_graph.formats.cards.reading import read_card
from memoryforge_graph.formats.setting import read_setting, with_name
from memoryforge_graph.life.inputs import Brief, Options, as_brief
from memoryforge_graph.life.opening import LifeSource, open_valid_life
from memoryforge_graph.life.records import Lore
from memoryforge_graph.planning.canon.from_life import shared_facts_for
from memoryforge_graph.planning.canon.shared_facts import SharedFacts

Json = dict[str, Any]
File = str | os.PathLike[str]


@dataclass(frozen=True)
class ForgeRequest:
    """Everything is read already, so that an order can travel to another machine."""

    brief: Brief
    options: Options
    lore: tuple[Lore, ...] = ()
    shared_facts: SharedFacts | None = None
    card: Json | None = None

    @property
    def request(self) -> Json:
        """The graph's input, and the lore, by which its run is known again."""
        parts = {
            "brief": self.brief.model_dump(mode="json", exclude_none=True),
            "lore": [entry.model_dump(mode="json") for entry in self.lore],
            "shared_facts": self.shared_facts and self.shared_facts.model_dump(mode="json"),
        }
        return {name: part for name, part in parts.items() if part}


def lore_in(setting: File | None) -> tuple[Lore, ...]:
    """The setting in a file, if one is named."""
    return () if setting is None else read_setting(Path(setting))


def forge_request(
    brief: str | Brief | None,
    options: Options,
    *,
    card: File | None = None,
    setting: File | None = None,
    from_life: LifeSource | None = None,
    person: str | None = None,
    fields: Json | None = None,
) -> ForgeRequest:
    """Read the files. `fields` are pinned like those of a `Brief`, which a card may not need."""
    given = as_brief(brief).model_dump(exclude_none=True) if brief is not None else {}
    given |= {name: value for name, value in (fields or {}).items() if value is not None}
    lore, own = lore_in(setting), None
    if card is not None:
        read = read_card(Path(card))
        given = read.brief(given.pop("text", "")).model_dump(exclude_none=True) | given
        lore, own = (*read.lore(), *lore), read.fields
    if (from_life is None) != (person is None):
        raise InputError(
            "Another life and one of its people go together: give --from and --person."
        )
    if from_life is None or person is None:
        return ForgeRequest(as_brief(given), options, with_name(lore, given.get("name")), card=own)

    shared_facts = shared_facts_for(other := open_valid_life(from_life), person)
    settled = shared_facts.own.model_dump(include={"name", "gender", "birth_date"})
    for name, value in (settled | {"as_of": shared_facts.as_of}).items():
        if (given | {"as_of": options.as_of}).get(name) not in (None, value):
            raise InputError(f"The other life settles the {name} as {value}. Leave yours out.")
    language = options.language or shared_facts.language
    inherited = with_name(shared_facts.world.lore, other.profile.name)
    return ForgeRequest(
        as_brief({"text": shared_facts.own.name} | given | settled),
        options.model_copy(update={"as_of": shared_facts.as_of, "language": language}),
        tuple(dict.fromkeys((*inherited, *with_name(lore, shared_facts.own.name)))),
        shared_facts,
        own,
    )
