"""Reduce a word to its stem with Snowball, in the language of a life."""

import re
from functools import lru_cache

# Each Snowball stemmer, with its language's tag and its own name for itself.
_LANGUAGES = """
    arabic ar العربية; armenian hy հայերեն; basque eu euskara; catalan ca català; czech cs čeština;
    danish da dansk; dutch nl nederlands; english en; esperanto eo; estonian et eesti;
    finnish fi suomi; french fr français; german de deutsch; greek el ελληνικά; hindi hi हिन्दी;
    hungarian hu magyar; indonesian id indonesia; irish ga gaeilge; italian it italiano;
    lithuanian lt lietuvių; nepali ne नेपाली; norwegian no nb nn norsk; persian fa farsi فارسی;
    polish pl polski; portuguese pt português; romanian ro română; russian ru русский;
    serbian sr српски; sesotho st; spanish es español; swedish sv svenska; tamil ta தமிழ்;
    turkish tr türkçe; ukrainian uk українська; yiddish yi ייִדיש
"""
_STEMMERS = {name: row.split()[0] for row in _LANGUAGES.split(";") for name in row.split()}
_WITHOUT_STEMMER = """
    bengali bn বাংলা; bulgarian bg български; chinese zh mandarin 中文 简体中文 繁體中文;
    croatian hr hrvatski; filipino fil tagalog; hebrew he עברית;
    icelandic is íslenska; japanese ja 日本語; korean ko 한국어;
    malay ms melayu; slovak sk slovenčina; swahili sw kiswahili; thai th ไทย; urdu ur اردو;
    vietnamese vi việt
"""
_ROWS = [row.split() for row in f"{_LANGUAGES};{_WITHOUT_STEMMER}".split(";")]
_TAGS = {name: row[1] for row in _ROWS for name in row}


def language_tag(language: str) -> str:
    """The BCP 47 tag for a name or tag: "pt" for "Brazilian Portuguese", "und" if it is unknown."""
    if re.fullmatch(r"[a-z]{2}(?:[-_][A-Za-z\d]{2,8})*", language):
        return language.replace("_", "-")
    return next((_TAGS[name] for name in _names_in(language) if name in _TAGS), "und")


def _names_in(language: str) -> list[str]:
    words = re.findall(r"[^\s(),/_-]+", language.lower())
    # Two letters are a language only at the start: "UK" in "English (UK)" is a country.
    return [word for word in words if len(word) > 2] + words[:1]


@lru_cache(maxsize=64)
def stemmer_for(language: str) -> str:
    """The stemmer for a name or tag, such as "Brazilian Portuguese" or "pt-BR"; else English."""
    # Imported on first use, since the package loads the stemmers of all its languages.
    import snowballstemmer

    found = (_STEMMERS.get(word, "") for word in _names_in(language))
    return next((name for name in found if name in snowballstemmer.algorithms()), "english")


@lru_cache(maxsize=50_000)
def stem(word: str, language: str = "English") -> str:
    """The stem of a lower-case word."""
    import snowballstemmer

    # A stemmer holds the word that it works on, so threads must not share one.
    stemmer = snowballstemmer.stemmer(stemmer_for(language))
    return str(stemmer.stemWord(word)) or word
