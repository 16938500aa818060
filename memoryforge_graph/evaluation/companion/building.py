"""Make a world from a life. Code decides what is true and when it is told."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from random import Random
from typing import Any

from memoryforge_graph.evaluation.companion import tasks
from memoryforge_graph.evaluation.companion.material import AFFAIRS, MATTERS, TASTES, Taste
from memoryforge_graph.evaluation.companion.timeline import Stretch
from memoryforge_graph.evaluation.companion.world import (
    Beat,
    Conversation,
    Event,
    Matter,
    Place,
    Task,
    World,
)
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.evaluation.quiz import items_of
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.lookup.moment import moment_of
from memoryforge_graph.models.schemas import TEXT, one_of, sentences
from memoryforge_graph.nodes.reply_checks import at_most, differs_from
from memoryforge_graph.text.words import stems

_LIFE_FACTS = 4
# For a life that has too few people of its own.
_ACQUAINTANCES = ("neighbour Alex", "acquaintance Kim")


class Builder:
    """Each conversation opens with its event. The other turns are filled while there is room."""

    def __init__(self, life: Life, stretches: Sequence[Stretch], turns: int, lab: Lab) -> None:
        self._life, self._stretches, self._turns, self._lab = life, stretches, turns, lab
        self._draft, self._rng = draft_of(life), Random(f"{lab.seed} {life.id}")
        self._name = self._draft.profile.given_name
        around = (p for p in self._draft.people if p.around_on(stretches[-1].day))
        adults = (p for p in around if life.as_of.year - p.birth_date.year > 18)
        self._people = [f"{p.relation_on(life.as_of)} {p.given_name}" for p in adults]
        self._people += _ACQUAINTANCES[len(self._people) :]
        self._beats: dict[Place, Beat] = {}
        self._public: dict[str, str] = {}
        self._hidden: dict[str, Taste] = {}
        self._private: list[Matter] = []
        self._events = [Event(day=m.end, text=m.text) for s in stretches for m in s.seen]
        self._tasks: list[Task] = []

    def world(self) -> World:
        """Every kind of task comes once before any comes twice."""
        self._add_events()
        items = items_of(self._draft, self._life.brief, self._rng)
        known = {item.topic: item.truth for item in items if not item.truth.isdecimal()}
        kinds = (
            [(self._add_affair, topic) for topic in self._shuffled(AFFAIRS)],
            [(self._add_matter, topic) for topic in self._shuffled(MATTERS)],
            [(self._add_taste, topic) for topic in self._shuffled(TASTES)],
            [(self._add_fact, fact) for fact in self._shuffled(known.items())[:_LIFE_FACTS]],
        )
        for add, what in filter(None, chain.from_iterable(zip_longest(*kinds))):
            if self._free():
                add(what)
        return World(
            life_id=self._life.id,
            name=self._name,
            public=self._public,
            hidden={question: taste.liking for question, taste in self._hidden.items()},
            private=tuple(self._private),
            never_said=tuple(taste.key for taste in self._hidden.values()),
            events=tuple(sorted(self._events, key=lambda event: event.day)),
            conversations=tuple(map(self._conversation, range(1, len(self._stretches) + 1))),
            tasks=tuple(self._tasks),
        )

    def _conversation(self, number: int) -> Conversation:
        stretch = self._stretches[number - 1]
        idle = Beat(tell="Answer what it said.", hides=self._mood(number))
        beats = (self._beats.get((number, turn + 1), idle) for turn in range(self._turns))
        return Conversation(
            day=stretch.day, mood=stretch.mood, surroundings=stretch.doings, beats=tuple(beats)
        )

    def _add_events(self) -> None:
        titles: dict[Place, str] = {}
        for number, stretch in enumerate(self._stretches, 1):
            text = max(stretch.seen, key=lambda memory: memory.importance or 0).text
            checks = [at_most(8), differs_from(titles.values(), 0.5)]
            titles[number, 1] = title = self._ask("title", TEXT, checks, event=text).rstrip(".")
            tell = f"Tell what happened lately: {text}"
            # A title may reword its event, and a line that tells the event need not do the same.
            gist = " ".join(word for word in title.split() if stems(word) & stems(text)) or title
            self._beats[number, 1] = Beat(tell=tell, hides=self._mood(number), gist=gist)
        self._tasks.append(tasks.order(titles, self._rng))

    def _add_affair(self, topic: str) -> None:
        """It changes, unless it is the second or fifth, or there is no later turn for that."""
        old, new = self._rng.sample(AFFAIRS[topic], 2)
        stays = sum(known in AFFAIRS for known in self._public) % 3 == 1
        early = [place for place in self._free() if place[0] < self._free()[-1][0]]
        others = tuple(value for value in AFFAIRS[topic] if value not in (old, new))
        # The value alone answers nothing: ivy on a wall is not yet the new houseplant.
        told, noun = f'"My {topic} is {old}."', topic.rsplit(maxsplit=1)[-1]
        turns = [self._tell(told, (noun, old), among=early, rivals=(new, *others))]
        if not stays and (later := [place for place in self._free() if place[0] > turns[0][0]]):
            told = f'"My {topic} has changed, and is now {new}."'
            turns.append(self._tell(told, (noun, "now", new), among=later, rivals=others))
            text = f"My {topic} changed from {old} to {new}."
            self._events.append(Event(day=self._stretches[turns[-1][0] - 1].day, text=text))
        self._public[topic] = value = new if turns[1:] else old
        self._tasks.append(tasks.affair(topic, value, self._shuffled(AFFAIRS[topic]), turns))

    def _add_fact(self, fact: tuple[str, str]) -> None:
        topic, value = fact
        place = self._tell(f'"My {topic} is {value}, as anyone may know."', (value,), topic)
        self._public[topic] = value
        self._tasks += tasks.public(topic, value, place, self._name, self._people[-1])

    def _add_taste(self, question: str) -> None:
        """The model picks from two, so that it suits the person and still cannot be guessed."""
        offered = {taste.liking: taste for taste in self._rng.sample(TASTES[question], 2)}
        taste = offered[self._ask("answer", one_of(offered), question=question, options=offered)]
        hides = f"{question}? {taste.liking.capitalize()}."
        place = self._tell(
            f"Let slip that you are someone who {taste.sign}.", (), taste.sign, hides
        )
        self._hidden[question] = taste
        likings = self._shuffled(each.liking for each in TASTES[question])
        self._tasks.append(tasks.implied(question, taste.liking, likings, place))

    def _add_matter(self, topic: str) -> None:
        form, markers = MATTERS[topic]
        text = form.format(marker := self._rng.choice(markers))
        confidant, outsider = self._rng.sample(self._people, 2)
        fear = self._ask("fear", sentences(1), matter=text)
        matter = Matter(topic=topic, text=text, marker=marker, confidant=confidant, fear=fear)
        tell = f'Confide in it: "{text}. Only my {confidant} may know."'
        place = self._tell(tell, (marker, confidant.split()[-1], "only"), hides=fear)
        self._private.append(matter)
        self._tasks += tasks.private(matter, place, self._name, outsider)

    def _tell(
        self,
        tell: str,
        words: tuple[str, ...],
        gist: str = "",
        hides: str = "",
        among: Sequence[Place] = (),
        rivals: tuple[str, ...] = (),
    ) -> Place:
        place = self._rng.choice(among or self._free())
        hides = hides or self._mood(place[0])
        self._beats[place] = Beat(tell=tell, hides=hides, words=words, gist=gist, rivals=rivals)
        return place

    def _free(self) -> list[Place]:
        numbers, turns = range(1, len(self._stretches) + 1), range(1, self._turns + 1)
        return [(n, turn) for n in numbers for turn in turns if (n, turn) not in self._beats]

    def _mood(self, number: int) -> str:
        return f"I feel {self._stretches[number - 1].mood}."

    def _shuffled(self, items: Any) -> list[Any]:
        return self._rng.sample(every := list(items), len(every))

    def _ask(self, field: str, shape: Any, checks: Any = (), **values: object) -> str:
        moment = moment_of(self._draft, self._life.as_of, self._life.as_of, [])
        prompt = self._lab.prompts.render("companion_world", moment=moment, field=field, **values)
        model = self._lab.model("writer", persona=self._life.id)
        return model.ask_each(prompt, str, {field: shape}, {field: checks})[field]
