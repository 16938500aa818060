"""Read ages, birth dates and eras out of a brief's words, where the wording leaves no doubt."""

import re
import unicodedata
from dataclasses import dataclass

from memoryforge_graph.dates.reader import Range, date_in, range_in, years_in
from memoryforge_graph.text.english import brief_times as english


@dataclass(frozen=True)
class Clues:
    """What a brief says about time. Ranges are inclusive."""

    ages: Range | None = None
    birth_year: int | None = None
    birth_month: int | None = None
    birth_day: int | None = None
    era: Range | None = None

    def without_birth(self) -> "Clues":
        """The age and the era alone."""
        return Clues(ages=self.ages, era=self.era)


def read_clues(brief: str) -> Clues:
    """The clues that need no model to understand."""
    text = " ".join(unicodedata.normalize("NFKC", brief).split())
    text = re.sub("[\u2010-\u2015\u2212]", "-", text).replace("\u2019", "'")
    year, month, day = _birth(text)
    settings = (
        years_in(match["era"])
        for match in english.SETTING.finditer(text)
        if not english.NOT_A_SETTING.match((match["before"] or "").replace("based", ""))
    )
    return Clues(_ages(text[:400]), year, month, day, next(settings, None))


def _ages(text: str) -> Range | None:
    for pattern in english.AGES:
        if match := re.match(pattern, text, re.I):
            months = match.groupdict().get("months")
            return (int(months) // 12, int(months) // 12) if months else range_in(match)
    return None


def _birth(text: str) -> tuple[int | None, int | None, int | None]:
    for mention in english.BORN.finditer(text):
        if mention["year"]:
            return date_in(mention)
        if english.SOMEONE_ELSE.search(text[max(0, mention.start() - 60) : mention.start()]):
            continue
        for pattern in english.BIRTH_DATES:
            if match := re.match(pattern, mention["when"], re.I):
                return date_in(match)
    return None, None, None
