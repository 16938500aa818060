"""The planner's steps, with the model's replies to one step or another given by the test."""

import json
import re

import pytest

from memoryforge_graph import Brief
from memoryforge_graph.errors import ImpossibleError
from memoryforge_graph.life.lookup.company import lives_with
from memoryforge_graph.planning.canon.times import pattern_of_times_in
from tests.standin import StandInChat
from tests.support import (
    LARGE,
    SCIENTIST,
    TRUCKER,
    about,
    each_window,
    errors,
    forged,
    of_step,
    step_of,
)

AUNT = "A 44-year-old chef whose sister died in 2019, raising her nephew Paolo"


def answering(**changes):
    """A stand-in whose reply to each named step goes through `change(reply, request)`."""

    def edit(request, reply):
        change = changes.get(step_of(request))
        return json.dumps(change(json.loads(reply), request)) if change else reply

    return StandInChat(edit=edit)


def reading(*people, **more):
    """A reply to `read_people`."""
    usual = dict.fromkeys(("born", "since", "job", "lives_in", "child_of"), "unknown")
    usual |= {"how_many": 1, "names": [], "died": "alive", "until": "now", "same_home": False}

    def change(reply, request):
        extra = () if about(request, "child_of") else ("words", "job", "lives_in", "child_of")
        said = [usual | one for one in people if one["words"] in request[-1]["content"]]
        listed = [{key: value for key, value in one.items() if key not in extra} for one in said]
        return reply | {"people": listed} | more

    return change


def finding(verdict, claim, times=99, **more):
    """A judge that gives this verdict on the claim with these words, the first `times`."""
    left = [times]

    def change(reply, request):
        for key in re.findall(rf"^(claim_\d+).*{claim}", request[-1]["content"], re.M):
            if left[0]:
                left[0] -= 1
                reply[key] |= {"verdict": verdict, "reason": "Nobody can find it."} | more
        return reply

    return change


def codes(life):
    return [warning.code for warning in life.warnings if warning.code.startswith("brief")]


@pytest.mark.slow
@each_window
def test_a_dead_sister_and_a_nephew_at_home_reach_the_life(window):
    people = reading(
        {"words": "sister died in 2019", "relation": "sister", "died": "2019"},
        {"words": "nephew Paolo", "relation": "nephew", "names": ["Paolo"], "same_home": True},
    )
    life = forged(AUNT, model=answering(read_people=people), window=window)
    [sister] = [person for person in life.people if person.role == "sibling"]
    [nephew] = [person for person in life.people if person.relation == "nephew"]
    assert sister.death_date.year == 2019
    assert nephew.given_name == "Paolo"
    assert lives_with(nephew, life, life.as_of)
    assert any(m.date == sister.death_date and sister.id in m.people for m in life.milestones)
    assert not errors(life)


@pytest.mark.slow
@each_window
def test_an_only_child_gets_no_sibling_whatever_the_model_adds(window):
    def with_a_brother(reply, _):
        added = reply["more"][0] | {"relation": "brother", "name": "Zed Quill"}
        return reply | {"more": [*reply["more"], added]}

    model = answering(plan_cast=with_a_brother)
    life = forged("A 40-year-old teacher, an only child", model=model, window=window)
    assert life.people
    assert not [person for person in life.people if person.role == "sibling"]


@pytest.mark.slow
def test_a_small_model_cannot_give_a_name_that_its_statement_lacks():
    people = reading({"words": "nephew Paolo", "relation": "nephew", "names": ["Zorro"]})
    life = forged(AUNT, model=answering(read_people=people))
    [nephew] = [person for person in life.people if person.relation == "nephew"]
    assert nephew.given_name != "Zorro"


@pytest.mark.parametrize(
    ("time", "allowed"),
    [
        *((time, True) for time in ("2020", "2020-05", "age 4", "4 years ago", "birth")),
        *((time, False) for time in ("2021", "age 202", "age 30", "20 years ago")),
    ],
)
def test_a_small_model_can_give_only_the_times_that_its_statement_has(time, allowed):
    pattern = pattern_of_times_in("adopted at 4, widowed in \uff12\uff10\uff12\uff10")
    assert bool(re.fullmatch(pattern, time)) == allowed


@pytest.mark.slow
@each_window
def test_each_statement_of_a_long_brief_is_a_fact_in_a_thread(window):
    things = [f"{first}{last}ware" for first in ("tin", "oak", "jet") for last in "abcdefg"]
    brief = f"{SCIENTIST}. " + " ".join(f"She collects {thing}." for thing in things)
    life = forged(brief, window=window)
    facts = " ".join(fact.text for fact in life.facts)
    assert all(thing in facts for thing in things)
    placed = [id for thread in life.threads for id in thread.fact_ids]
    assert sorted(placed) == sorted(fact.id for fact in life.facts)


