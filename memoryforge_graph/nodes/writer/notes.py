"""A premise in the words in which a small model can retell it as its own."""

import re

from memoryforge_graph.life.lookup.moment import Moment
from memoryforge_graph.nodes.writer.assignment import Assignment
from memoryforge_graph.text.words import is_english

_PRONOUNS = {
    "male": {"his": "your", "he|him": "you"},
    "female": {r"she|her(?= (?:an?|the|to|and|that|in|on|for)\b|\W*$|[.,])": "you", "her": "your"},
}
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Miss|Dr)\b")


def notes_for(assignment: Assignment) -> str:
    """What led to it, what happened, how it ended, and the details that it must keep to."""
    slot, milestone, moment = assignment.slot, assignment.milestone, assignment.moment
    parts = [slot.premise]
    if slot.kind == "habit":
        where = f", at {slot.setting}" if slot.setting else ""
        parts = [f"{(slot.frequency or 'often').capitalize()}, {slot.premise.rstrip('.')}{where}."]
        parts += slot.details or assignment.details[-1:]
    elif milestone:
        # Told of a cause that has other people in it, it mixes the two days up.
        shared = (line for line in assignment.before if set(line.people) & set(slot.people))
        causes = [line.outcome for line in shared if line.id in milestone.causes]
        parts = [*(f"Earlier: {cause}" for cause in causes[-1:]), *parts, milestone.outcome]
    else:
        parts += assignment.details[-1:]
    return _addressed(" ".join(filter(None, parts)), moment)


def _addressed(text: str, moment: Moment) -> str:
    """Given their own name, it tells of them as of someone else. Given a parent's, it uses it."""
    if not is_english(moment.language):
        return text
    own = rf"\b(?:{re.escape(moment.name)}|{re.escape(moment.given_name)})\b"
    is_about_them = bool(re.search(own, text))
    text = re.sub(own, "you", re.sub(rf"{own}['\u2019]s\b", "your", text))
    # A pronoun is theirs only if nobody else is about whom it could mean.
    others = [p for p in moment.people if p.gender == moment.gender and p.age]
    if is_about_them and not others and not _TITLE.search(text):
        for theirs, yours in _PRONOUNS.get(moment.gender, {}).items():
            text = re.sub(rf"\b(?:{theirs})\b", yours, text, flags=re.I)
    for person in moment.people:
        if person.role == "parent" or ("grand" in person.relation and person.age > moment.age):
            word, name = re.escape(person.relation.split()[-1]), re.escape(person.name)
            named = rf"(?:\b(?:your|my|his|her) )?(?:{word},? )?\b{name}\b(?:, \w+ {word},?)?"
            called = person.called or f"your {person.relation.split()[-1]}"
            text = re.sub(named, called.replace("\\", ""), text)
    return text
