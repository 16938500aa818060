"""A town's chronicle as plain lines, and as a page that needs no network."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

from jinja2 import PackageLoader

from memoryforge_graph.biography.page import TEMPLATES
from memoryforge_graph.living.chronicle import Chronicle
from memoryforge_graph.text.stemming import language_tag

_TEMPLATES = TEMPLATES.overlay(loader=PackageLoader("memoryforge_graph", "living"))


def town_text(told: Chronicle) -> Iterator[str]:
    """Who learned of the intention, from whom, and who came."""
    talks = sum(len(day.talks) for day in told.days)
    span = f"{told.days[0].day} to {told.days[-1].day}"
    yield f"{len(told.residents)} synthetic people, {span}. Talks: {talks}."
    if not (meant := told.intention):
        return
    yield f"{meant.host} planned {meant.what}: {meant.place}, {meant.day}, {meant.hour}:00."
    for who, heard in told.heard.items():
        if heard.source:
            answer = "meant to go" if heard.will_go else "did not mean to go"
            when = f"on {heard.day} at {heard.hour}:30"
            yield f"{who} heard from {heard.source} {when}, and {answer}."
    yield f"Never heard: {_listed([who for who in told.residents if who not in told.heard])}."
    yield f"Came: {_listed(told.came)}."
    yield f"There by chance: {_listed(told.by_chance)}."
    yield f"Spoke of it without a source: {_listed(list(told.unsourced))}."


def town_page(told: Chronicle, language: str = "English") -> str:
    """The whole document. It has no script, and loads nothing."""
    style = files("memoryforge_graph.biography").joinpath("page.css").read_text("utf-8")
    template = _TEMPLATES.get_template("town.html.jinja")
    return template.render(
        told=told, summary=list(town_text(told)), style=style, language=language_tag(language)
    )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names) or "nobody"