@pytest.mark.slow
def test_what_the_reader_leaves_out_is_kept_and_a_bare_word_is_not():
    def careless(reply, _):
        said = [("35-year-old", "age"), ("scientist", "job"), ("with", "marriage")]
        return reply | {"statements": [{"words": words, "kind": kind} for words, kind in said]}

    model = answering(read_statements=careless)
    life = forged("a 35-year-old scientist, with a bad stammer", model=model)
    assert [fact.text for fact in life.facts] == ["scientist", "with a bad stammer"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ({"two sons": "family", "Al": "name", "Bo": "name"}, "two sons: Al and Bo"),
        ({"in jail": "condition", "since 2015": "era"}, "in jail since 2015"),
        ({"adopted": "family", "at age 4": "age"}, "adopted at age 4"),
    ],
)
def test_a_statement_that_a_small_model_cuts_up_is_whole_again(said, fact):
    def in_pieces(reply, _):
        pieces = ({"35-year-old": "age"} | said).items()
        return reply | {"statements": [{"words": words, "kind": kind} for words, kind in pieces]}

    life = forged(f"a 35-year-old, {fact}", model=answering(read_statements=in_pieces))
    assert [fact.text for fact in life.facts] == [fact]
    assert life.profile.given_name != "Al"


@pytest.mark.slow
@pytest.mark.parametrize(("words", "genders"), [("him", {"male"}), ("nurse", {"female", "male"})])
def test_a_small_models_second_reading_of_gender_counts_unless_it_goes_by_the_job(words, genders):
    model = answering(
        read_statements=lambda reply, _: reply | {"gender": "unstated"},
        read_gender=lambda *_: {"words": words, "gender": "male"},
    )
    lives = (forged("A nurse whose cat adores him", model=model, seed=seed) for seed in range(4))
    assert {life.profile.gender for life in lives} == genders


@pytest.mark.slow
@each_window
@pytest.mark.parametrize(
    ("words", "kind"),
    [("born in Lagos who moved to Hull in 2006", "home"), ("2006年生まれの娘", "family")],
)
def test_a_year_that_the_model_reads_as_anothers_is_not_the_birth(window, words, kind):
    def split(reply, _):
        said = [("38-year-old", "age"), (words, kind)]
        statements = [reply["statements"][0] | {"words": w, "kind": k} for w, k in said]
        return reply | {"statements": statements}

    def moved(reply, request):
        more = {"words": words, "at": "unknown"} if window else {}
        span = {"kind": "home", "what": "Hull", "since": "2006", "until": "now"} | more
        return {"spans": [span] if kind == "home" else []}

    daughter = reading({"words": "2006年生まれの娘", "relation": "daughter", "born": "2006"})
    model = answering(read_statements=split, read_places=moved, read_people=daughter)
    life = forged(f"A 38-year-old, {words}", model=model, window=window)
    assert life.brief_age == 38


@pytest.mark.slow
@pytest.mark.parametrize("said", [{"relation": "ex-spouse"}, {"relation": "wife", "until": "past"}])
def test_a_widows_spouse_has_died_however_the_end_was_read(said):
    model = answering(read_people=reading({"words": "widowed"} | said))
    life = forged("A 70-year-old nurse, widowed", model=model)
    [spouse] = [person for person in life.people if person.role == "partner"]
    assert spouse.death_date
    assert not spouse.parted


@pytest.mark.slow
def test_someone_whom_the_reader_lists_twice_is_one_person():
    paolo = {"words": "nephew Paolo", "relation": "nephew", "names": ["Paolo"]}
    life = forged(AUNT, model=answering(read_people=reading(paolo, paolo)))
    assert [person.given_name for person in life.people].count("Paolo") == 1


@pytest.mark.slow
def test_an_identical_twin_gives_the_gender():
    brief = Brief("A nurse", people=[{"relation": "identical twin sister"}])
    assert {forged(brief, seed=seed).profile.gender for seed in range(4)} == {"female"}


@each_window
def test_a_text_that_contradicts_itself_is_refused_with_both_statements(window):
    model = answering(
        read_people=reading({"words": "wed in 1950", "relation": "wife", "since": "1950"}),
        weigh_clash=lambda reply, _: reply | {"impossible": True},
    )
    with pytest.raises(ImpossibleError, match=r"(?s)(?=.*35-year-old)(?=.*wed in 1950)"):
        forged("a 35-year-old scientist, wed in 1950", model=model, window=window)


