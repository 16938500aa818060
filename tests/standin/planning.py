"""How the stand-in plans in a large window: it keeps what is given, and takes each suggestion."""

import re

from memoryforge_graph.text.english.relations import read_relation

_BORN_AFTER = {"parent": -28, "child": 27, "relative": -25}


def years_of(prompt):
    """The year of the protagonist's birth, and this year."""
    return map(int, re.search(r"born on (\d+)-.*?Today is (\d+)-", prompt).groups())


def path_entry(prompt, key):
    born, today = years_of(prompt)
    homes = re.findall(r"^- (home\w*):", prompt, re.M)
    start = "birth" if [key] == homes[:1] else str(min(born + 23, today - 1))
    until = str(min(born + 23, today - 1)) if key in homes[:-1] else "now"
    return {"from": start, "until": until, "at": "none"}


def given_person(prompt, key):
    born, today = years_of(prompt)
    role = key.partition("_")[0]
    return _person(
        born=str(min(born + _BORN_AFTER.get(role, 1), today - 1)),
        since=str(min(born + 25, today - 1)) if role in ("partner", "friend") else "birth",
    )


def newcomers(prompt):
    born, today = years_of(prompt)
    people = [
        _person(**dict(re.findall(r"(born|died|since|until) (\d+)", dates)), relation=relation)
        for relation, dates in re.findall(r"^- ([a-z -]+)(, born \d.*)", prompt, re.M)
    ]
    since = str(min(born + 25, today - 1))
    return [*people, _person(born=str(born), since=since, relation="friend")]


def _person(**said):
    gender = read_relation(said.get("relation", "")).gender or "female"
    usual = {"gender": gender, "died": "alive", "since": "birth", "until": "now", "job": "none"}
    return usual | {"lives_in": "none", "same_home": False, "child_of": "none"} | said
