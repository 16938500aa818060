"""Twenty lives, spread over the providers, while one call in two fails."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from memoryforge_graph.errors import ModelError
from tests.models.providers import (
    PROVIDERS,
    WITH_A_REFUSAL_FIELD,
    as_it_is,
    error,
    refusing,
    settings_for,
)
from tests.standin.server import DRIP, DROP, HANG, completion
from tests.support import errors, served

# Every text that must not be kept has this word. The refusal does not read like one.
MARK = "xylophone"
BRIEFS = ("a 19-year-old student", "a child of 9", "a 24-year-old nurse")
MOST_STOPS = 10


def _spoiled(reason):
    """The usual reply with its text marked. It is valid, so only its ending gives it away."""

    def spoil(body):
        text = completion(body)["choices"][0]["message"]["content"]
        text = text.replace(". ", f" {MARK}. ") if '"' in text else f"{text} Then the {MARK}"
        return 200, completion(body, text, reason)

    return spoil


def _said(text, reason="stop"):
    return lambda body: (200, completion(body, text, reason))


def passing_faults(provider):
    output_limit = (
        "Could not finish the message because max_tokens or model output limit was reached"
    )
    faults = [
        *(error(status, "Later") for status in (408, 429, 500, 502, 503, 529)),
        *(DROP, HANG, DRIP, error(400, output_limit)),
        *map(as_it_is, ({}, {"choices": []}, "<html>", {"error": {"message": "No", "code": 502}})),
        *map(_spoiled, ("length", "error", "insufficient_system_resource")),
        *map(_said, ("", "null", f"I'm sorry, but I can't help with that {MARK}.")),
        _said("", "length"),
    ]
    if provider in WITH_A_REFUSAL_FIELD:
        faults.append(refusing(f"I would rather leave the {MARK} alone."))
    return faults


@pytest.mark.faults
@pytest.mark.filterwarnings("ignore:.*is not a valid")
@pytest.mark.parametrize("seed", range(20))
def test_a_life_finishes_whole_though_one_call_in_two_fails(server, keys, out, seed):
    provider = list(PROVIDERS)[seed % len(PROVIDERS)]
    faults, tries, failed = passing_faults(provider), Counter(), []

    def fail_one_in_two(body):
        # Seeded by the request, so that the order in which threads arrive does not matter.
        tries[asked := str(body["messages"])] += 1
        if (rng := Random(f"{seed} {tries[asked]} {asked}")).random() >= 0.5:
            return None
        failed.append(fault := rng.choice(faults))
        return fault(body) if callable(fault) else fault

    server.intercept, life = fail_one_in_two, None
    settings = settings_for(provider, server) | {"seed": seed, "out": out, "timeout": 0.5}
    for _ in range(MOST_STOPS):
        with suppress(ModelError):
            life = served(server, BRIEFS[seed // len(PROVIDERS)], **settings)
            break
    assert life
    assert len(failed) > len(server.requests) / 4
    assert errors(life) == []
    assert MARK not in out.read_text("utf-8")
