"""Render a prompt's template. Values are inserted as text, never read as template code."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from memoryforge_graph.life.words import is_english, keywords

_TEMPLATES = Environment(
    loader=PackageLoader("memoryforge_graph", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters["keywords"] = keywords
_TEMPLATES.tests["english"] = is_english


@dataclass(frozen=True)
class Prompt:
    """`system` is the same for every call of a step, so that an engine evaluates it once."""

    name: str
    system: str
    user: str


def render(name: str, /, **values: object) -> Prompt:
    """The prompt in `<name>.jinja`: its `system` variable, and its body as the user's message."""
    module = _TEMPLATES.get_template(f"{name}.jinja").make_module(values)
    return Prompt(name, _without_blank_ends(vars(module)["system"]), _without_blank_ends(module))


def _without_blank_ends(text: object) -> str:
    return "\n".join(line.rstrip() for line in str(text).strip().splitlines())
