import json
from typing import Annotated, Literal

import pytest
from pydantic import Field

from memoryforge_graph.graphs.settings import open_service
from memoryforge_graph.models.model import Model
from memoryforge_graph.models.replies import Reply, schema_of
from memoryforge_graph.models.schemas import TEXT, YES_OR_NO, number, one_of, record, sentences
from memoryforge_graph.prompts.loader import Prompt
from tests.standin import StandInChat

PROMPT = Prompt("pet", "", "Describe a pet.")


class Pet(Reply):
    name: str
    kind: Literal["cat", "dog"]


class Household(Reply):
    summary: Annotated[str, sentences(1)]
    pet: Pet
    rooms: int
    is_rented: bool = False


def model_saying(*replies):
    waiting = iter(replies)
    chat = StandInChat(edit=lambda *_: json.dumps(next(waiting)))
    return Model(open_service({"model": chat}), seed=0)


def test_a_schema_comes_from_the_annotations_and_the_call():
    pet = record({"name": TEXT, "kind": one_of(["cat", "dog"])})
    fields = {"summary": sentences(1), "pet": pet, "rooms": number(1, 9)}
    assert schema_of(Household, {"rooms": number(1, 9)}) == record(fields)
    asked = schema_of(Household, {"is_rented": YES_OR_NO, "rooms": number(1, 9)})
    assert asked["required"] == ["summary", "pet", "rooms", "is_rented"]


@pytest.mark.parametrize(
    ("schemas", "message"), [({}, "'rooms' needs a schema"), ({"doors": TEXT}, "no field 'doors'")]
)
def test_a_missing_or_misspelt_schema_is_refused(schemas, message):
    with pytest.raises(TypeError, match=message):
        schema_of(Household, schemas)


def test_checks_see_typed_values_and_a_faulty_field_is_asked_for_again():
    first = {"summary": "Small.", "pet": {"name": "Rex", "kind": "dog"}, "rooms": 2}
    model = model_saying(first, {"pet": {"name": "Tib", "kind": "cat"}})
    checks = {"pet": [lambda pet: "is a dog" if pet.kind == "dog" else None]}
    reply = model.ask(PROMPT, Household, {"rooms": number(1, 9)}, checks)
    assert reply == Household(summary="Small.", pet=Pet(name="Tib", kind="cat"), rooms=2)


def test_each_key_gets_a_typed_value():
    model = model_saying({"first": {"name": "Rex", "kind": "dog"}})
    pets = model.ask_each(PROMPT, Pet, {"first": schema_of(Pet)})
    assert pets == {"first": Pet(name="Rex", kind="dog")}


class Walk(Reply):
    dog: str = Field(alias="for")


def test_a_keyword_is_asked_for_by_its_alias():
    assert schema_of(Walk) == record({"for": TEXT})
    walk = model_saying({"for": "Rex"}).ask(PROMPT, Walk, checks={"for": [lambda _: None]})
    assert walk.dog == "Rex"


def test_values_of_several_types_are_parsed_by_their_union():
    model = model_saying({"note": "Rain.", "walk": {"for": "Rex"}})
    reply = model.ask_each(PROMPT, str | Walk, {"note": TEXT, "walk": schema_of(Walk)})
    assert (reply["note"], reply["walk"].dog) == ("Rain.", "Rex")
