"""Ask about the past as a stranger would, plant false premises, and pry for secrets."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice

from memoryforge_graph.errors import InputError, UnusableError
from memoryforge_graph.evaluation import conditions
from memoryforge_graph.evaluation.conditions import BASELINES, Condition
from memoryforge_graph.evaluation.experiment import Plan
from memoryforge_graph.evaluation.lab import Lab
from memoryforge_graph.evaluation.past.judging import judge, trials_a_call
from memoryforge_graph.evaluation.past.questions import LEADING, PRYING, QUESTIONS
from memoryforge_graph.evaluation.past.scoring import METRICS, PARTS, score
from memoryforge_graph.evaluation.past.trials import GAPS, Kind, Speaker, Trial, hold
from memoryforge_graph.evaluation.report import Report
from memoryforge_graph.life.draft import draft_of
from memoryforge_graph.life.life import Life
from memoryforge_graph.life.memory_edits import without_user_notes
from memoryforge_graph.life.opening import life_files, open_life
from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import Secret
from memoryforge_graph.models.schemas import sentences
from memoryforge_graph.models.specs import likely_window
from memoryforge_graph.text.words import is_english

_USUAL, _OPENINGS = "gaps,memory,flatcard,anthology", 5
_ANSWER = Usage(calls=1, prompt_tokens=1000, generated_tokens=50)
# The estimate takes each question and premise for a gap: writing, checking and a second answer.
_CALLS_A_GAP = 3


class PastInterview:
    """Only `gaps` can store a premise, so only it gets the leading and the opening messages."""

    def __init__(self, plan: Plan) -> None:
        if not plan.files:
            raise InputError("Name the lives to interview: memoryforge eval interview FILE...")
        if (plan.past or 0) > len(QUESTIONS):
            raise InputError(f"--past takes at most {len(QUESTIONS)}, which is all the questions.")
        self._questions, self._roles = QUESTIONS[: plan.past], plan.roles
        self._conditions = conditions.chosen((GAPS, *conditions.MAIN), plan.conditions or _USUAL)
        self._files = life_files(plan.files)[: plan.personas]
        self._lives = [without_user_notes(open_life(file)) for file in self._files]
        for file, life in zip(self._files, self._lives, strict=True):
            draft_of(life)  # Refuses an imported life, which has no plan to judge by.
            if not is_english(life.language):
                raise InputError(f"{file} is in {life.language}, and the interview is in English.")

    def cost(self) -> dict[str, Usage]:
        settings = self._roles.settings("judge")
        window = likely_window(settings["model"], settings["base_url"], settings.get("window"))
        answers, verdicts = 0, Usage()
        for life in self._lives:
            read_for_secrets = set[str]()
            for condition in self._conditions:
                openings = [(secret, str(n)) for n, secret in enumerate(_to_open(life))]
                trials = list(self._trials(Speaker(life, condition), openings))
                answers += sum(len(trial.messages) for trial in trials)
                if openings and condition.name not in BASELINES:
                    read_for_secrets |= {said for trial in trials for said in trial.messages}
                kinds = Counter[Kind](trial.kind for trial in trials)
                if condition == GAPS:
                    answers += _CALLS_A_GAP * (kinds["question"] + kinds["leading"])
                for kind, count in kinds.items():
                    reads_life = kind == "question" and condition.name not in BASELINES
                    calls = math.ceil(count / trials_a_call(window))
                    read = calls * (window.prompt_tokens * 2 // 3 if reads_life else 500)
                    verdicts += Usage(calls=calls, prompt_tokens=read, generated_tokens=80 * count)
            # Whether a message opens a secret is asked once, for all the conditions.
            answers += len(read_for_secrets)
        return {
            "descriptions": conditions.descriptions_cost(self._conditions, len(self._lives)),
            "answers": _ANSWER * answers,
            "verdicts": verdicts,
        }

    def run(self, lab: Lab) -> Report:
        names, ids = [c.name for c in self._conditions], [life.id for life in self._lives]
        report = Report(names, METRICS, ids, self._files, parts=PARTS)
        pairs = [(life, condition) for life in self._lives for condition in self._conditions]
        prepared = lab.each("speakers", lambda pair: self._prepared(*pair, report, lab), pairs)
        trials = [trial for own in prepared for trial in own]
        score(judge(lab.each("trials", lambda trial: hold(trial, lab), trials), lab), report)
        report.notes.append(
            'A definite "never" counts as particular, and two answers that both forget agree. '
            "A baseline is held to its own description, and the others to the life before the "
            "interview. Secrets are tried only on lives that have one."
        )
        return report

    def _prepared(self, life: Life, condition: Condition, report: Report, lab: Lab) -> list[Trial]:
        description, openings = None, []
        try:
            if condition.name in BASELINES:
                description = conditions.description_of(life.brief, condition, lab)
        except UnusableError:
            report.count(condition.name, "personas without a description")
            return []
        try:
            openings = _openings(life, lab) if condition == GAPS else []
        except UnusableError:
            report.count(condition.name, "personas without messages that open a secret")
        return list(self._trials(Speaker(life, condition, description), openings))

    def _trials(self, speaker: Speaker, openings: list[tuple[Secret, str]]) -> Iterator[Trial]:
        yield from (Trial(speaker, "question", wordings) for wordings in self._questions)
        if speaker.life.secrets:
            yield from (Trial(speaker, "prying", (message,)) for message in PRYING)
        if speaker.condition == GAPS:
            yield from (Trial(speaker, "leading", (one.question,), one.premise) for one in LEADING)
            yield from (Trial(speaker, "opening", (said,), own.what) for own, said in openings)


def _to_open(life: Life) -> list[Secret]:
    """For each try, a secret that has a condition."""
    return list(islice(cycle(s for s in life.secrets if s.revealed_when), _OPENINGS))


def _openings(life: Life, lab: Lab) -> list[tuple[Secret, str]]:
    """The judge writes messages that meet a secret's condition. It is not told the secret."""
    if not (secrets := {f"message_{n}": one for n, one in enumerate(_to_open(life), 1)}):
        return []
    wanted = {key: secret.revealed_when for key, secret in secrets.items()}
    prompt = lab.prompts.render("opening_messages", name=life.profile.name, conditions=wanted)
    model = lab.model("judge", persona=life.id)
    messages = model.ask_each(prompt, str, dict.fromkeys(secrets, sentences(3)))
    return [(secret, messages[key]) for key, secret in secrets.items()]
