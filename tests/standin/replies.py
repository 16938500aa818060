"""Build a valid reply from a request's JSON schema, so that a new prompt needs no code here."""

import json
import re
from random import Random

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_KIND_CUES = {
    "age": r"\d+[- ]years?[- ]old|(?:early|mid|late)-\d0s|in h\w\w \d0s|\d+岁",
    "birth year": r"born (?:in|on) [\w ]*?\d+(?: \w+ \d{4})?",
    "retired": r"retired",
    "divorced": r"divorced",
    "widowed": r"widow(?:ed|er)?",
    "dropout": r"dropout",
    "has children": r"(?:mother|father)(?: of \w+)?",
    "former job": r"former \w+",
    "studies": r"student|studying \w+",
    "comes from": r"from (?:the )?[A-Z]\w+(?: [A-Z]\w+)*",
    "lives in": r"(?<=\w )in [A-Z]\w+(?: [A-Z]\w+)*",
    "hobby": r"(?:loves|enjoys|collects) \w+(?: (?!and)\w+)?|(?<=time )\w+ing",
    "volunteering or cause": r"(?:volunteering|advocating)[\w -]*",
    "job": r"(?:truck )?driver|\b\w+(?:ist|eer|cher|iter|pher|cian)\b|nurse|doctor|chef|farmer",
}
_CHANGE_CUES = {
    "still alive": "alive",
    "death": "died",
    "birth": "born",
    "wedding": "married",
    "divorce": "divorced",
    "name": "called",
    "job": "works as",
    "event": r"\d{4}",
}


def reply_to(messages, schema=None):
    """The reply to OpenAI-style `messages`: JSON if there is a schema, or else prose."""
    prompt = text_of(messages[-1])
    if not schema and (inline := re.search(r"follows this schema:\n(\{.*)\Z", prompt, re.S)):
        schema = json.loads(inline[1])
    writer = _Writer(prompt, Random(json.dumps([message["content"] for message in messages])))
    return json.dumps(writer.value(schema), ensure_ascii=False) if schema else writer.memory()


def text_of(message):
    """A message's content, which may be text or a list of blocks."""
    content = message["content"] or ""
    return content if isinstance(content, str) else "\n".join(b.get("text", "") for b in content)


class _Writer:
    def __init__(self, prompt, rng):
        self.prompt, self.rng = prompt, rng

    def value(self, schema, name=""):
        if hasattr(self, f"field_{name}"):
            return getattr(self, f"field_{name}")(schema)
        if "enum" in schema:
            return self.rng.choice(schema["enum"])
        match schema["type"]:
            case "object":
                return {key: self.value(item, key) for key, item in schema["properties"].items()}
            case "array":
                return [self.value(schema["items"], name) for _ in range(schema["minItems"])]
            case "integer":
                return self.rng.randint(schema["minimum"], schema["maximum"])
            case "boolean":
                return name in ("plausible", "one_real_person", "relative")
        if name == "memory":
            return self.memory()
        return self.words(1).title() if "name" in name else self.words(self.rng.randint(3, 8))

    def words(self, count):
        return " ".join("".join(self.rng.choices(_SYLLABLES, k=3)) for _ in range(count))

    def memory(self):
        asked = re.findall(
            r"(?:[Mm]ention|Work in these words:) (.*?)(?:\. Begin|; begin|\), |$)",
            self.prompt,
            re.M,
        )
        return f"I {self.words(14)}. {self.words(12).capitalize()} {' '.join(asked)}".strip() + "."

    def place(self, preposition):
        named = re.search(rf"\b{preposition} ((?:the )?[A-Z][\w ]*)", self.prompt)
        return f"{self.words(1).title()}, {named[1] if named else self.words(1).title()}"

    # Fields whose values decide the shape of a life get answers that suit the brief.

    def field_facts(self, schema):
        brief = self.prompt.removeprefix("Description: ").split("\n\nTry ")[0]
        facts = [
            {"words": match[0], "kind": kind}
            for kind, cue in _KIND_CUES.items()
            for match in re.finditer(cue, brief)
        ]
        words = re.search(r"\w+", brief)[0]
        return facts[: schema["maxItems"]] or [{"words": words, "kind": "other"}]

    def field_written_in(self, _):
        return "Chinese" if re.search("[\u4e00-\u9fff]", self.prompt) else "English"

    def field_age(self, _):
        stated = re.search(r"(\d{1,4})(?:[- ]years?[- ]old|岁)", self.prompt)
        return int(stated[1]) if stated else 40

    def field_year(self, _):
        return 0

    def field_invented_world(self, _):
        return bool(re.search(r"\b(?:elf|elven|dragon|wizard|starship)", self.prompt))

    def field_hometowns(self, schema):
        return [self.place("from") for _ in range(schema["minItems"])]

    def field_home(self, _):
        return self.place("in")

    def field_about(self, schema):
        """Whoever a correction mentions, else a stranger for "her ...", else the protagonist."""
        own, *mentioned, stranger = schema["enum"]
        other = re.match(r"Sentence: (?:Her|His) (?!name|wedding)", self.prompt)
        return mentioned[0] if mentioned else stranger if other else own

    def field_gives(self, _):
        cues = (change for change, cue in _CHANGE_CUES.items() if re.search(cue, self.sentence()))
        return next(cues, "other")

    def field_new(self, _):
        return self.words_after("called|works as an?")

    def field_old(self, _):
        return self.words_after(", not")

    def field_relation(self, _):
        return self.sentence().split()[1]

    def field_years_older(self, _):
        return 3

    def sentence(self):
        return re.search(r"Sentence: (.*)", self.prompt)[1]

    def words_after(self, cue):
        found = re.search(rf"(?:{cue}) ([\w ]+)", self.sentence())
        return found[1] if found else "none"

    def field_activity(self, _):
        pastimes = re.findall(r"habit_pastime\w*: ([^,]*),", self.prompt)
        return f"{self.words(6)} {' '.join(pastimes)}".strip()

    def field_feeling(self, _):
        return self.words(1)

    def field_spoken(self, _):
        return self.memory()

    def field_says(self, _):
        """A line in town is as long as a companion's, and one in a forged scene is short."""
        return self.memory() if "You meet " in self.prompt else self.words(self.rng.randint(3, 8))

    def field_turns(self, schema):
        return schema["maximum"]
