import html
import re
import shutil
from typing import get_args

import pytest

from memoryforge_graph import Life
from memoryforge_graph.biography.page import page
from memoryforge_graph.life.records import Finding
from memoryforge_graph.text.english.relations import Role
from tests.lives import MEMORIES, remembering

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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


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
