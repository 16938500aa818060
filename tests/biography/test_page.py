import html
import re
from itertools import pairwise
from typing import get_args

import pytest

from memoryforge_graph import Life
from memoryforge_graph.biography.page import page
from memoryforge_graph.life.records import Finding
from memoryforge_graph.living.chronicle import Chronicle
from memoryforge_graph.living.town_page import town_page
from memoryforge_graph.text.english.relations import Role
from tests.lives import MEMORIES, memory, remembering
from tests.support import ROOT

MARKUP = """"'></title></script><img src=x onerror="document.title='ran'">{{ 7 * 7 }}"""
_NOT_PROSE = re.compile(r"\d{4}-\d\d-\d\d|female|male|nonbinary|forged|warning")


def marked_up(life):
    """The life with markup at the end of every free text, ids included."""
    fixed = ("stage", "education", "status")

    def visit(value, key=""):
        if isinstance(value, dict):
            return {name: visit(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [visit(item) for item in value]
        free = isinstance(value, str) and key not in fixed and not _NOT_PROSE.fullmatch(value)
        free = free and not (key == "role" and value in get_args(Role))
        return value + MARKUP if free else value

    warning = Finding(severity="warning", code="x", record="event-1", message="doubtful")
    return Life.model_validate(
        visit(life.model_copy(update={"warnings": (warning,)}).model_dump(mode="json"))
    )


@pytest.fixture
def visit(browser):
    """Open a document. Any request or error of the page fails the test."""
    troubles = []

    def visit(document, **options):
        tab = browser.new_page(offline=True, **options)
        for event in ("request", "pageerror", "console"):
            tab.on(event, lambda trouble: troubles.append(trouble))
        tab.set_content(document)
        return tab

    yield visit
    assert troubles == []


def test_the_page_holds_every_memory_turn_milestone_and_person(life):
    text = html.unescape(page(life))
    turns = [turn for memory in life.memories for turn in memory.turns]
    wanted = [record.text for record in (*life.memories, *turns)]
    wanted += [turn.thought for turn in turns if turn.thought]
    wanted += [record.name for record in (*life.people, *life.milestones)]
    assert [part for part in wanted if part not in text] == []


def test_text_stays_text(life):
    document = page(marked_up(life))
    assert ("<img" in document, document.count("</script>")) == (False, 1)
    assert html.unescape(document).count(MARKUP) > 100


def test_a_memory_whose_ids_lead_nowhere_is_still_shown():
    stray = MEMORIES[1].model_copy(update={"period_id": "gone", "people": ("gone",)})
    assert stray.text in page(remembering([stray]))


@pytest.mark.browser
def test_search_narrows_the_page_and_a_link_restores_it(visit, nora):
    tab = visit(page(nora))
    everything = tab.locator("article:visible").count()
    tab.get_by_label("Search this life").fill("ZEPPELIN zoe")
    assert tab.locator("article:visible").count() == tab.locator("section:visible").count() == 1
    assert tab.get_by_text("Thinks: Not the van.").is_visible()
    assert tab.locator("#found").inner_text() == "1 found"
    tab.locator("article:visible").get_by_text("Zoë, wife").click()
    assert tab.locator("article:visible").count() == everything
    assert 0 < tab.locator("#person-spouse").bounding_box()["y"] < tab.viewport_size["height"]


@pytest.mark.browser
def test_a_phone_in_dark_mode_shows_markup_as_text_without_scrolling_sideways(visit, life):
    tab = visit(page(marked_up(life)), viewport={"width": 340, "height": 700}, color_scheme="dark")
    assert tab.title() == f"{life.profile.name}{MARKUP}: a synthetic life"
    assert tab.locator("img").count() == 0
    assert "doubtful" in tab.locator("#warnings").inner_text()
    assert tab.evaluate("document.documentElement.scrollWidth") == 340
    colours = tab.evaluate("(s => [s.backgroundColor, s.color])(getComputedStyle(document.body))")
    paper, ink = (int(re.search(r"\d+", colour)[0]) for colour in colours)
    assert paper < 60 < 200 < ink


@pytest.mark.browser
def test_the_notebook_display_is_the_same_working_page(visit, nora):
    frame = visit(nora._repr_html_()).frame_locator("iframe")
    frame.get_by_label("Search this life").fill("soda")
    assert frame.locator("article:visible").count() == 1
    frame.get_by_role("link", name="People").click()
    assert frame.get_by_text("Maeve Quinn").is_visible()


@pytest.fixture(scope="module")
def mara():
    return Life.load("example:mara").model_copy(update={"secrets": ()})  # So that all is shown.


@pytest.fixture
def opened(browser, tmp_path):
    """Open a life's page as a file, since that has a history."""
    errors = []

    def opened(life, **options):
        (file := tmp_path / "life.html").write_text(page(life), "utf-8")
        tab = browser.new_page(offline=True, **options)
        tab.on("pageerror", errors.append)
        tab.goto(file.as_uri())
        return tab

    yield opened
    assert errors == []


def found(tab, query):
    """The ids of the memories that a search shows, and the words that it marks."""
    tab.get_by_label("Search this life").fill(query)
    ids = tab.locator(".entry:visible").evaluate_all("all => all.map(e => e.id.slice(7))")
    return ids, tab.locator(".entry mark:visible").all_inner_texts()


def is_on_screen(tab, locator):
    bar = tab.locator("nav").bounding_box()
    return bar["y"] + bar["height"] <= locator.bounding_box()["y"] < tab.viewport_size["height"]


def test_the_page_holds_the_threads_and_hindsight_and_each_link_leads_somewhere(mara):
    document = page(mara)
    wanted = [
        part for thread in mara.threads for part in (thread.title, thread.about, thread.story)
    ]
    wanted += [told.hindsight for told in mara.memories if told.hindsight]
    text = html.unescape(document)
    assert [part for part in wanted if part not in text] == []
    overview = re.search(r'id="milestones".*?</section>', document, re.S)[0]
    assert overview.count("<a ") == len(mara.milestones)
    assert set(re.findall(r'href="#(.+?)"', document)) <= set(re.findall(r' id="(.+?)"', document))


def test_the_labels_are_a_readers_words():
    driver = Life.load(ROOT / "tests/samples/truck-driver.json")
    labels = set(re.findall(r'class="kind"[^>]*>(.*?)<', page(driver)))
    assert {"Married", "Every week", "These years", "Milestone"} <= labels
    assert "pastime test" in {milestone.type for milestone in driver.milestones}
    assert "pastime test" not in page(driver)


@pytest.mark.parametrize(
    ("language", "tag"),
    [
        ("English (UK)", "en"),
        ("Español", "es"),
        ("pt_BR", "pt-BR"),
        ("中文", "zh"),
        ("Elvish", "und"),
    ],
)
def test_the_page_states_its_language(nora, language, tag):
    assert f'<html lang="{tag}">' in page(nora.model_copy(update={"language": language}))


def test_a_towns_page_has_a_language_and_its_stays_have_ends():
    told = Chronicle.model_validate_json((ROOT / "tests/samples/town-0.2/town.json").read_text())
    document = html.unescape(town_page(told, "German"))
    assert '<html lang="de">' in document
    for first, second in pairwise(next(iter(told.days[0].stays.values()))):
        assert f"{first.first}:00\u2013{second.first}:00 {first.place}" in document


@pytest.mark.browser
def test_search_finds_whole_words_in_any_form_and_the_years_of_a_span(opened):
    life = remembering(
        [
            memory("event-1", "Tim and Enzo fished by the road.", "1994-07-02"),
            memory("event-2", "That time Lorenzo went abroad.", "2000-05-05"),
            memory("habit-1", "I sat on the pier.", "1996-01-01", "2008-01-01", title="Fishing"),
            memory("event-3", "She asked me to marry her. 我们在海边结婚。", "2015-09-12"),
        ]
    )
    periods = [period.model_copy(update={"title": "The road"}) for period in life.periods]
    tab = opened(life.model_copy(update={"periods": periods, "milestones": ()}))
    for word in ("Tim", "Enzo", "road"):
        assert found(tab, word) == (["event-1"], [word])
    for form in ("fishing", "fish", "FISHES"):
        assert found(tab, form) == (["event-1", "habit-1"], ["fished", "Fishing"])
    assert found(tab, "Tim's roads") == (["event-1"], ["Tim", "road"])
    assert found(tab, "married") == (["event-3"], ["marry"])
    assert found(tab, "海边") == (["event-3"], ["海边"])
    assert found(tab, "2000")[0] == ["habit-1", "event-2"]
    assert found(tab, "1990s")[0] == ["event-1", "habit-1"]
    assert (found(tab, "Loren"), tab.locator("#found").inner_text()) == (([], []), "Nothing found")
    assert len(found(tab, "")[0]) == 4


@pytest.mark.browser
def test_search_finds_an_occasion_and_opens_a_closed_scene(opened, nora):
    driver = Life.load(ROOT / "tests/samples/truck-driver.json")
    [wedding] = (m.id for m in driver.memories if m.title == "The cracked wedding cake")
    assert wedding in found(opened(driver), "marriage")[0]
    tab = opened(nora)
    tab.get_by_text("The scene").click()
    assert not tab.get_by_text("zeppelin").is_visible()
    assert found(tab, "zeppelins") == (["episode-1"], ["zeppelin"])


@pytest.mark.browser
def test_a_person_leads_to_their_memories_and_back_returns_to_the_search(opened, mara):
    tab = opened(mara)
    results = found(tab, "sardines Ruth")[0]
    chip = tab.locator(".entry:visible").get_by_role("link", name="Ruth, wife").last
    chip.click()
    card = tab.locator(".card:focus")
    assert "married 2015" in card.inner_text()
    assert is_on_screen(tab, card)
    card.get_by_role("link", name="No Corrections").click()
    assert tab.locator(".entry:focus h3").inner_text() == "No Corrections"
    tab.go_back()
    tab.go_back()
    tab.locator("a:focus", has_text="Ruth, wife").wait_for()
    assert tab.get_by_label("Search this life").input_value() == "sardines Ruth"
    assert tab.locator(".entry:visible").count() == len(results)
    assert is_on_screen(tab, tab.locator("a:focus"))


@pytest.mark.browser
def test_a_search_starts_at_its_first_result_and_the_box_always_agrees_with_the_list(opened, mara):
    tab = opened(mara)
    everything = tab.locator(".entry:visible").count()
    tab.get_by_role("link", name="People", exact=True).click()
    tab.keyboard.type("/pilot")
    results = tab.locator(".entry:visible").count()
    assert 0 < results < everything
    assert is_on_screen(tab, tab.locator(".entry:visible").first)

    def state():
        return tab.locator("#search").input_value(), tab.locator(".entry:visible").count()

    tab.go_back()
    assert state() == ("", everything)
    tab.go_forward()
    assert state() == ("pilot", results)
    tab.reload()
    assert state() == ("pilot", results)
    tab.goto("about:blank")
    tab.go_back()
    assert state() == ("pilot", results)


@pytest.mark.browser
def test_the_keyboard_goes_on_from_where_a_link_led(opened, mara):
    tab = opened(mara)
    tab.get_by_role("link", name="Threads", exact=True).press("Enter")
    tab.keyboard.press("Tab")
    assert tab.locator("#threads summary:focus").count() == 1
    tab.keyboard.press("Enter")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert mara.threads[0].title in tab.locator(".entry:focus").inner_text()
    assert is_on_screen(tab, tab.locator(".entry:focus"))


@pytest.mark.browser
def test_on_a_phone_the_ages_are_whole_and_named(opened, mara):
    tab = opened(mara, viewport={"width": 390, "height": 800})
    ages = tab.get_by_role("group", name="by the age").get_by_role("link")
    assert ages.count() == len(mara.periods)
    assert ages.evaluate_all("all => all.every(a => a.scrollWidth <= a.clientWidth)")
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
