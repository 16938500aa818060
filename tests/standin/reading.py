"""How the stand-in reads a brief: by a few English cues, which the product itself does not have."""

import re

_JOB = r"(?:truck )?driver|\b\w+(?:ist|eer|cher|iter|pher|cian)\b|nurse|doctor|chef|farmer"
_PLACE = r"(?:the )?([A-Z]\w+(?: [A-Z]\w+)*)"
_STATEMENTS = [
    ("age", r"\d+[- ]years?[- ]old|(?:early|mid|late)-\d0s|in h\w\w \d0s|\d+岁"),
    ("age", r"born (?:in|on) [\w ]*?\d+(?: \w+ \d{4})?"),
    ("event", r"survived [\w ]+"),
    ("secret", r"secretly [\w ]+"),
    ("marriage", r"divorced|widow(?:ed|er)?|\b(?:married|wed)(?: in [\w ]*\d{4}[\w ]*)?\b"),
    ("family", r"(?:mother|father)(?: of \w+)?|only child|childless|(?:sister|nephew)[\w ]*"),
    ("era", r"(?<=[a-z] )in (?:the )?1\d{3}s?\b|in \d+ BC"),
    ("school", r"dropout|student|studying \w+"),
    ("job", rf"retired|former \w+|{_JOB}"),
    ("home", rf"from {_PLACE}|(?<=\w )in {_PLACE}"),
    ("hobby", r"(?:loves|enjoys|collects) \w+(?: (?!and)\w+)?|(?<=time )\w+ing"),
    ("hobby", r"(?:volunteering|advocating)[\w -]*"),
]
_COUNTS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_MARITAL = {"divorced": "divorced", "widow": "widowed", "married": "married", "single": "single"}


def description_in(prompt):
    return re.split(
        r"\nKnown: |\n\nTry \d|\n\nReply with JSON", prompt.partition("Description: ")[2]
    )[0]


def statements(text):
    found, taken = [], set()
    for kind, cue in _STATEMENTS:
        for match in re.finditer(cue, text):
            if not taken & (letters := set(range(*match.span()))):
                taken |= letters
                found.append({"words": match[0], "kind": kind, "claim": f"They are {match[0]}."})
    words = (re.search(r"\w+", text) or [text])[0]
    return found or [{"words": words, "kind": "trait", "claim": f"They are {words}."}]


def people(text):
    return [
        {"words": match[0], "relation": "child", "how_many": _COUNTS.get(match[1], 1)}
        | dict.fromkeys(("born", "since", "job", "lives_in", "child_of"), "unknown")
        | {"names": [], "died": "alive", "until": "now", "same_home": False}
        for match in re.finditer(r"(?:mother|father) of (\w+)", text)
    ]


def gender(text):
    cues = {"female": "she|her|woman|girl|widow|mother", "male": "he|his|man|boy|widower|father"}
    found = re.search(rf"(?i)\b(?:({cues['female']})|{cues['male']})\b", text)
    return "unstated" if not found else "female" if found[1] else "male"


def marital_status(text):
    return next((status for cue, status in _MARITAL.items() if cue in text), "unknown")


def spans(text):
    cues = [
        ("home", rf"from {_PLACE}", "birth", "unknown"),
        ("home", rf"(?:^|(?<=\w ))in {_PLACE}", "unknown", "now"),
        ("job", r"former (\w+)", "unknown", "past"),
        ("job", rf"(?<!former )(?<!former truck )({_JOB})", "unknown", "now"),
    ]
    return [
        {"words": match[0], "kind": kind, "what": match[1], "since": since, "until": until}
        | {"at": "unknown"}
        for kind, cue, since, until in cues
        for match in re.finditer(cue, text)
    ]
