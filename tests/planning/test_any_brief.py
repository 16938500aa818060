"""Any consistent structured brief gives a life that holds all of it, whatever the model says."""

from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from memoryforge_graph import Options, forge
from memoryforge_graph.life.checks import check
from memoryforge_graph.planning.canon.limits import refuse_contradictions
from tests.planning.briefs import consistent_brief
from tests.planning.plans import LARGE, SMALL, contrary, faults, planned
from tests.standin import StandInChat
from tests.support import TODAY

seeds = st.integers(0, 10**6)
briefs = seeds.map(lambda seed: consistent_brief(Random(seed)))
any_model = pytest.mark.parametrize("edit", [None, contrary], ids=["agreeable", "contrary"])
any_window = pytest.mark.parametrize("window", [SMALL, LARGE])
# A smaller seed gives no simpler brief, so there is nothing to shrink.
unshrunk = settings(phases=[Phase.generate])


@pytest.mark.slow
@settings(unshrunk, max_examples=100)
@given(briefs)
def test_it_is_not_refused(brief):
    refuse_contradictions(brief, TODAY)
    refuse_contradictions(brief, None)


@pytest.mark.slow
@any_window
@any_model
@settings(unshrunk, max_examples=8)
@given(brief=briefs, seed=seeds)
def test_the_plan_holds_every_record(window, edit, brief, seed):
    assert faults(brief, planned(brief, window, edit, seed)) == []


@pytest.mark.slow
@pytest.mark.parametrize(("window", "edit"), [(SMALL, None), (LARGE, contrary)])
@settings(unshrunk, max_examples=2)
@given(brief=briefs, seed=seeds)
def test_the_life_holds_every_record_and_passes_the_check(window, edit, brief, seed):
    options = Options(detail="quick", seed=seed, as_of=TODAY)
    life = forge(brief, model=StandInChat(edit=edit), window=window, options=options)
    assert faults(brief, life) == []
    assert [finding for finding in check(life) if finding.severity == "error"] == []
    told = {milestone.summary: milestone for milestone in life.milestones}
    names = {person.id: person.name for person in life.people}
    for event in brief.events:
        milestone = told[event.what]
        assert str(milestone.date).startswith(event.date or "")
        assert event.importance in (None, milestone.importance)
        assert set(event.people) <= {names[id] for id in milestone.people} or not event.date
