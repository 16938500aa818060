"""Constrain the engine's decoding to a reply's shape."""

import json
from typing import Any

from memoryforge_graph.models.schemas import Schema, sentence_range

# Indented JSON costs a third more tokens. Without even these spaces, the model fills lists with
# commas wherever no example shows it the way.
_ONE_LINE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
# A full stop ends no sentence after "St", "Mrs" or an initial, nor inside a number.
_STOPS = ".!?。\uff01\uff1f"
_SENTENCE = (
    rf"""([^{_STOPS}\n]|(St|Mrs?|Ms|Dr|Co|Inc|Jr|[A-Z])\.|[0-9]\.[0-9])+[{_STOPS}]["'”\u2019]?"""
)


def grammar(shape: Schema) -> str:
    """An llguidance grammar for a JSON object, or for bare prose."""
    bounded = _bounded(shape)
    if shape["type"] == "string":
        return f"%llguidance {{}}\nstart: /{bounded['pattern'][1:-1]}/"
    return f"%llguidance {{}}\nstart: %json {json.dumps({**bounded, 'x-guidance': _ONE_LINE})}"


def _bounded(shape: Any) -> Any:
    """Turn each limit in sentences into a pattern.

    A small model ignores a plea for brevity, and a limit in characters cuts it off in
    mid-sentence. This lets it finish a sentence, and then begin no other.
    """
    if not isinstance(shape, dict):
        return shape
    if count := sentence_range(shape):
        return {"type": "string", "pattern": f"^({_SENTENCE}){{{count[0]},{count[1]}}}$"}
    return {key: _bounded(value) for key, value in shape.items()}
