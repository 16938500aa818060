"""Compare pieces of text by their words, in any script."""

import re
import unicodedata
from functools import lru_cache

from memoryforge_graph.text.english.stop_words import STOP_WORDS
from memoryforge_graph.text.stemming import stem

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# `\w` leaves out the vowel signs of Devanagari and Tamil, and so would split their words.
VOWEL_SIGNS = "\u0900-\u0963\u0b82-\u0bcd"
_WORD = re.compile(rf"[{UNSPACED}]+|(?:[^\W\d_{UNSPACED}]|[{VOWEL_SIGNS}])+")
_WORD_OR_NUMBER = re.compile(rf"{_WORD.pattern}|\d+")
_LONGEST_CACHED = 20
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)[\"\u201d*)]*\s+|(?<=[\u3002\uff01\uff1f])|\n"
)


def fold(text: str) -> str:
    """`text` without differences of case, width, spacing or apostrophe."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return " ".join(plain.split())


def bare(text: str) -> str:
    """`text` folded, and without accents."""
    if text.isascii():
        return " ".join(text.lower().split())
    letters = unicodedata.normalize("NFD", fold(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def encodable(text: str) -> str:
    """`text` with "?" for each byte that a terminal or a shell could not decode."""
    return text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """`text` with a space for each control character."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


@lru_cache(maxsize=4096)
def stems(text: str, language: str = "English") -> frozenset[str]:
    """The stems of all but the stop words; pairs of characters in scripts without spaces."""
    words = _WORD.findall(fold(text))
    return frozenset(s for word in words if word not in STOP_WORDS for s in _stems(word, language))


def search_terms(text: str, language: str, stop_words: frozenset[str]) -> list[str]:
    """The stems and numbers of `text` in order, without accents."""
    terms: list[str] = []
    for piece in fold(text).split():
        # In a script without spaces, a piece is a whole paragraph, and is seldom seen again.
        read = _cached_terms_in if len(piece) <= _LONGEST_CACHED else _terms_in
        terms += read(piece, language, stop_words)
    return terms


def _terms_in(piece: str, language: str, stop_words: frozenset[str]) -> list[str]:
    words = (word for word in _WORD_OR_NUMBER.findall(piece) if word not in stop_words)
    return [bare(term) for word in words for term in _stems(word, language)]


_cached_terms_in = lru_cache(maxsize=50_000)(_terms_in)


def _stems(word: str, language: str) -> list[str]:
    if re.match(f"[{UNSPACED}]", word):
        return [word[index : index + 2] for index in range(max(1, len(word) - 1))]
    return [stem(word, language)] if len(word) > 1 else []


def keywords(text: str) -> str:
    """`text` without the stop words at its ends: "fishing" for "spends his free time fishing"."""
    words = text.split()
    kept = [index for index, word in enumerate(words) if stems(word)]
    return " ".join(words[kept[0] : kept[-1] + 1]) if kept else text


def overlap(first: str, second: str, language: str = "English") -> float:
    """The share of their stems that two texts have in common, from 0 to 1."""
    ours, theirs = stems(first, language), stems(second, language)
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 0.0


def names(text: str, name: str) -> bool:
    """Whether `text` holds `name` as a whole word, in the same letter case."""
    if name not in text or re.match(f"[{UNSPACED}]", name):
        return name in text
    return bool(name and name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def full_name(given: str, family: str) -> str:
    """A name in the order of its script."""
    if re.fullmatch(f"[{UNSPACED}]+", given + family):
        return given if given.startswith(family) else family + given
    return given if names(given, family) else f"{given} {family}".strip()


def is_english(language: str) -> bool:
    """Whether a language's name or tag means English."""
    return bool(re.search(r"^en(?:$|[-_])|english", language.strip(), re.I))


def split_name(name: str) -> tuple[str, str]:
    """The given name and the family name, which is empty for someone with only one name."""
    if re.fullmatch(f"[{UNSPACED}]{{2,4}}", name):
        return name[1:], name[0]
    words = [word for word in name.split() if not word.endswith(".")] or [name]
    return words[0], words[-1] if len(words) > 1 else ""


def slug(text: str) -> str:
    """The first words of `text`, safe as the start of a file name on any system."""
    return "-".join(re.findall(r"[^\W_]+", text.lower())[:8])[:48].rstrip("-")


def rough_tokens(text: str) -> int:
    """Tokens, at four bytes each, for where no model has counted them."""
    return len(text.encode(errors="replace")) // 4


def sentences_of(text: str) -> list[str]:
    """The sentences and lines of `text`. A short title such as "Mrs." ends none."""
    return [part for part in map(str.strip, _SENTENCE_END.split(text)) if part]
