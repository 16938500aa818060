from pathlib import Path
from threading import Event

import pytest
from playwright.sync_api import expect

from memoryforge_graph.runs.request import forge_request
from memoryforge_graph.server import forging
from memoryforge_graph.server.guard import Access
from tests.biography.test_page import MARKUP, marked_up
from tests.lives import memory
from tests.server.conftest import ANSWER, KEY, answering
from tests.server.test_forging import begin
from tests.standin.server import HANG, completion
from tests.support import MARA, SCIENTIST, step_of
from tests.tools.test_secrets import TELLS

PHONE = {"viewport": {"width": 360, "height": 720}, "color_scheme": "dark"}
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    """Open the page. A script's error, a broken policy or a request elsewhere fails the test."""
    troubles, tabs = [], []

    def visit(served, fragment="", **options):
        tabs.append(tab := browser.new_page(**options))
        tab.on("pageerror", lambda error: troubles.append(error))
        tab.on("console", lambda line: "Failed to load" in line.text or troubles.append(line.text))
        tab.on("request", lambda sent: sent.url.startswith(served.url) or troubles.append(sent.url))
        tab.goto(f"{served.url}/{fragment}")
        return tab

    yield visit
    for tab in tabs:
        tab.close()
    assert troubles == []


def say(tab, text):
    tab.get_by_label("Your message").fill(text)
    tab.keyboard.press("Enter")


def tab_to(tab, target):
    for _ in range(20):
        if target.evaluate("target => target === document.activeElement"):
            return
        tab.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}.")


def test_the_life_that_is_shown_has_no_users_notes(serve, nora, nora_file):
    note = memory("note-1", "They keep a quokka.", "2026-06-15", source="conversation")
    nora.model_copy(update={"confided": {"ann": (note,)}}).save(nora_file)
    shown = serve().http.get("/api/life", params={"id": "nora"}).text
    assert ("Mullaghmore" in shown, "quokka" in shown) == (True, False)


@pytest.mark.browser
def test_by_keyboard_alone_one_chooses_talks_and_finds_a_memory(serve, visit, model):
    tab = visit(serve())
    tab_to(tab, tab.get_by_role("link", name="Nora"))
    tab.keyboard.press("Enter")
    tab_to(tab, tab.get_by_role("slider"))
    tab.keyboard.press("Home")
    for _ in range(12):
        tab.keyboard.press("ArrowRight")
    expect(tab.locator("#invitation")).to_contain_text("It is 1998. Nora has just turned 12")
    tab_to(tab, tab.get_by_label("Your message"))
    tab.keyboard.type("Did you ever go swimming?\n")
    expect(tab.locator(".answer")).to_have_text(ANSWER)
    expect(tab.locator(".memories summary")).to_contain_text(["Mullaghmore"])
    assert "Zoë" not in str(model.requests)
    for key in ("Shift+Tab", "Enter", "Tab", "Enter"):
        tab.keyboard.press(key)
    expect(tab.frame_locator("#life").locator("#memory-event-1")).to_be_focused()


@pytest.mark.browser
def test_each_age_has_a_conversation_that_outlasts_a_reload(serve, visit, model):
    tab = visit(serve(), "#life=nora&age=20")
    tab.get_by_role("button", name="earliest memory").click()
    expect(tab.locator(".memories")).to_have_count(1)
    tab.reload()
    say(tab, "And then?")
    expect(tab.locator(".memories")).to_have_count(2)
    assert model.requests[-1]["messages"][2] == {"role": "assistant", "content": ANSWER}
    tab.get_by_role("slider").fill("40")
    expect(tab.locator(".answer")).to_have_count(0)
    tab.get_by_role("slider").fill("20")
    tab.get_by_role("button", name="Start over").click()
    tab.reload()
    expect(tab.locator("#invitation")).to_be_visible()


