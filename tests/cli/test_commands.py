import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest

from memoryforge_graph import Brief, Life, __version__
from memoryforge_graph.cli.app import app
from memoryforge_graph.cli.commands.forge import default_file
from memoryforge_graph.life.provenance import Usage
from tests.standin.server import completion
from tests.support import ROOT, SCIENTIST, TRUCKER, each_window, step_of


def test_the_version_is_shown(run):
    assert run("--version") == (0, f"memoryforge {__version__}", "")


@pytest.mark.slow
def test_forge_shows_each_memory_and_prints_the_file(run, server, monkeypatch):
    monkeypatch.setenv("MEMORYFORGE_MODEL", "openai:stand-in")
    monkeypatch.setenv("MEMORYFORGE_BASE_URL", server.url)
    code, file, progress = run("forge", "--detail", "quick", SCIENTIST)
    assert (code, file) == (0, str(default_file(Brief(SCIENTIST))))
    assert all(memory.text in progress for memory in Life.load(file).memories)
    assert "organizer: plan period" in progress
    assert run("check", file) == (0, f"{file}: errors: 0, warnings: 0", "")
    assert run("forge", "--detail", "quick", SCIENTIST)[0] == 2


@pytest.mark.slow
@each_window
def test_forge_shows_the_people_and_threads_as_they_are_made(run, server, window):
    served = ("--model", "stand-in", "--base-url", server.url, "--window", window or 4096)
    code, file, progress = run("forge", TRUCKER, "--detail", "quick", "--seed", 1, *served)
    life = Life.load(file)
    before_threads, _, rest = progress.partition("organizer: plan threads")
    before_milestones = rest.partition("organizer: write milestones")[0]
    assert (code, bool(life.people), bool(life.threads)) == (0, True, True)
    assert [p.name for p in life.people if f"{p.name}, {p.relation}," not in before_threads] == []
    assert [t.id for t in life.threads if f"{t.title} {t.about}" not in before_milestones] == []


@pytest.mark.slow
def test_what_the_life_lacks_of_the_brief_is_printed_last(run, server):
    def doubt(body):
        lacks = {"claim_1": {"reason": "There is no lab.", "verdict": "lacks"}}
        asked = step_of(body) == "judge_claims" and body["messages"][-1]["content"]
        return asked and ": scientist" in asked and (200, completion(body, json.dumps(lacks)))

    server.intercept = doubt
    served = ("--model", "stand-in", "--base-url", server.url)
    code, file, progress = run("forge", SCIENTIST, "--detail", "quick", *served)
    [warning] = Life.load(file).warnings
    assert (code, warning.code) == (0, "brief-lacking")
    assert '"scientist": There is no lab.' in progress.rpartition(" total ")[2]


def test_a_brief_that_contradicts_itself_exits_2_and_names_both_statements(run, server):
    father = {"name": "Henrik Voss", "relation": "father", "death_date": 1960}
    Path("brief.json").write_text(json.dumps({"birth_date": "1974-03-09", "people": [father]}))
    served = ("--model", "stand-in", "--base-url", server.url)
    code, output, message = run("forge", "--brief-file", "brief.json", *served)
    assert (code, output) == (2, "")
    assert ("born 1974-03-09" in message, "Henrik Voss (died 1960)" in message) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "empty"),
        ([" \n…"], "empty"),
        (["x" * 20_001], "20,001 characters"),
        (["bad \udcff byte"], "UTF-8"),
        (["A 2-year-old"], "from 3 to 120"),
        (["A 150-year-old"], "from 3 to 120"),
        (["A 30-year-old", "--birth-date", "1950-01-01"], "does not give an age of 30"),
        (["A baker", "--episode-years", "0"], "episode_years"),
        (["A baker", "--as-of", "0020-01-01"], "year 20"),
        (["A baker", "--detail", "huge"], "huge"),
        (["A baker", "-o", "."], "is a folder"),
    ],
)
def test_wrong_input_exits_2_before_any_model_is_opened(run, tmp_path, arguments, cause):
    code, output, message = run("forge", *arguments, "--model", "local:never-opened.gguf")
    assert (code, output) == (2, "")
    assert cause in message
    assert list(tmp_path.iterdir()) == []


def test_a_failed_run_exits_1_and_says_how_to_continue(run, server):
    server.intercept = lambda _: (401, {"error": {"message": "no"}})
    code, _, message = run("forge", "a baker", "--model", "stand-in", "--base-url", server.url)
    assert code == 1
    assert "rejected the key (401)" in message
    assert "Run the same command" in message


def test_only_errors_make_check_exit_1(run, life):
    first, *others = life.memories
    for change, code, line in [
        ({"text": "It was 2030."}, 0, "warning"),
        ({"period_id": "x"}, 1, "error"),
    ]:
        life.model_copy(update={"memories": (first.model_copy(update=change), *others)}).save(
            "l.json"
        )
        result = run("check", "l.json")
        assert result[0] == code
        assert f"{line} {first.id}:" in result[1]
    assert run("check", "missing.json")[0] == 2


