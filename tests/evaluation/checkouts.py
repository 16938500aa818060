"""Tiny checkouts of our own writing, in the two benchmarks' layouts."""

import json

from memoryforge_graph.evaluation.personagym.data import TASKS

PERSONAS = ["A 5-year-old who keeps snails", "A 6-year-old from Oslo"]
RUBRIC = (
    "Rate {task}.\n-----\n{{score_example}}\n-----\n{{persona}}\nQ: {{question}}\nA: {{response}}"
)


def _write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return root


def gym(root):
    questions = {task: [f"First question on {task}?", "Another?"] for task in TASKS}
    files = {f"questions/benchmark-v1/{persona}.json": questions for persona in PERSONAS}
    files |= {f"rubrics/{task}.txt": RUBRIC.format(task=task) for task in TASKS}
    files["prompts/score_examples/prompt.txt"] = "Examples for {persona}, {question}, {rubric}"
    files["prompts/rubric_grading/sys_prompt.txt"] = "You grade."
    return _write(root, files)


def arena(root, styles=False, name="document_creation_annotations_for_benchmarking.json"):
    talks = [
        {"workerId": id, "model": model, "document_type": "email", "intent": "Thanks: thank a vet."}
        | {"user_queries": ["real words here pls", "real shorter"]}
        for id, model in (("w1", "gpt-4o"), ("w2", "other"))
    ]
    keys = [f"{t['model']}_{t['workerId']}_email_{t['intent']}" for t in talks]
    answers = [{"question": "Which pet?", "answer": x} for x in ("A ferret.", ["Small.", "Brown."])]
    known = dict.fromkeys(keys, answers)
    files = {f"data/{name}": talks, "data/document_creation_user_simulator_background.json": known}
    feature = {"Feature Name": "Case", "Feature Question Answer": "Never uses capitals."}
    for style in ("writing_style", "interaction_style") * styles:
        files[f"data/user_simulator_profiles/document_creation/{style}.json"] = {
            k: [feature] for k in keys
        }
    return _write(root, files)
