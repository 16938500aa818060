"""Recognize an English sentence that only reports what someone else said about themselves."""

import re

from memoryforge_graph.text.english import prose_patterns

_REPORT = re.compile(r".+? (?:told me|asked me|said(?: to me)?|mentioned)\b(?P<content>.*)")
_THIRD_PERSON = re.compile(r"\b(?:they|their|he|his|she|her)\b", re.IGNORECASE)
_INVOLVES_NARRATOR = re.compile(r"\b(?:[Mm]y|[Oo]ur|[Yy]our?)\b|^(?:I|We)\b| and I\b")


def reports_someone_elses_news(text: str) -> bool:
    """True of "Ann told me that her father died", and false of "Ann said that I lied"."""
    report = _REPORT.fullmatch(text)
    if not report or _INVOLVES_NARRATOR.search(text):
        return False
    content = report["content"]
    return bool(_THIRD_PERSON.search(content)) and not prose_patterns.says_i(content)