def test_show_prints_every_memory_and_keeps_text_as_text(run, life):
    life.model_copy(update={"brief": "[red]loud[/red] \x1b[2J :smile:"}).save("life.json")
    code, output, _ = run("show", "life.json")
    assert code == 0
    assert "[red]loud[/red] [2J :smile:" in output
    assert all(memory.text in output for memory in life.memories)
    assert all(turn.text in output for memory in life.memories for turn in memory.turns)


@pytest.mark.parametrize("brief", ["../../etc/passwd", "a/b\\c:*?", "成都" * 200])
def test_the_default_file_is_a_plain_short_name(brief):
    name = str(default_file(Brief(brief)))
    assert name.removesuffix(".json").replace("-", "").isalnum()
    assert len(name.encode()) < 220


@pytest.mark.faults
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("signal_name", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_the_same_command_continues_after_a_signal(run, server, tmp_path, signal_name, code):
    waiting, release = Event(), Event()

    def hang_in_a_scene(body):
        if step_of(body) == "protagonist" and not waiting.is_set():
            waiting.set()
            release.wait(60)

    server.intercept = hang_in_a_scene
    out = tmp_path / "life.json"
    arguments = ["forge", SCIENTIST, "-o", out, "--detail", "quick", "--seed", "1"]
    arguments += ["--model", "openai:stand-in", "--base-url", server.url]
    command = [sys.executable, "-m", "tests.cli.launch", *arguments]
    with subprocess.Popen(
        command, cwd=ROOT, stderr=subprocess.DEVNULL, preexec_fn=heed_ctrl_c
    ) as process:
        assert waiting.wait(60)
        process.send_signal(getattr(signal, signal_name))
        assert process.wait(30) == code
    release.set()
    assert run(*arguments)[0] == 0
    life = Life.load(out)
    assert len(server.requests) == sum(usage.calls for usage in life.provenance.usage.values()) + 1


def heed_ctrl_c():
    """A test run started in the background passes on an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def forging(run, server):
    served = ["--model", "openai:stand-in", "--base-url", server.url]
    return lambda *more: run("forge", "a child of 6", "-o", "l.json", "--seed", 1, *served, *more)


@pytest.mark.slow
def test_a_dry_run_needs_no_model_and_writes_nothing(run, tmp_path):
    prices = ["--input-price", 1000, "--output-price", 0]
    code, table, _ = run("forge", SCIENTIST, "--dry-run", "--model", "local:none.gguf", *prices)
    *_, prompt_tokens, _, cost = table.replace(",", "").split()
    assert (code, list(tmp_path.iterdir())) == (0, [])
    assert float(cost) == int(prompt_tokens) / 1000
    assert run("forge", SCIENTIST, "--dry-run", *prices[:2])[0] == 2


def test_a_dry_run_follows_the_window(run):
    small, large = (run("forge", TRUCKER, "--dry-run", "--window", n)[1] for n in (4096, 100_000))
    assert run("forge", TRUCKER, "--dry-run")[1] == small != large


@pytest.mark.slow
def test_a_budget_stop_and_the_end_both_show_the_cost_by_stage(forging):
    code, _, told = forging("--call-budget", 3)
    assert code == 1
    assert re.search(r"context 3 [\d,]+ 0 [\d,]+ 0:\d\d total 3 .*budget of 3 is spent", told)
    code, _, told = forging("--input-price", 2, "--output-price", 8)
    spent = sum(Life.load("l.json").provenance.usage.values(), Usage())
    cost = (2 * spent.prompt_tokens + 8 * spent.generated_tokens) / 1e6
    assert re.search(rf"total {spent.calls} {spent.prompt_tokens:,} .* {cost:.4f} Forged", told)
    assert re.search(r"simulator: modulator \d+ calls, [\d,]+ tokens, cost 0\.\d+", told)


@pytest.mark.slow
def test_review_pauses_and_verbose_shows_each_exchange(forging, server):
    code, file, told = forging("--review", "--verbose")
    assert (code, file) == (0, "l.json.plan.json")
    assert told.count("--- reply") == len(server.requests)
    assert "=== read_statements" in told
    code, file, told = forging("--review")
    assert (code, file, "--- reply" in told) == (0, "l.json", False)


def test_correct_lists_what_it_touched(run, server):
    shutil.copy(ROOT / "tests/samples/truck-driver.json", "l.json")
    served = ["--model", "openai:stand-in", "--base-url", server.url]
    code, listed, _ = run("correct", "l.json", "His mother is called Opal", *served)
    assert code == 0
    assert "People touched: 1 mother, changed name was: Martha Jones name: Opal Jones" in listed
    assert "text was: Martha and I used to fish" in listed


def test_help_lists_each_command_once_under_its_task(run):
    code, shown, _ = run("--help")
    assert code == 0
    assert "Edit a life: correct Change a fact, and rewrite the memories that it affects." in shown
    for command in app.registered_commands:
        assert shown.count(f"{command.name} {command.callback.__doc__.splitlines()[0]}") == 1
