import pytest

from memoryforge_graph.life.facts import MAX_FACTS, locate, must_withhold, pin
from memoryforge_graph.life.prose import later_year, reflects, stranger, wrong_age


def pinned(brief, *claims, age=40):
    return [(fact.text, fact.kind) for fact in pin(brief, locate(brief, claims, True), age)]


def test_a_fact_that_is_not_in_the_brief_is_dropped():
    assert pinned("A Baker", ("baker", "job"), ("loves jazz", "hobby")) == [("Baker", "job")]


def test_words_that_the_model_skipped_are_pinned_anyway():
    assert pinned("A widowed baker, afraid of dogs", ("baker", "job")) == [
        ("A widowed", "widowed"),
        ("baker", "job"),
        ("afraid of dogs", "other"),
    ]


def test_a_phrase_cut_in_two_is_joined():
    claims = ("keeps bees", "hobby"), ("on a roof", "hobby")
    assert pinned("She keeps bees on a roof", *claims) == [("keeps bees on a roof", "hobby")]


def test_a_kind_that_reshapes_the_life_needs_words_that_bear_it_out():
    assert pinned("A mother", ("mother", "parent died")) == [("mother", "has children")]
    assert pinned("A cyclist", ("cyclist", "divorced")) == [("cyclist", "other")]


@pytest.mark.parametrize(
    ("brief", "claim", "kinds"),
    [
        ("A retired nurse", ("retired nurse", "job"), ["retired", "job"]),
        ("A retired widower", ("retired widower", "identity"), ["retired", "widowed"]),
        ("A single mother", ("single mother", "married"), ["single", "has children"]),
        ("A divorce lawyer", ("divorce lawyer", "job"), ["job"]),
        ("A retirement planner", ("retirement planner", "job"), ["job"]),
        ("cares for her widowed mother", ("cares for her widowed mother", "other"), ["other"]),
        ("no children", ("no children", "has children"), ["no children"]),
        ("A veteran who lost a leg in 2004", ("veteran", "identity"), ["identity"]),
    ],
)
def test_a_status_is_read_only_where_it_is_the_protagonists(brief, claim, kinds):
    facts = pinned(brief, claim)
    assert [kind for _, kind in facts] == kinds
    assert brief.endswith(facts[-1][0])


@pytest.mark.parametrize(
    ("brief", "age", "withheld"),
    [
        ("had sex at fifteen", 30, True),
        ("works as an escort", 15, True),
        ("works as an escort", 30, False),
        ("a same-sex marriage with 2 kids", 40, False),
    ],
)
def test_sexual_words_that_may_concern_a_minor_are_withheld(brief, age, withheld):
    assert must_withhold(brief, brief, age) is withheld


def test_past_the_limit_the_clearest_facts_stay():
    facts = pinned(", ".join(f"owns {'x' * n}" for n in range(3, 30)) + ", baker", ("baker", "job"))
    assert len(facts) == MAX_FACTS
    assert ("baker", "job") in facts


@pytest.mark.parametrize(
    ("text", "slips"),
    [
        ("In 1999 we left.", True),
        ("It was 1980.", False),
        ("It cost $1999, or 2000 dollars.", False),
    ],
)
def test_only_a_later_year_is_a_slip(text, slips):
    assert bool(later_year(text, 1980)) is slips


def test_names_match_as_whole_words():
    assert stranger("I met Ann's dog.", ["Ann"])
    assert not stranger("The Annual fair, with Joanna.", ["Ann"])
    assert stranger("我和小明去了。", ["小明"])


def test_a_stated_age_must_fall_in_the_memory():
    assert wrong_age("I was 12 then.", 20, 25)
    assert not wrong_age("I was 22, and I was 10 minutes late.", 20, 25)


def test_a_fact_is_reflected_by_other_forms_of_its_words():
    assert reflects("We fished all day.", "spends his free time fishing")
    assert reflects("The divorce came through.", "divorced")
    assert not reflects("I had some free time.", "spends his free time fishing")
