import json

import pytest

from memoryforge_graph import Brief
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.planning.canon.limits import impossibility, refuse_contradictions
from tests.planning.dating import BORN, invented_person, person
from tests.standin import StandInChat
from tests.support import TODAY, forged


def kin(relation, **dates):
    return {"people": [{"name": "Ida", "relation": relation, **dates}]}


@pytest.mark.parametrize(
    ("records", "statement"),
    [
        (kin("mother", birth_date=1965), "mother Ida (born 1965)"),
        (kin("mother", birth_date=1900), "mother Ida (born 1900)"),
        (kin("mother", death_date=1969), "mother Ida (died 1969)"),
        (kin("father", death_date=1968), "father Ida (died 1968)"),
        (kin("daughter", birth_date=1975), "daughter Ida (born 1975)"),
        (kin("twin sister", birth_date=1972), "twin sister Ida (born 1972)"),
        (kin("older sister", birth_date=1972), "older sister Ida (born 1972)"),
        (kin("younger sister", birth_date=1968), "younger sister Ida (born 1968)"),
        (kin("wife", start="1988-03-08"), "wife Ida (from 1988-03-08)"),
        ({"jobs": [{"job": "cook", "end": 1960}]}, "cook (until 1960)"),
        ({"places": [{"place": "Oslo", "start": 1960}]}, "in Oslo (from 1960)"),
        ({"events": [{"what": "A wreck", "date": 1960}]}, "A wreck (from 1960)"),
    ],
)
def test_a_record_that_the_birth_rules_out_is_refused_with_both_statements(records, statement):
    model = StandInChat()
    with pytest.raises(ImpossibleError, match="cannot both be true") as error:
        forged(Brief(birth_date=BORN, **records), model=model)
    assert f'"born {BORN}"' in str(error.value)
    assert f'"{statement}"' in str(error.value)
    assert not model.seen


@pytest.mark.parametrize(
    ("records", "statements"),
    [
        (
            kin("friend", death_date=1990)
            | {"events": [{"what": "A wreck", "date": 1995, "people": ["Ida"]}]},
            ["friend Ida (died 1990)", "A wreck (from 1995)"],
        ),
        (
            {
                "people": [
                    {"name": "Ida", "relation": "aunt", "birth_date": y} for y in (1940, 1950)
                ]
            },
            ["aunt Ida (born 1940)", "aunt Ida (born 1950)"],
        ),
        (kin("wife", start=1999) | {"marital": "single"}, ["marital: single", "wife Ida"]),
        (kin("wife", start=2005, end=1999), ["wife Ida (from 2005, until 1999)", "ends before"]),
        (kin("friend", start=2005, death_date=1999), ["friend Ida", "outlasts a death"]),
        ({"jobs": [{"job": "cook", "start": 2030}]}, ["cook (from 2030)", str(TODAY)]),
    ],
)
def test_records_that_contradict_one_another_are_refused_by_name(records, statements):
    with pytest.raises(ImpossibleError) as error:
        forged(Brief(**records))
    assert all(statement in str(error.value) for statement in statements)


def test_the_command_exits_with_2_and_names_both_statements(run, server, tmp_path):
    brief = {"birth_date": 1970} | kin("mother", death_date=1960)
    (tmp_path / "brief.json").write_text(json.dumps(brief))
    model = ("--model", "openai:stand-in", "--base-url", server.url)
    code, _, err = run("forge", "--brief-file", "brief.json", *model)
    assert code == 2
    assert '"born 1970"' in err
    assert '"mother Ida (died 1960)"' in err


@pytest.mark.parametrize(
    "records",
    [
        kin("father", death_date="1969-10"),
        kin("grandmother", death_date=1950),
        kin("adoptive mother", birth_date=1900),
        kin("stepson", birth_date=1972),
    ],
)
def test_what_is_only_unusual_is_accepted(records):
    refuse_contradictions(Brief(birth_date=BORN, **records), TODAY)


def test_a_wedding_may_fall_on_the_eighteenth_birthday():
    refuse_contradictions(Brief(birth_date="1941-04-16", **kin("wife", start="1959-04-16")), TODAY)


def test_a_wish_is_weighed_only_where_nothing_is_stated():
    assert "at least 18" in impossibility(invented_person("wife", "Ida", start="1980"), BORN, TODAY)
    assert not impossibility(person("wife", "Ida", {"start": "1980"}, start="1999"), BORN, TODAY)
