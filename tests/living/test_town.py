import json
import re

import pytest

from memoryforge_graph import Life, MemoryForgeError, live, town
from memoryforge_graph.life.checks import check
from memoryforge_graph.living.chronicle import Chronicle, TownDay, chronicle_of
from tests.lives import memory, remembering
from tests.standin import StandInChat
from tests.support import ROOT, about, step_of

NAMES = ("Ada <b>Voss", "Bea Lind", "Cy Marsh", "Di Okoro")
PARTY = "a harvest party"


@pytest.fixture
def files(tmp_path):
    for name in NAMES:
        given = name.split()[0]
        life = remembering([memory("event-1", f"I hid {given}-gold.", "2005-05-05")], id=given)
        profile = life.profile.model_copy(update={"name": name, "given_name": given})
        life.model_copy(update={"profile": profile}).save(tmp_path / f"{given}.json")
    return sorted(tmp_path.glob("*.json"))


def townsfolk(evenings=None, says=None):
    """A model whose people accept every invitation, and spend their evenings as `evenings` says."""

    def edit(request, reply):
        prompt = request[-1]["content"]
        if step_of(request) == "day_plan":
            day = re.search(r"Today is (\w+)", prompt)[1]
            where = (evenings or {}).get((prompt.split()[0], day), "the inn")
            at_home = {"where": "home", "doing": "resting"}
            evening = {"where": where, "doing": "strolling"}
            return json.dumps({"morning": at_home, "afternoon": at_home, "evening": evening})
        if says and step_of(request) == "town_line":
            return json.dumps({"says": says})
        return reply.replace('"will_go": false', '"will_go": true')

    return StandInChat(edit=edit)


def held(files, out, model, days=2, **more):
    usual = {"places": ["the inn", "the quay", "the mill"], "intention": PARTY, "seed": 1}
    return town(files, days, out, model=model, detail="quick", **usual | more)


@pytest.mark.slow
def test_news_passes_from_mouth_to_mouth_and_those_who_heard_come(files, tmp_path):
    evenings = {("Cy", "Tuesday"): "the quay", ("Ada", "Wednesday"): "the quay"}
    evenings |= {("Di", day): "the mill" for day in ("Tuesday", "Wednesday")}
    before = [file.read_bytes() for file in files]
    told = held(files, out := tmp_path / "town", model := townsfolk(evenings))

    ada, bea, cy, di = NAMES
    assert {who: h.source for who, h in told.heard.items()} == {ada: None, bea: ada, cy: bea}
    assert (told.came, told.by_chance, told.unsourced) == ((ada, bea, cy), (), {})
    assert not any("harvest" in str(r) for r in model.seen if about(r, "Di Okoro, a"))
    report = (out / "report.txt").read_text()
    assert f"{cy} heard from {bea}" in report
    assert f"Never heard: {di}" in report
    page = (out / "town.html").read_text()
    assert "Ada &lt;b&gt;Voss" in page
    assert not re.search("<b>Voss|https?://|<script", page)

    assert [file.read_bytes() for file in files] == before
    copies = [Life.load(file) for file in sorted((out / "lives").glob("*.json"))]
    assert [(life.copy_of, life.living.days) for life in copies] == [(f.stem, 2) for f in files]
    assert not [f for life in copies for f in check(life) if f.severity == "error"]


def test_each_speaks_from_and_remembers_their_own_side(files, tmp_path):
    told = held(files[:2], tmp_path / "town", model := townsfolk(), 1, in_place=True)
    [talk] = told.days[0].talks
    lines = [str(request) for request in model.seen if step_of(request) == "town_line"]
    assert {tuple(re.findall(r"You are ([A-Z]\w+) .*?(\w+)-gold", x)[0]) for x in lines} == {
        ("Ada", "Ada"),
        ("Bea", "Bea"),
    }
    for file, own, other in zip(files, NAMES[:2], NAMES[1::-1], strict=False):
        assert talk.remembered[own] in file.read_text()
        assert talk.remembered[other] not in file.read_text()


def test_news_that_is_not_spoken_does_not_pass(files, tmp_path):
    told = held(files[:2], tmp_path / "town", townsfolk(says="The harvest was poor."), 1)
    assert (list(told.heard), told.by_chance) == ([NAMES[0]], (NAMES[1],))


def test_someone_who_declined_and_was_there_anyway_did_not_come(files, tmp_path):
    model = townsfolk()
    accepts = model.edit
    model.edit = lambda r, x: accepts(r, x).replace('"will_go": true', '"will_go": false')
    told = held(files[:2], tmp_path / "town", model, 1)
    assert (tuple(told.heard), told.came, told.by_chance) == (NAMES[:2], NAMES[:1], NAMES[1:2])


def test_a_line_in_the_name_of_the_other_is_asked_for_again(files, tmp_path):
    model = townsfolk()
    usual = model.edit

    def edit(request, reply):
        slips = step_of(request) == "town_line" and not about(request, "your words, not")
        return '{"says": "Bea: Fine weather."}' if slips else usual(request, reply)

    model.edit = edit
    told = held(files[1:3], tmp_path / "town", model, days=1, intention=None)
    assert not [line for line in told.days[0].talks[0].lines if "Bea:" in line.text]


