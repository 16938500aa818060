"""The stems of a page's words, by which its search finds other forms of a word."""

import re
from collections.abc import Iterable

from memoryforge_graph.text.stemming import stem
from memoryforge_graph.text.words import UNSPACED, VOWEL_SIGNS, fold, is_english

_WORD = re.compile(rf"(?:[^\W\d_{UNSPACED}]|[{VOWEL_SIGNS}])+")
# The script learns endings from these pairs, and a short page may have too few of them.
_ENGLISH_ENDINGS = "walks walked walking marry marries married baked baking boxes running stopped"


def word_forms(text: str, language: str, names: Iterable[str]) -> str:
    """Pairs such as "fishing:fish", separated by spaces. A name is no form of another word."""
    words = set(_WORD.findall(fold(f"{text} {_ENGLISH_ENDINGS * is_english(language)}")))
    words -= set(_WORD.findall(fold(" ".join(names))))
    pairs = ((word, stem(word, language)) for word in sorted(words))
    return " ".join(f"{word}:{root}" for word, root in pairs if word != root)
