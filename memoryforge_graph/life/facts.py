"""Pin a brief's facts: keep only the brief's own words, and lose none of them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memoryforge_graph.life.records import Fact
from memoryforge_graph.life.words import stems

MAX_FACTS = 12
MAX_FACT_LENGTH = 160
# These become the profile's name and dates, and need no milestone.
ANCHORS = ("name", "age", "birth year", "era")
KINDS = (
    *ANCHORS,
    *("identity", "comes from", "lives in", "job", "former job", "retired", "studies", "dropout"),
    *("hobby", "volunteering or cause", "single", "married", "divorced", "widowed"),
    *("has children", "has siblings", "parent died", "other"),
)
# These kinds reshape a whole life, so in English their words must bear the model's reading out.
_CUES = {
    "retired": r"\bretired\b|\bin retirement|\bpensioner",
    "dropout": r"\bdrop(?:ped)?[- ]?out|\b(?:left|quit|never finished) (?:\w+ )?(?:school|college)",
    "divorced": r"\bdivorc(?:ed|[eé]e)\b|\b(?:a|his|her) divorce\b",
    "widowed": r"\bwidow",
    "parent died": r"\borphan|(?=.*\b(?:parent|mother|father|mom|mum|dad))"
    r".*\b(?:died|lost|dead|death|late|passed|killed)\b",
    "single": r"\bsingle\b|\bunmarried|\bnever married|\bcelibate",
    "married": r"\bmarri|\bwife|\bhusband|\bspouse|\bnewly-?wed",
    "has children": r"mother|father|\bparent|\bmom\b|\bmum\b|\bdad\b|child|\bkids?\b|\bsons?\b"
    r"|daughter|\btwins\b|\bbaby",
    "has siblings": r"brother|sister|sibling|\btwin\b|\b(?:eldest|oldest|youngest) of",
}
_DENIED = re.compile(r"\b(?:no|not|without|never had|childless|child-?free)\b", re.I)
# A status counts only where it leads the words: not in "divorce lawyer" or "her widowed mother".
_STATUS = re.compile(
    r"(?:(?:an?|who|is|now|recently|newly|twice|happily) )*"
    r"(?:(?P<retired>retired)|(?P<divorced>divorced|divorc[eé]e)|(?P<widowed>widow(?:ed|er)?)"
    r"|(?P<single>single(?= (?:m[ou]|fa|dad|par|man|wom)))"
    r"|(?P<married>married(?= (?:m[ou]|fa|dad)))"
    r"|(?P<dropout>(?:[\w-]+ ){0,2}drop-?out))\b",
    re.I,
)
_SEXUAL = re.compile(
    r"(?<!same-)\b(?:sex(?! education| therap)|sex[yo]|sexting|sexu[ae]l\w*|eroti\w*|porn\w*"
    r"|nude\w*|naked|seduc\w+|fetish\w*|prostitu\w+|strippers?|escorts?|brothel\w*|courtesans?"
    r"|cam ?girls?|onlyfans|nsfw|virginity|lolita|horny|molest\w*|rap(?:e[ds]?|ist)|incest\w*"
    r"|pa?edophil\w+|intercourse)\b|色情|性爱|性交|性行为|卖淫|妓女|エロ",
    re.I,
)
_MINOR = re.compile(
    r"\b(?:child\w*|kids?|\w*teen\w*|minors?|underage|girls?|boys?|school\w*|young|son|daughter"
    r"|adolescen\w+|pupils?|freshman|five|six|seven|eight|nine|ten|eleven|twelve|1[0-7]|[1-9])\b"
    r"|儿童|未成年|少女|少年",
    re.I,
)
_GENDERED = re.compile(
    r"\b(?:s?he|her|his|him|\w*m[ae]n|(?:fe)?male|girl\w*|boy\w*|lady|guy|\w*mother|\w*father|m[ou]m"
    r"|\w*dad|\w*wife|husband|widow(?:er)?|monk|nun|priest|king|queen|prince|\w+ess|gran\w+|sister"
    r"|brother|daughter|son|aunt|uncle|non-?binary|they|mr|mrs|ms|miss|sir|lesbian|gay|pregnant"
    r"|latin[ao]|ballerina|bride|groom|bachelor|maid)s?\b",
    re.I,
)
_ENGLISH = re.compile(r"\b(?:the|who|from|with|and|of|his|her)\b|years?[- ]old")
_TIME_WORDS = re.compile(
    r"\d+[- ]*(?:years?[- ]*old|y/?o|岁)|\d0s\b|\b(?:born|aged?)\b|^\D{0,14}\d+$", re.I
)


class Quote(NamedTuple):
    """Words of the brief, where they stand, and what kind of fact they state."""

    start: int
    end: int
    kind: str


def plainly_english(brief: str) -> bool:
    """Whether the brief is English beyond doubt, wherever its subject comes from."""
    return bool(_ENGLISH.search(brief)) and sum(map(str.isascii, brief)) > 0.9 * len(brief)


def hints_at_gender(brief: str) -> bool:
    """Whether an English brief has any word from which a gender could be read."""
    return bool(_GENDERED.search(brief))


def is_sexual(text: str) -> bool:
    """Whether `text` uses a word of the sexual-content list."""
    return bool(_SEXUAL.search(text))


def must_withhold(brief: str, words: str, age: int) -> bool:
    """Whether `words` of the brief are sexual and could concern someone under 18."""
    sentences = [part for part in re.split(r"[.!?。\n]", brief) if words in part] or [brief]
    return is_sexual(words) and (age < 18 or any(_MINOR.search(part) for part in sentences))


def locate(brief: str, claims: Iterable[tuple[str, str]], english: bool) -> list[Quote]:
    """Find each claimed `(words, kind)` in the brief, then add whatever no claim covers."""
    quotes: list[Quote] = []
    for words, kind in claims:
        pattern = r"\s+".join(map(re.escape, words.split()))
        for match in re.finditer(pattern, brief, re.I) if pattern else ():
            if not any(match.start() < end and start < match.end() for start, end, _ in quotes):
                quotes += (
                    _confirmed(brief, *match.span(), kind)
                    if english
                    else [Quote(*match.span(), kind)]
                )
                break
    quotes += _uncovered(brief, sorted(quotes), english)
    return _joined(brief, sorted(quotes))


def pin(brief: str, quotes: Iterable[Quote], age: int) -> list[Fact]:
    """The facts to build the life on. Past the limit, the vaguest kinds give way."""
    stated = [
        (brief[start:end][:MAX_FACT_LENGTH], kind)
        for start, end, kind in quotes
        if kind not in ANCHORS and stems(brief[start:end])
    ]
    kept = sorted(stated, key=lambda fact: fact[1] == "other")[:MAX_FACTS]
    return [
        Fact(id=f"fact-{number}", text=text, kind=kind, withheld=must_withhold(brief, text, age))
        for number, (text, kind) in enumerate((fact for fact in stated if fact in kept), 1)
    ][:MAX_FACTS]


def _confirmed(brief: str, start: int, end: int, kind: str) -> list[Quote]:
    """The quote with a kind that its words bear out. "Retired nurse" is two facts."""
    words = brief[start:end]
    someone_else = re.search(r"(?i)\b(?:his|her|their|whose|for|of|are) $", brief[:start][-7:])
    if someone_else or not (status := _STATUS.match(words)):
        return [Quote(start, end, _kind(words, kind, own=not someone_else))]
    name, rest = str(status.lastgroup), words[status.end() :]
    if not re.match(r" (?!(?:in|at|since|from|and|of|after) )\w", rest):
        return [Quote(start, end, name)]
    rest_kind = "job" if name == "retired" else "has children" if kind in _CUES else kind
    cut = start + status.end()
    return [Quote(start, cut, name), *_confirmed(brief, cut + 1, end, rest_kind)]


def _kind(words: str, kind: str, own: bool) -> str:
    if kind == "name" and (words[0].islower() or re.match(r"(?i)(?:an?|the) ", words)):
        return "identity"
    if kind not in _CUES:
        return kind
    cued = [name for name, cue in _CUES.items() if re.search(cue, words, re.I)]
    if "has children" in cued and _DENIED.search(words):
        return "no children"
    if kind in cued and (own or kind in ("has children", "has siblings", "parent died")):
        return kind
    parent = re.match(r"(?i)(?:an? )?(?:mother|father|m[ou]m|dad)\b", words)
    return "has children" if parent else "other"


def _uncovered(brief: str, quotes: list[Quote], english: bool) -> list[Quote]:
    edges = [0, *(edge for start, end, _ in quotes for edge in (start, end)), len(brief)]
    clause = re.compile(r"\w[^,.;:!?\n。\uff0c\uff1b]*(?<=\w)")
    return [
        quote
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        for match in clause.finditer(brief, start, end)
        if len(match[0]) > 3 and stems(match[0]) and not _TIME_WORDS.search(match[0])
        for quote in (
            _confirmed(brief, *match.span(), "other")
            if english
            else [Quote(*match.span(), "other")]
        )
    ]


def _joined(brief: str, quotes: list[Quote]) -> list[Quote]:
    """Mend a phrase that was cut in two, such as "volunteering" and "in hospice care"."""
    joined: list[Quote] = []
    for quote in quotes:
        last = joined[-1] if joined else None
        if (
            last
            and last.kind not in ANCHORS
            and not brief[last.end : quote.start].strip()
            and (
                quote.kind == last.kind or (quote.kind == "other" and brief[quote.start].islower())
            )
        ):
            joined[-1] = last._replace(end=quote.end)
        else:
            joined.append(quote)
    return joined
