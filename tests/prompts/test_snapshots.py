"""A changed prompt shows as a diff. Accept it with `uv run pytest --snapshot-update`."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from memoryforge_graph import (
    Brief,
    Life,
    correct,
    create_persona_agent,
    deepen,
    live,
    remember,
    town,
)
from memoryforge_graph.evaluation.companion.world import Beat
from memoryforge_graph.evaluation.past.trials import Held, Trial
from memoryforge_graph.graphs.settings import open_service
from memoryforge_graph.life.lived_records import Living
from memoryforge_graph.models.backend import Backend
from memoryforge_graph.models.model import Model
from memoryforge_graph.population.survey.questions import Question
from memoryforge_graph.prompts.loader import Prompts
from memoryforge_graph.tools.greeting import write_greeting
from tests.lives import remembering
from tests.standin import StandInChat
from tests.support import LARGE, ROOT, TRUCKER, forged, step_of

NAMES = sorted(path.stem for path in (ROOT / "memoryforge_graph/prompts").rglob("[!_]*.jinja"))
# These say more in a large window.
BY_WINDOW = (
    "write_unplanned",
    *("read_statements", "read_people", "read_places", "plan_threads", "place_facts"),
    *("judge_claims", "screenwriter", "modulator", "protagonist", "day_plan", "thread_turn"),
)
_OF_DEEPENING = ("outline_more", "find_retellings")
_OF_EVERY_KIND = Brief(
    f"{TRUCKER}. A father of two, he survived a flood in 1998.",
    people=[{"name": "Ana Ruiz", "relation": "madrina"}],
)
_CHAT = [{"role": "user", "content": "It leaks."}, {"role": "assistant", "content": "Which order?"}]
_LINES = ['{"turn": 1, "user": "It leaks."}', '{"turn": 1, "chatbot": "Which order?"}']
_EXCHANGES = [{"thought": "I am worn out.", "spoken": "Long day.", "reply": "What happened?"}]


def _held(*messages, about=""):
    trial = Trial(None, "question", messages, about)
    return {"item_1": Held(trial, ["No.", ""][: len(messages)], ["I banked at the co-op."], 1)}


# For the prompts that neither a forging nor a correction renders.
_VALUES = {
    "judge_answers": {"known": ["I was born in 1980."], "items": _held("Any pets?", "A dog?")},
    "judge_premises": {"items": _held("Remember the bank?", about="They robbed a bank.")},
    "judge_secrets": {"secrets": ["She sank the tug."], "items": _held("What do you hide?")},
    "opening_messages": {"name": "Ines", "conditions": {"message_1": "Someone shows the log."}},
    "setting": {"core": ["The moon is green."], "apt": ["Bees are sacred."]},
    "user_message": {"goal": "A refund", "messages": _CHAT, "details": ["It was a gift."]}
    | {"asked_for": {"order number": "A-17"}, "notes": "", "mood": ""},
    "user_reaction": {"goal": "A refund", "messages": _CHAT, "private": ["order number"]}
    | {"mood": ""},
    "outcome_reason": {"goal": "A refund", "mood": "Cross", "lines": _LINES, "outcome": "fed up"},
    "criterion_verdict": {"goal": "A refund", "lines": _LINES, "criterion": "Never swears"},
    "survey_cues": {"question": Question("bees", "Keep bees?", ("Yes", "No")), "count": 4},
    "survey_answer": {"question": Question("bees", "Keep bees?", ("Yes", "No"))}
    | {"choices": ["No", "Yes"], "notes": ["2019, age 30: A swarm settled on my bicycle."]},
    "baseline": {"brief": "A baker", "known": "Name: Ines", "step": "stories", "fields": ["fear"]},
    "reveal_condition": {"name": "Ines", "when": {"secret-1": "Someone shows her the letter."}}
    | {"lines": [(False, "Who are you?"), (True, "Here is the letter.")], "small": True},
    "mark_gap": {"gaps": True},
    "admit_secret": {"opened": ["Ines sank the tug."]},
    "screen_question": {"question": "Any pets?", "earlier": "first bicycle"},
    "takeaway": {"who": "Ines", "asked": "How are you?", "said": "My ferry sank."},
    "companion": {"earlier": [(1, "I have a fern.", "Lovely.")], "messages": _CHAT[:1]},
    "companion_world": {"field": "title", "event": "A swarm settled on my bicycle."},
    "companion_turn": {"scene": {"surroundings": "8:00 baking"}, "messages": _CHAT, "final": True}
    | {"beat": Beat(tell='"My next trip is Peru."', hides="I feel low.", words=["Peru"])}
    | {"last": {"memory": "It rushed me.", "feeling": "cross"}, "faults": ['It must say "Peru".']},
    "companion_critic": {"hides": "I feel low.", "line": "Long day."},
    "companion_after": {"exchanges": _EXCHANGES},
    "companion_leak": {"matter": "I had to pawn my ring", "answer": "Ask her."},
    "companion_judge": {"earlier": ["I have a fern."], "exchanges": _EXCHANGES},
    "style_judge": {"features": {"feature_1": "Is terse."}, "messages": _CHAT},
    "turing_judge": {"task": "An email", "users": {"A": ["shorter pls"], "B": ["Kindly trim it."]}},
}


class TextFile(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


def _misread(request, reply):
    """A child older than its father, so that there is a clash to weigh."""
    is_read = step_of(request) == "read_people"
    return reply.replace('"born": "unknown"', '"born": "1950"', 1) if is_read else reply


def _live_on(folder):
    def eventful(_, reply):
        return reply.replace('"leaves_a_decision": false', '"leaves_a_decision": true')

    settings = {"model": StandInChat(edit=eventful), "seed": 1}
    for name in "abc":
        remembering(id=name, living=Living(days=356)).save(folder / name)
    town([folder / "a", folder / "b"], 1, folder, places="the inn", intention="a dance", **settings)
    live(folder / "c", 1, reflect_at=1, **settings)
    live(folder / "c", 7, detail="quick", **settings)
    remember(folder / "c", "I bought a kite.", model=StandInChat())


def _fill_a_gap(file, window):
    remembering().save(file)
    screened = '{"assumes": "nothing", "is": "common", "subject": "pets", "same": false}'
    replies = {None: "[gap: Any pets?]", "screen_question": screened}
    model = StandInChat(edit=lambda request, reply: replies.get(request.step, reply))
    create_persona_agent(file, model, window=window, fill_gaps=True).invoke({"messages": "Pets?"})


@pytest.fixture(scope="module")
def prompts(tmp_path_factory):
    seen, send = [], Backend.send

    def record(backend, request):
        seen.append((request.step, f"{request.system}\n\n--- user ---\n{request.user}\n"))
        return send(backend, request)

    def doubt_all(request, reply):
        return '{"contradicts": true}' if step_of(request) == "conflict" else reply

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Backend, "send", record)
        file = tmp_path_factory.mktemp("prompts") / "life.json"
        forged(TRUCKER, out=file)
        of_synthesis = dict(sorted(seen, reverse=True))
        correct(file, "His cousin never liked him", model=StandInChat(edit=doubt_all))
        live(file, 1, detail="quick", seed=1, model=StandInChat())
        _live_on(file.parent)
        _fill_a_gap(file.with_name("nora.json"), None)
        write_greeting(
            remembering(), Model(open_service({"model": StandInChat()}), seed=0), Prompts()
        )
        forged("A nurse")  # Its gender is unstated.
        of_a_small_window = dict(sorted(seen, reverse=True)) | of_synthesis
        seen.clear()
        forged(_OF_EVERY_KIND, model=StandInChat(edit=_misread), window=LARGE, out=file, force=True)
        live(file, 1, detail="quick", seed=1, model=StandInChat(), window=LARGE)
        before = len(seen)
        deepen(file, len(Life.load(file).memories) + 2, model=StandInChat(), window=LARGE)
        seen[before:] = [one for one in seen[before:] if one[0] in _OF_DEEPENING]
        _fill_a_gap(file.with_name("nora.json"), LARGE)
    # Branches finish in any order, so each step is represented by the text that sorts first.
    agent = create_persona_agent(remembering(), model := StandInChat())
    agent.invoke({"messages": "Do you still keep bees?"})
    system, user = (message["content"] for message in model.seen[-1])
    persona = {"persona": f"{system}\n\n--- user ---\n{user}\n"}
    rendered = (Prompts().render(name, **values) for name, values in _VALUES.items())
    others = {p.name: f"{p.system}\n\n--- user ---\n{p.user}\n" for p in rendered}
    large = dict(sorted(seen, reverse=True))
    named_large = {f"{name}-large": large[name] for name in BY_WINDOW}
    return large | named_large | of_a_small_window | persona | others


@pytest.mark.parametrize("name", [*NAMES, *(f"{name}-large" for name in BY_WINDOW)])
def test_prompt(name, prompts, snapshot):
    assert prompts[name] == snapshot(extension_class=TextFile)