@pytest.mark.slow
def test_a_date_that_was_misread_is_dropped_with_a_warning():
    wife = {"words": "married in a 1950 chapel", "relation": "wife", "since": "1950"}
    model = answering(read_people=reading(wife))
    life = forged("a 35-year-old scientist, married in a 1950 chapel", model=model)
    [warning] = [warning for warning in life.warnings if warning.code == "brief-unused"]
    assert "1950 chapel" in warning.message
    assert not errors(life)


@pytest.mark.slow
@each_window
def test_a_plan_that_is_mended_carries_no_warning(window):
    model = answering(judge_claims=finding("contradicts", "divorced", times=1))
    life = forged(TRUCKER, model=model, window=window)
    first, second = of_step(model.seen, "read_people")
    assert not about(first, "Nobody can find it.")
    assert about(second, "Nobody can find it.")
    assert not codes(life)


@pytest.mark.slow
@each_window
@pytest.mark.parametrize(
    ("verdict", "code"), [("lacks", "brief-lacking"), ("contradicts", "brief-contradicted")]
)
def test_a_fault_that_stays_is_one_warning_in_the_briefs_words(window, verdict, code):
    life = forged(
        TRUCKER, model=answering(judge_claims=finding(verdict, "divorced")), window=window
    )
    assert codes(life) == [code]
    assert '"divorced"' in next(w.message for w in life.warnings if w.code == code)


@pytest.mark.slow
def test_what_is_implausible_goes_to_the_planning_and_not_to_the_reading():
    def doubting(reply, _):
        return reply | {"impossible": ["A surgeon of twelve."]} if "impossible" in reply else reply

    model = answering(judge_claims=doubting)
    life = forged(model=model, window=LARGE)
    assert about(of_step(model.seen, "plan_cast")[-1], "A surgeon of twelve.")
    assert not any(about(r, "A surgeon of twelve.") for r in of_step(model.seen, "read_people"))
    assert "implausible" in [warning.code for warning in life.warnings]


@pytest.mark.slow
def test_a_statement_that_no_milestone_tells_gets_one():
    plain = forged(TRUCKER, window=LARGE)
    model = answering(judge_claims=finding("lacks", "country music", times=1, milestone="none"))
    life = forged(TRUCKER, model=model, window=LARGE)
    assert len(life.milestones) == len(plain.milestones) + 1
    assert about(of_step(model.seen, "write_milestones")[-1], "Nobody can find it.")
    assert not codes(life)


@pytest.mark.slow
def test_the_seed_picks_among_the_later_premises_that_a_large_model_offers():
    def numbered(reply, _):
        return {key: [f"Idea {n}." for n in range(len(ideas))] for key, ideas in reply.items()}

    model = answering(propose_threads=numbered)
    for seed in range(3):
        forged(model=model, window=LARGE, seed=seed)
    picked = re.findall(r"Idea (\d)", str(list(of_step(model.seen, "plan_threads"))))
    assert len(set(picked)) > 2
    assert "0" not in picked


@pytest.mark.slow
def test_a_threads_turn_falls_in_the_month_that_the_model_gives():
    def with_a_turn(reply, _):
        reply["threads"][0]["turns"] = [{"date": "2001-06", "headline": "The kite is lost"}]
        return reply

    life = forged(model=answering(plan_threads=with_a_turn), window=LARGE)
    [turn] = [m for m in life.milestones if m.name == "The kite is lost"]
    assert (turn.date.year, turn.date.month) == (2001, 6)
    assert turn.thread_ids == ("thread-1",)


@pytest.mark.slow
def test_a_small_model_writes_each_milestone_in_order_knowing_only_earlier_ones():
    model = StandInChat()
    life = forged(TRUCKER, model=model, detail="standard")
    requests = of_step(model.seen, "write_milestone")
    assert len(requests) == len(life.milestones)
    for at, request in enumerate(requests):
        assert not any(about(request, later.outcome) for later in life.milestones[at:])
    caused = [(at, m) for at, m in enumerate(life.milestones) if m.causes]
    assert caused
    for at, milestone in caused:
        [cause] = [m for m in life.milestones if m.id in milestone.causes]
        assert about(requests[at], cause.outcome)


@pytest.mark.slow
@each_window
def test_an_authors_event_of_childhood_is_staged(window):
    brief = Brief(
        SCIENTIST,
        birth_date="1991-01-01",
        people=[{"name": "Ada Byrne", "relation": "mother"}],
        events=[{"date": "2000-05-05", "what": "The barn burned.", "people": ["Ada Byrne"]}],
    )
    life = forged(brief, window=window, detail="standard")
    assert "2000-05-05" in [str(m.start) for m in life.memories if m.kind == "episode"]
