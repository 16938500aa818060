"""First words for a memory. Left alone, a small model begins every memory the same way."""

from random import Random

from memoryforge_graph.life.moment import Moment
from memoryforge_graph.life.words import is_english

# They fix the tense and name someone or somewhere, which a model otherwise tends to leave out.
_OPENINGS = {
    "habit": ("{name} and I used to", "{often}, {name} and I would", "My {relation} {name} and I"),
    "habit alone": ("I used to", "{often}, I would"),
    "current habit": ("These days {name} and I", "{often}, my {relation} {name} and I"),
    "current habit alone": ("These days I", "{often}, I"),
    "event": ("I remember when {name}", "I was with my {relation} {name}", "{name} and I were"),
    "event alone": ("I remember", "I was"),
    "farewell": ("When my {relation} {name} died", "The day we lost {name}"),
    "birth": ("When {name} was born", "The day my {relation} {name} was born"),
    "period": ("In my years at {place}", "Back at {place}", "While I was at {place}"),
    "period at home": ("In those years in {place}", "Back then, in {place}"),
    "first period": ("I grew up in {place}", "When I was little, in {place}"),
    "current period": ("These last years at {place}", "Since I came to {place}"),
    "current period at home": ("These last years in {place}",),
}
_OFTEN = {
    "daily": "Most days",
    "weekly": "Most weeks",
    "monthly": "Once a month",
    "yearly": "Every year",
}


def opening(kind: str, moment: Moment, rng: Random, frequency: str | None = None) -> str | None:
    """Seeded first words for an English memory of this kind; None in other languages."""
    if not is_english(moment.language):
        return None
    other, stretch = next(iter(moment.people), None), moment.stretch
    place = stretch.institution
    if kind == "period" and moment.start == moment.birth_date:
        kind, place = "first period", None
    else:
        kind = f"current {kind}" if moment.current else kind
        if kind.endswith("period"):
            kind += "" if place else " at home"
        elif not other:
            kind += " alone"
    return rng.choice(_OPENINGS[kind]).format(
        name=other and other.name,
        relation=other and other.relation,
        often=_OFTEN.get(frequency or ""),
        place=place or stretch.place.split(",")[0],
    )
