"""The audit at the end of a forging, and the check of claims that it shares."""

import json
import re

import pytest

from memoryforge_graph import remember
from memoryforge_graph.errors import ContradictionError
from memoryforge_graph.life.records import Detail
from tests.lives import remembering
from tests.standin import StandInChat
from tests.support import (
    LARGE,
    TRUCKER,
    about,
    at_fault,
    each_window,
    errors,
    forged,
    of_step,
    step_of,
)

SLIP, REASON = "The dog was Rex.", "The dog is called Biscuit."
WRITERS = ("write_memory", "write_memories")


def slipping(stubborn):
    """A large model that misnames a dog in habit-2, and finds that out when it reads it."""

    def edit(request, reply):
        said = json.loads(reply)
        if step_of(request) == "write_memories" and "habit-2" in said:
            if stubborn or not about(request, "That has a fault"):
                said["habit-2"] |= {"memory": f"I walked. {SLIP}", "details": [SLIP]}
        elif step_of(request) == "find_contradictions":
            claims = request[-1]["content"].partition("Memories to check:")[2]
            said |= {"habit-2": at_fault(REASON)} if SLIP in claims else {}
        return json.dumps(said)

    return StandInChat(edit=edit)


@pytest.mark.slow
@pytest.mark.parametrize("stubborn", [False, True])
def test_what_fails_the_audit_is_rewritten_with_the_reason_or_else_warned_of(stubborn):
    life = forged(model=(model := slipping(stubborn)), window=LARGE)
    [rewrite] = [r for r in of_step(model.seen, "write_memories") if about(r, REASON)]
    assert re.findall(r"^([\w-]+), in \d+ to", rewrite[-1]["content"], re.M) == ["habit-2"]
    assert (SLIP in life.model_dump_json()) == stubborn
    warning = ("contradiction", "habit-2", REASON)
    assert [(w.code, w.record, w.message) for w in life.warnings] == [warning] * stubborn


@pytest.mark.slow
def test_each_memory_is_read_once_against_the_brief_the_details_and_those_just_before_it():
    life = forged(TRUCKER, model=(model := StandInChat()), window=LARGE, detail="standard")
    readings = [r[-1]["content"] for r in of_step(model.seen, "find_contradictions")]
    halves = [reading.split("Memories to check:") for reading in readings]
    for memory in life.memories:
        [known] = [known for known, claims in halves if f"\n{memory.id} (" in claims]
        [whole] = [known + claims for known, claims in halves if f"\n{memory.id} (" in claims]
        before = {other.id: other for other in life.memories if other.end < memory.start}
        assert "loves country music" in known
        assert all(other.text in whole for other in list(before.values())[-8:])
        assert all(d.text in whole for d in life.details if d.memory_id in before)


@pytest.mark.slow
@pytest.mark.parametrize("stubborn", [False, True])
def test_a_small_model_weighs_a_memory_that_names_the_dead(stubborn):
    plain = forged(TRUCKER, detail="standard")
    dead = min((p for p in plain.people if p.death_date), key=lambda person: person.death_date)
    slip = f"{dead.given_name} drove me there."

    def edit(request, reply):
        if step_of(request) == "conflict":
            return json.dumps({"contradicts": about(request, slip)})
        is_today = step_of(request) == "write_memory" and about(request, "(Nowadays")
        return (
            f"{reply} {slip}" if is_today and (stubborn or not about(request, "fault")) else reply
        )

    life = forged(TRUCKER, model=(model := StandInChat(edit=edit)), detail="standard")
    slipped = {memory.id for memory in life.memories if slip in memory.text}
    assert any(about(r, f"died in {dead.death_date.year}") for r in of_step(model.seen, "conflict"))
    assert {w.record for w in life.warnings if w.code == "contradiction"} == slipped
    assert bool(slipped) == stubborn


@pytest.mark.slow
@each_window
@pytest.mark.parametrize("stubborn", [False, True])
def test_prose_that_knows_the_future_is_rewritten_or_else_warned_of(stubborn, window):
    def edit(request, reply):
        slips = step_of(request) in WRITERS and (stubborn or not about(request, "2099, which"))
        is_a_retry = about(request, "turned down") and not about(request, "It names")
        if not (slips or (step_of(request) in WRITERS and is_a_retry)):
            return reply
        return re.sub(r'(^|"memory": ")I ', r"\1In 2099 I ", reply)

    life = forged(model=StandInChat(edit=edit), window=window)
    warned = {warning.record for warning in life.warnings}
    past = (memory for memory in life.memories if (life.as_of - memory.end).days > 365)
    assert warned == {memory.id for memory in past if stubborn}
    assert errors(life) == []


@each_window
def test_a_new_memory_is_checked_against_the_details(out, window):
    dog = Detail(
        id="d", text="My old dog was called Biscuit.", date="1996-01-01", memory_id="habit-1"
    )
    remembering(details=(dog,)).save(out)

    def edit(request, reply):
        line = re.search(r"(\d+)\. \(1996\) My old dog", request[-1]["content"])
        number = line and int(line[1])
        return json.dumps({"line": number, "contradicts": True, "new": at_fault(REASON, number)})

    with pytest.raises(ContradictionError, match="the memory habit-1"):
        remember(out, "My old dog was called Rex.", model=StandInChat(edit=edit), window=window)


@pytest.mark.slow
@each_window
def test_a_memory_that_has_a_facts_words_and_denies_it_is_found(window):
    slip = "I hate country music."

    def edit(request, reply):
        if step_of(request) in WRITERS:
            return re.sub(r'(^|"memory": ")I ', rf"\1{slip} I ", reply)
        if step_of(request) not in ("conflict", "find_contradictions"):
            return reply
        known, _, claims = request[-1]["content"].partition("to check:" if window else "New (")
        denied = "loves country music" in known and slip in claims
        faults = dict.fromkeys(json.loads(reply), at_fault(REASON)) if denied else json.loads(reply)
        return json.dumps(faults | {"contradicts": denied})

    detail = "quick" if window else "standard"
    life = forged(TRUCKER, model=StandInChat(edit=edit), window=window, detail=detail)
    warned = {warning.record for warning in life.warnings if warning.code == "contradiction"}
    assert life.memories[-1].id in warned
