"""`memoryforge index`"""

from pathlib import Path
from typing import Annotated

import typer

from memoryforge_graph.biography.terminal import plain
from memoryforge_graph.cli.options import Collection
from memoryforge_graph.cli.terminal import results, say
from memoryforge_graph.errors import InputError
from memoryforge_graph.examples import display_name
from memoryforge_graph.life.opening import life_files, open_life


def index(
    files: Annotated[list[Path], typer.Argument(help="Folders of lives, or life files.")],
    qdrant: Annotated[str, typer.Option(metavar="URL|FOLDER", help="Where to keep the index.")],
    collection: Collection = "memoryforge",
) -> None:
    """Load lives into a Qdrant collection.

    A second run adds only what has changed.
    """
    paths, seen, memories = life_files(files), dict[str, Path](), 0
    from memoryforge_graph.memory.clients import open_client
    from memoryforge_graph.memory.recall import Recall

    client = open_client(qdrant)
    for number, path in enumerate(paths, 1):
        try:
            life = open_life(path)
            if seen.setdefault(life.id, path) != path:
                raise InputError(f"{path} has the id of {seen[life.id]}. Give the copy its own.")
        except InputError as error:
            say(f"Error: {error}", "red")
            continue
        Recall(life, qdrant=client, collection=collection)
        memories += len(life.memories)
        say(f"{number}/{len(paths)} {display_name(path)}", "dim")
    done = f"Indexed {memories:,} memories of {len(seen):,} lives in {collection}."
    results.print(plain(done), soft_wrap=True)
    raise typer.Exit(int(len(seen) < len(paths)))
