"""`memoryforge recall`"""

import json
from typing import Annotated

from typer import Argument, Option

from memoryforge_graph.biography.timeline import memory_view
from memoryforge_graph.cli.options import Collection, LifeFile, Qdrant, Reveal, Until
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.life.opening import open_life


def recall(
    file: LifeFile,
    query: Annotated[str, Argument(help="What to search for. Optional with a filter.")] = "",
    k: Annotated[int, Option("-k", min=1, help="Maximum number of results.")] = 5,
    kind: Annotated[str | None, Option(help="Only this kind, such as habit or note.")] = None,
    person: Annotated[str | None, Option(help="Only with this name or relation.")] = None,
    start: Annotated[str | None, Option(help="Only from this year or date on.")] = None,
    end: Annotated[str | None, Option(help="Only up to this year or date.")] = None,
    min_age: Annotated[int | None, Option(help="Only from this age on.")] = None,
    max_age: Annotated[int | None, Option(help="Only up to this age.")] = None,
    until: Until = None,
    user: Annotated[str | None, Option(help="Also search what this end user said.")] = None,
    reveal: Reveal = False,
    full: Annotated[bool, Option("--full", help="Print each episode's whole scene.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print records with scores.")] = False,
    qdrant: Qdrant = None,
    collection: Collection = "memoryforge",
) -> None:
    """Search a life's memories."""
    life = open_life(file)
    from memoryforge_graph.memory.recall import Recall

    index = Recall(
        life, until=until, user=user, qdrant=qdrant, collection=collection, reveal=reveal
    )
    found = index.search(
        query, k, kind=kind, person=person, start=start, end=end, min_age=min_age, max_age=max_age
    )
    if not found:
        say("No memory is relevant to that.")
    if as_json:
        print(json.dumps([hit.record() for hit in found], indent=2))
        return
    for hit in found:
        view = memory_view(
            hit.memory, scene=full, when=f"{hit.memory.id}  {hit.when}", line=hit.line
        )
        results.print(view, width=min(results.width, 100))