def test_knowing_without_a_source_is_reported(files, tmp_path):
    model = townsfolk({("Bea", "Tuesday"): "the mill"})
    plans, slip = model.edit, {"memory": "I thought of the harvest party."}
    model.edit = lambda r, x: (
        json.dumps(json.loads(x) | slip) if step_of(r) == "observation" else plans(r, x)
    )
    assert list(held(files[:2], tmp_path / "town", model, 1).unsourced) == [NAMES[1]]


@pytest.mark.slow
def test_a_stopped_town_continues_to_the_same_end(files, tmp_path):
    whole = held(files[:3], tmp_path / "a", townsfolk())
    for budget in (12, 33):
        with pytest.raises(MemoryForgeError, match="budget"):
            held(files[:3], tmp_path / "b", townsfolk(), call_budget=budget)
    assert held(files[:3], tmp_path / "b", townsfolk()) == whole


def test_the_files_of_release_0_2_open_whole(tmp_path):
    folder = ROOT / "tests/samples/town-0.2"
    chronicle = Chronicle.model_validate_json((folder / "town.json").read_text())
    day = TownDay.load(old := folder / "days/2026-06-16.json")
    assert day.talks
    assert chronicle_of([day], chronicle.places, chronicle.intention) == chronicle
    day.save(new := tmp_path / "day.json")
    assert json.loads(new.read_text()) == {"format_version": 1} | json.loads(old.read_text())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format_version": 2}, "version 2.*Upgrade"), ({"talks": 3}, "not the log of a town's day")],
)
def test_an_unreadable_log_is_refused_before_any_call(files, tmp_path, change, cause):
    with pytest.raises(MemoryForgeError, match="budget"):
        held(files[:2], out := tmp_path / "town", townsfolk(), call_budget=16)
    [log] = (out / "days").iterdir()
    saved = log.read_text()
    log.write_text(json.dumps(json.loads(saved) | change))
    with pytest.raises(MemoryForgeError, match=cause):
        held(files[:2], out, model := townsfolk())
    assert not model.seen
    log.write_text(saved)
    assert len(held(files[:2], out, model).days) == 2


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"intention": {"what": PARTY, "host": "Zed"}}, "must be just one of"),
        ({"intention": {"what": PARTY, "day": 3}}, "from 1 to 2"),
        ({"intention": "a"}, "in a few words"),
        ({"places": ["Home"]}, "of their own"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(files, tmp_path, wrong, cause):
    with pytest.raises(MemoryForgeError, match=cause):
        held(files, tmp_path / "town", StandInChat(), **wrong)
    assert not (tmp_path / "town").exists()


def test_the_command(run, server, files):
    model = ("--model", "openai:stand-in", "--base-url", server.url, "--detail", "quick")
    wish = ("--intention", PARTY, "--host", "bea", "--at", "the barn")
    code, said, _ = run("town", *files[:2], "--days", 1, "-o", "town", *wish, *model)
    assert code == 0
    assert "Bea Lind planned a harvest party: the barn, 2026-06-16, 19:00." in said


def test_a_life_in_the_way_of_a_copy_is_kept(files, tmp_path):
    (mine := tmp_path / "town/lives/bea-lind.json").parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(MemoryForgeError, match="already exists"):
        held(files, tmp_path / "town", townsfolk())
    assert mine.read_text() == "mine"


@pytest.mark.slow
def test_a_day_that_another_run_has_lived_is_not_dropped_in_silence(files, tmp_path):
    with pytest.raises(MemoryForgeError, match="budget"):
        held(files[:2], tmp_path / "town", townsfolk(), 1, in_place=True, call_budget=3)
    live(files[0], 1, model=StandInChat(), detail="quick")
    with pytest.raises(MemoryForgeError, match="Another run has taken"):
        held(files[:2], tmp_path / "town", townsfolk(), 1, in_place=True)


def test_someone_invited_while_it_lasts_still_came(files, tmp_path):
    wish = {"what": PARTY, "hour": 17}
    told = held(files[:2], tmp_path / "town", townsfolk(), 1, intention=wish)
    assert (told.heard[NAMES[1]].hour, told.came) == (17, NAMES[:2])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ('Bea: "Fine weather."', "Fine weather."),
        ('"Fine weather.', "Fine weather."),
        ("Bea Lind: Fine weather.", "Fine weather."),
        ('"Fine" is what I call it.', '"Fine" is what I call it.'),
    ],
)
def test_a_line_holds_only_what_was_spoken(files, tmp_path, written, spoken):
    told = held(files[1:3], tmp_path / "town", townsfolk(says=written), days=1, intention=None)
    lines = told.days[0].talks[0].lines
    assert {line.text for line in lines if line.who == "Bea Lind"} == {spoken}


@pytest.mark.slow
@pytest.mark.parametrize("intention", [PARTY, {"what": PARTY, "place": "the barn"}])
def test_a_few_people_share_one_place_and_so_meet(files, tmp_path, intention):
    told = held(files[:2], tmp_path / "town", StandInChat(), places=(), intention=intention)
    assert all(day.talks for day in told.days)
