"""A small life with known memories, for tests of recall. Nora is 40 on 2026-06-15."""

from datetime import date

from memoryforge_graph import Life, Memory
from memoryforge_graph.life.records import Period, Person, State, Stretch, Turn
from tests.support import ROOT, TODAY

BIRTH = date(1986, 3, 10)
BRIEF = "A 40-year-old {beekeeper} in Cork"


def memory(id, text, start, end=None, *, importance=5, people=(), **more):
    """A memory whose kind is the start of its id."""
    period = "period-1" if start < "2010" else "period-2"
    return Memory(
        id=id, kind=id.split("-")[0], text=text, start=start, end=end or start, period_id=period,
        importance=importance, people=people, **more,
    )  # fmt: skip


def _person(id, name, relation, born, met="1986-03-10", **more):
    return Person(
        id=id, name=name, given_name=name.split()[0], relation=relation, gender="female",
        birth_date=born, met=met, **more,
    )  # fmt: skip


_SCENE = (
    Turn(speaker="Zoë", speaker_id="spouse", text="The zeppelin money is all spent."),
    Turn(speaker="Nora", speaker_id="self", text="Then we sell the van.", thought="Not the van."),
)
MEMORIES = (
    memory("period-1", "I grew up in Sligo and later studied law.", "1986-03-10", "2009-12-31"),
    memory("event-1", "I nearly drowned swimming at Mullaghmore.", "1994-07-02", importance=9),
    memory(
        "habit-1", "Maeve and I baked soda bread.", "1996-01-01", "2008-01-01", people=["mother"]
    ),
    memory("event-2", "I failed my driving test twice.", "2005-05-05"),
    memory("period-2", "Since I came to Cork I have kept bees.", "2010-01-01", "2026-06-15"),
    memory("event-3", "Zoë and I married in the rain.", "2015-09-12", people=["spouse"]),
    memory("habit-2", "I check the bees and lift honey frames.", "2018-01-01", "2026-06-15"),
    memory(
        "episode-1",
        "We argued about debts.",
        "2024-02-02",
        people=["spouse"],
        turns=_SCENE,
        setting="the shed",
    ),
    memory("event-4", "I went swimming on Tuesday at noon.", "2026-05-19", importance=2),
)


def remembering(memories=MEMORIES, **changes):
    """Nora's life, with these memories."""
    base = Life.load(ROOT / "tests/samples/format-1.json")
    stretches = (
        Stretch(
            stage="university",
            start=BIRTH,
            end="2009-12-31",
            place="Sligo",
            role="law",
            institution="Yeats College",
        ),
        Stretch(stage="work", start="2010-01-01", end=TODAY, place="Cork", role="beekeeper"),
    )
    periods = [
        Period(**dict(base.periods[0]) | {
            "id": f"period-{number}", "start": s.start, "end": s.end, "milestone_ids": (),
            "state": State(home=s.place, occupation=s.role, relationships={}, outlook=outlook),
        })
        for number, s, outlook in zip((1, 2), stretches, ("restless", "settled"), strict=True)
    ]  # fmt: skip
    partner = [{"relation": "partner", "before": "2015-09-12"}]
    people = (
        _person("mother", "Maeve Quinn", "mother", "1960-01-01", death_date="2020-04-04"),
        _person(
            "spouse", "Zoë Adler", "wife", "1985-01-01", "2012-01-01", earlier_relations=partner
        ),
    )
    profile = {
        "name": "Nora Quinn",
        "given_name": "Nora",
        "family_name": "Quinn",
        "gender": "female",
    }
    profile |= {"birth_date": BIRTH, "hometown": "Sligo", "home": "Cork", "voice": "dry"}
    fields = {
        "id": "nora", "brief": BRIEF, "brief_date": TODAY, "brief_age": 40, "as_of": TODAY,
        "profile": dict(base.profile) | profile, "facts": (), "people": people, "milestones": (),
        "periods": periods, "memories": memories,
        "world": dict(base.world) | {"skeleton": stretches, "years": ()},
    }  # fmt: skip
    return Life.model_validate(dict(base) | fields | changes)


def ids(found):
    """The ids of recalled memories, in order."""
    return [hit.memory.id for hit in found]