@pytest.mark.browser
def test_on_a_phone_markup_stays_text_and_nothing_overflows(serve, visit, model, nora, nora_file):
    marked_up(nora).save(nora_file.with_name("<b>&age=3 #?.json"))
    model.intercept = lambda body: (200, completion(body, MARKUP))
    nora_file.unlink()
    tab, fits = visit(serve(), **PHONE), "document.documentElement.scrollWidth <= innerWidth"
    expect(tab.locator(".cards b")).to_contain_text(MARKUP)
    assert tab.evaluate(fits)
    tab.locator(".cards a").click()
    say(tab, f"Did you go swimming at Mullaghmore? {MARKUP}")
    expect(tab.locator(".answer")).to_have_text(MARKUP)
    tab.locator(".memories summary").first.click()
    assert tab.evaluate(fits)
    assert tab.locator("#person img").count() == 0
    tab.get_by_role("button", name="Find it in the life").first.click()
    expect(tab.frame_locator("#life").locator(".entry:focus")).to_be_in_viewport()
    expect(tab.locator("#talk")).to_be_hidden()
    tab.get_by_role("button", name="Talk").click()
    expect(tab.locator(".answer")).to_be_visible()


@pytest.mark.browser
def test_a_failed_or_stopped_answer_can_be_asked_for_again(serve, visit, model):
    tab = visit(serve(), "#life=nora")
    model.intercept = lambda _: (401, {"error": {"message": "No."}})
    say(tab, "Hello")
    expect(tab.locator(".failed")).to_contain_text("rejected the key")
    model.intercept = lambda _: HANG
    tab.get_by_role("button", name="Ask again").click()
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator(".failed")).to_contain_text("Stopped.")
    model.intercept = answering
    tab.get_by_role("button", name="Ask again").click()
    expect(tab.locator(".answer")).to_have_text([ANSWER])


@pytest.mark.browser
def test_the_page_asks_for_the_key_and_names_an_unknown_life(serve, visit):
    tab = visit(serve(access=Access(key=KEY)), "#life=nobody")
    for key, note in (("wrong", "Ask whoever"), (KEY, "not right")):
        expect(tab.locator("dialog[open]")).to_contain_text(note)
        tab.keyboard.type(f"{key}\n")
    expect(tab.get_by_role("alert")).to_contain_text("No life is served as 'nobody'")
    tab.get_by_role("link", name="Nora").click()
    expect(tab.frame_locator("#life").locator("h1")).to_contain_text("Nora")


@pytest.mark.browser
def test_a_new_life_is_watched_through_a_reload_and_then_met(serve, visit, model):
    go = Event()
    model.intercept = lambda _: None if go.wait(60) else HANG
    tab = visit(serve(forges=True))
    tab.get_by_label("How much to write").select_option("quick")
    tab.get_by_label("Describe someone new").fill(SCIENTIST)
    tab.keyboard.press("Enter")
    expect(tab.locator("#stages [aria-current]")).to_have_text("Person")
    tab.reload()
    expect(tab.locator("#forging h1")).to_have_text(SCIENTIST)
    go.set()
    tab.get_by_role("link", name="Meet them").click(timeout=120_000)
    expect(tab.frame_locator("#life").locator(".brief").first).to_have_text(SCIENTIST)


@pytest.mark.browser
def test_a_secret_is_behind_a_click(serve, visit):
    tab = visit(serve(Path("example:mara")), "#life=mara")
    life = tab.frame_locator("#life")
    expect(life.locator("h1")).to_contain_text("Mara")
    assert TELLS.findall(tab.inner_text("body") + life.locator("body").inner_text()) == []
    life.get_by_text("Show what Mara Voss hides").click()
    expect(life.locator("#secrets")).to_contain_text("falsified", use_inner_text=True)


@pytest.mark.browser
def test_a_life_with_a_secret_is_written_behind_a_click(serve, visit, model, monkeypatch):
    # The stand-in finds no secret in prose.
    monkeypatch.setattr(forging, "forge_request", lambda _, options: forge_request(MARA, options))
    model.intercept = lambda body: HANG if step_of(body) == "write_milestone" else None
    served = serve(forges=True)
    tab = visit(served, f"#forging={begin(served)}")
    summary = tab.get_by_text("This person has a secret")
    expect(summary).to_be_visible()
    expect(tab.locator("#forging h1")).to_have_text("Someone with a secret")
    expect(tab.locator("#cast")).to_be_hidden()
    summary.click()
    expect(tab.locator("#cast")).to_contain_text("Ruth Adler", use_inner_text=True)
