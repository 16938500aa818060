import pytest

from memoryforge_graph.planning.canon.statements import locate
from memoryforge_graph.text.english.sexual_content import must_withhold
from memoryforge_graph.text.prose_checks import later_year, reflects, stranger, wrong_age


def located(brief, *quoted):
    return [(brief[start:end], number) for start, end, number in locate(brief, quoted)]


def test_a_fact_that_is_not_in_the_brief_is_dropped():
    assert located("A Baker", "baker", "loves jazz") == [("Baker", 0)]


def test_words_that_the_model_skipped_are_kept_anyway():
    assert located("A widowed baker, afraid of dogs", "baker") == [
        ("A widowed", None),
        ("baker", 0),
        ("afraid of dogs", None),
    ]


def test_a_brief_may_have_any_number_of_facts():
    assert len(located(", ".join(f"owns {'x' * n}" for n in range(3, 43)))) == 40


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
