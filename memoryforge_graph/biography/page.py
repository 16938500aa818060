"""A life as one HTML page that needs no network. The life's text is escaped."""

import base64
import hashlib
import re
from datetime import date
from functools import partial
from html import escape, unescape
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from memoryforge_graph.biography.chapters import chapters, profile_line
from memoryforge_graph.biography.labels import kind_label, milestone_label, years_of
from memoryforge_graph.biography.word_forms import word_forms
from memoryforge_graph.dates.calendar import age_on
from memoryforge_graph.life.life import Life, cast_of, heading_of, name_of
from memoryforge_graph.life.lookup.as_of import span_words, when_words
from memoryforge_graph.life.lookup.occasions import LOSSES
from memoryforge_graph.life.records import Memory, Milestone, Person
from memoryforge_graph.life.secrecy.hiding import hidden_memories, without_secrets
from memoryforge_graph.text.english.lorebook_words import DEATH_KEYS, MILESTONE_KEYS
from memoryforge_graph.text.stemming import language_tag

TEMPLATES = Environment(
    loader=PackageLoader("memoryforge_graph", "biography"),
    undefined=StrictUndefined,
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(whole: Life) -> str:
    """The HTML document. Its security policy allows only its own script, and no requests.

    All that a secret touches is in one closed section, which the search does not read.
    """
    life = without_secrets(whole)
    style, script = _own_file("page.css"), _own_file("page.js")
    birth, cast = life.profile.birth_date, cast_of(life)
    memories = sorted(life.memories, key=lambda memory: memory.start)

    def age(day: date) -> str:
        return f"age {age_on(birth, day)}" if birth else ""

    render = partial(
        TEMPLATES.get_template("page.html.jinja").render,
        life=life,
        whole=whole,
        names={person.id: person.name for person in cast_of(whole)},
        secret_memories=hidden_memories(whole, life),
        language=language_tag(life.language),
        name=name_of(life),
        heading=heading_of(life),
        profile_line=profile_line(life),
        chapters=chapters(life),
        memories=memories,
        people={person.id: person for person in cast},
        threads={thread.id: thread for thread in life.threads},
        milestones={milestone.id: milestone for milestone in life.milestones},
        of_person={p.id: [m for m in memories if _is_about(m, p)] for p in cast},
        of_thread={t.id: [m for m in memories if t.id in m.thread_ids] for t in life.threads},
        when=partial(when_words, birth, today=life.as_of),
        age=age,
        years=span_words,
        years_of=years_of,
        kind_label=kind_label,
        milestone_label=milestone_label,
        search_words=_search_words,
        script_hash=script_hash(),
    )
    # The search needs the stem of each word that the page shows, so it is rendered twice.
    shown = unescape(re.sub(r"<[^>]*>", " ", render(style="", script="", word_forms="")))
    text = " ".join([shown, *map(_search_words, life.milestones)])
    names = [life.profile.given_name or "", *(person.given_name for person in cast)]
    return render(style=style, script=script, word_forms=word_forms(text, life.language, names))


def script_hash() -> str:
    """The hash by which a security policy allows the page's script."""
    return base64.b64encode(hashlib.sha256(_own_file("page.js").encode()).digest()).decode()


def _own_file(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _is_about(memory: Memory, person: Person) -> bool:
    """The dead and the absent are in a memory only by name."""
    return person.id in memory.people or (
        memory.kind != "period" and memory.end >= person.met and person.is_named_in(memory.text)
    )


def _search_words(milestone: Milestone | None) -> str:
    """Words that find a milestone, though its text may not have them."""
    type = milestone.type if milestone else ""
    keys = DEATH_KEYS if type in LOSSES else MILESTONE_KEYS.get(type, ())
    return " ".join(key for key in keys if " " not in key)


def page_in_iframe(life: Life) -> str:
    """The page in an iframe, which isolates its styles and script from a notebook's."""
    return (
        f'<iframe title="{escape(name_of(life))}" sandbox="allow-scripts" '
        f'style="width:100%;height:42rem;border:0" srcdoc="{escape(page(life))}"></iframe>'
    )
