"""What a life recalls for 25 questions that a stranger would ask, for a reader to label.

uv run python -m benchmarks.strangers examples/cook.json cook

A model wrote each set of questions from one line about the person, without seeing the life.
"""

import argparse
import json
from pathlib import Path

from memoryforge_graph import MemoryRetriever

QUESTIONS = json.loads((Path(__file__).parent / "strangers-questions.json").read_text("utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("life", type=Path)
    parser.add_argument("questions", choices=QUESTIONS)
    arguments = parser.parse_args()
    retriever = MemoryRetriever(life=arguments.life, k=3)
    for number, question in enumerate(QUESTIONS[arguments.questions], 1):
        print(f"## {number}. {question}\n")
        for found in retriever.invoke(question):
            print(f"- {found.page_content}\n")


if __name__ == "__main__":
    main()
