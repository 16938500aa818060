"""Rewrite the trait lists of card authors (W++, PList and their like) as plain lines."""

import re

_LABEL = r"""[^\W\d][\w '\u2019/&-]{0,60}"""
_BRACKETED = r"\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]|\{(?!\{)(?:[^{}]|\{[^{}]*+\})*+\}"
# In brackets, but not in the middle of a sentence. Or a line such as Age("30") or Likes = tea.
_CANDIDATE = re.compile(
    rf"(?<![\w,] )(?<![\w{{])(?:{_BRACKETED})"
    rf"""|^[ \t]*+{_LABEL}(?:\(["\u201c]|=|: *+(?:\[|"[^"\n]*" *[,+] *"))(?:{_BRACKETED}|.)*+""",
    re.M,
)
_HAS_LABEL = re.compile(r"""\w["\u201d]? *+[=:]|\w\(|\w \(["\u201c]""")
_CALL = re.compile(rf"""({_LABEL})\(((?:"[^"\n]*"|[^()"]|\([^()]*+\))*+)\)""")
_ITEM = re.compile(r"""(?:"[^"\n]*"|[^;\[\]{}\n])+""")


def without_markup(text: str) -> str:
    """The prose of `text`, then a line such as "Personality: bold, wry." for each list."""
    lines: list[str] = []

    def take(found: re.Match[str]) -> str:
        if not _HAS_LABEL.search(found[0]):
            return found[0]
        lines.extend(_plain_lines(found[0]))
        return ""

    prose = _CANDIDATE.sub(take, re.sub(r"(?i)<start>", "", text))
    return "\n".join(filter(None, [re.sub(r"\n\s*\n", "\n\n", prose).strip(), *lines]))


def _plain_lines(markup: str) -> list[str]:
    markup = re.sub("[\u201c\u201d]", '"', markup)
    # A list may go on in the next line, or have brackets of its own.
    markup = re.sub(r"([=:,+])\s*+[\[{]?\s*+", lambda m: m[1] + " " * (len(m[0]) > 1), markup)
    lines = []
    for item in _ITEM.findall(re.sub(r'", (?="[^"\n]*" *:)', '";', markup)):
        # After a label, as in "Body: hair(red)", parentheses are part of the value.
        labelled = re.match(r'[^(]*[=:]|[^(]* \((?!")', item)
        for part in [item] if labelled else _CALL.sub(r"\n\1: \2\n", item).splitlines():
            words = re.sub(r'"\s*+[+,]?\s*+"| \+ ', ", ", re.sub(r"\s*+=\s*+", ": ", part, count=1))
            words = " ".join(re.sub(r"(?<=\w)\(", " (", words).replace('"', "").split()).strip(
                ",+ "
            )
            if re.search(r"\w", words) and not words.endswith(":"):
                lines.append(words[0].upper() + words[1:] + "." * (words[-1] not in ".!?\u2026"))
    return lines
