"""A life as one HTML page that needs no network. The life's text is escaped."""

import base64
import hashlib
from functools import partial
from html import escape
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from memoryforge_graph.biography.chapters import chapters, profile_line
from memoryforge_graph.life.life import Life, cast_of, heading_of, name_of
from memoryforge_graph.life.lookup.as_of import when_words

TEMPLATES = Environment(
    loader=PackageLoader("memoryforge_graph", "biography"),
    undefined=StrictUndefined,
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(life: Life) -> str:
    """The HTML document. Its security policy allows only its own script, and no requests."""
    style, script = (
        files(__package__).joinpath(f"page.{e}").read_text("utf-8") for e in ("css", "js")
    )
    return TEMPLATES.get_template("page.html.jinja").render(
        life=life,
        name=name_of(life),
        heading=heading_of(life),
        profile_line=profile_line(life),
        chapters=chapters(life),
        people={person.id: person for person in cast_of(life)},
        milestones={milestone.id: milestone for milestone in life.milestones},
        when=partial(when_words, life.profile.birth_date, today=life.as_of),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def page_in_iframe(life: Life) -> str:
    """The page in an iframe, which isolates its styles and script from a notebook's."""
    return (
        f'<iframe title="{escape(name_of(life))}" sandbox="allow-scripts" '
        f'style="width:100%;height:42rem;border:0" srcdoc="{escape(page(life))}"></iframe>'
    )
