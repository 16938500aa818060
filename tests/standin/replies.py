"""Build a valid reply from a request's JSON schema, so that a new prompt needs no code here."""

import json
import re
from random import Random

from tests.standin import planning, reading

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_CHANGE_CUES = {
    "does not exist": "has no |never had",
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
        self.description = reading.description_in(prompt)

    def value(self, schema, name=""):
        fields = schema.get("properties", {})
        if not fields and hasattr(self, f"field_{name}"):
            return getattr(self, f"field_{name}")(schema)
        if "from" in fields and "premise" not in fields:
            return self.completed(schema, planning.path_entry(self.prompt, name))
        if "premise" in fields and "until" in fields:  # Not every provider passes on its pattern.
            return self.completed(schema, {"until": "now"})
        if "lives_in" in fields:
            return self.completed(schema, planning.given_person(self.prompt, name))
        return self.any(schema, name)

    def completed(self, schema, said):
        """The fields of `said` that the schema has, and any value for its others."""
        fields = schema["properties"].items()
        return {key: said[key] if key in said else self.value(item, key) for key, item in fields}

    def listed(self, schema, said):
        return [self.completed(schema["items"], one) for one in said[: schema["maxItems"]]]

    def any(self, schema, name=""):
        if "enum" in schema:
            return self.rng.choice(schema["enum"])
        if "pattern" in schema and not schema["pattern"].startswith("^([^"):
            start = re.search(r"\w+", schema["pattern"])[0]
            return start + self.words(1) if name.endswith("new_name") else start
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
            return self.memory(schema.get("description", ""))
        return self.words(1).title() if "name" in name else self.words(self.rng.randint(3, 8))

    def words(self, count):
        return " ".join("".join(self.rng.choices(_SYLLABLES, k=3)) for _ in range(count))

    def memory(self, length=""):
        """As long as is asked for, in tokens. Made-up words are longer than real ones."""
        asked = re.fullmatch(r"Words: (\d+) to (\d+)", length)
        count = self.rng.randint(*map(int, asked.groups())) * 3 // 4 if asked else 34
        wanted = re.findall(r"(?:[Mm]ention|Work in these words:) (.*)", self.prompt)
        last = [self.words(count // 2).capitalize(), *wanted[: 0 if asked else None]]
        return f"I {self.words(count // 2)}. {' '.join(last)}."

    def place(self, preposition):
        named = re.search(rf"\b{preposition} ((?:the )?[A-Z][\w ]*)", self.prompt)
        return f"{self.words(1).title()}, {named[1] if named else self.words(1).title()}"

    # Fields whose values decide the shape of a life get answers that suit the brief.

    def field_statements(self, schema):
        return self.listed(schema, reading.statements(self.description))

    def field_people(self, schema):
        return self.listed(schema, reading.people(self.description))

    def field_spans(self, schema):
        return self.listed(schema, reading.spans(self.description))

    def field_gender(self, schema):
        is_read = "unstated" in schema.get("enum", ())
        return reading.gender(self.description) if is_read else self.any(schema)

    def field_with(self, schema):
        """One of the closest people is at a milestone. Nobody is at an event of the brief."""
        offered = schema["items"].get("enum")
        return [self.rng.choice(offered[:2])] if offered else []

    def field_because(self, schema):
        return schema["items"]["enum"][-1:] if "items" in schema else self.any(schema)

    def field_threads(self, schema):
        """A milestone's one thread, or as many new threads as are suggested."""
        suggested = max(schema["minItems"], self.prompt.count("a thread around"))
        count = 1 if "enum" in schema["items"] else min(suggested, schema["maxItems"])
        return [self.any(schema["items"]) for _ in range(count)]

    def field_only_child(self, _):
        return "only child" in self.description

    def field_childless(self, _):
        return "childless" in self.description

    def field_marital_status(self, _):
        return reading.marital_status(self.description)

    def field_more(self, schema):
        is_the_cast = "relation" in schema["items"]["properties"]
        return self.listed(schema, planning.newcomers(self.prompt) if is_the_cast else [])

    def field_verdict(self, schema):
        return "holds" if "holds" in schema.get("enum", ()) else self.any(schema)

    def field_status(self, schema):
        cues = (status for status in ("retired", "student") if status in self.description)
        return next(cues, "working") if "retired" in schema.get("enum", ()) else self.any(schema)

    def field_written_in(self, _):
        return "Chinese" if re.search("[\u4e00-\u9fff]", self.prompt) else "English"

    def field_age(self, schema):
        if schema["maximum"] < 1000:
            return self.any(schema)
        stated = re.search(r"(\d{1,4})(?:[- ]years?[- ]old|岁)", self.prompt)
        return int(stated[1]) if stated else 40

    def field_year(self, _):
        eras = (s["words"] for s in reading.statements(self.description) if s["kind"] == "era")
        year = int(re.search(r"\d+", next(eras, "0"))[0])
        return -year if " BC" in self.description else year

    def field_invented_world(self, _):
        return bool(re.search(r"\b(?:elf|elven|dragon|wizard|starship)", self.prompt))

    def field_hometowns(self, schema):
        return [self.place("from") for _ in range(schema["minItems"])]

    def field_home(self, _):
        return self.place("in")

    def field_about(self, schema):
        """Whoever a correction mentions, else a stranger for "her ...", else the protagonist."""
        if "enum" not in schema:
            return self.any(schema)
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

    def field_date(self, _):
        return str(self.rng.randint(*planning.years_of(self.prompt)))

    field_from = field_date

    def field_hindsight(self, schema):
        return [self.memory()][: self.rng.randint(0, 1)] if "items" in schema else self.memory()

    def field_feeling(self, _):
        return self.words(1)

    def field_spoken(self, _):
        return self.memory()

    def field_says(self, _):
        """A line in town is as long as a companion's, and one in a forged scene is short."""
        return self.memory() if "You meet " in self.prompt else self.words(self.rng.randint(3, 8))

    def field_turns(self, schema):
        if "maximum" in schema:
            return schema["maximum"]
        born, today = planning.years_of(self.prompt)
        years = (self.rng.randint(born, today) for _ in range(max(2, schema["maxItems"] - 1)))
        return self.listed(schema, [{"date": str(year)} for year in years])
