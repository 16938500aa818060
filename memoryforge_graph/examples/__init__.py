"""The example lives that ship with the package. `example:NAME` stands for NAME.json here."""

import json
import os
from pathlib import Path

from memoryforge_graph.errors import InputError

PREFIX = "example:"
FOLDER = Path(__file__).resolve().parent


def example_names() -> list[str]:
    """What can follow `example:`."""
    return sorted(file.stem for file in FOLDER.glob("*.json"))


def file_to_read(path: str | os.PathLike[str]) -> Path:
    """The file that `path` or `example:NAME` stands for. A real file of that name comes first."""
    file = Path(path).expanduser()
    if not str(file).startswith(PREFIX) or os.path.lexists(file):
        return file
    if (name := str(file).removeprefix(PREFIX)) not in example_names():
        raise InputError(f"There is no {path}. The examples are {', '.join(example_names())}.")
    return FOLDER / f"{name}.json"


def display_name(file: Path) -> str:
    """`example:NAME` for an example's file, and the path for any other."""
    return f"{PREFIX}{file.stem}" if file.parent == FOLDER else str(file)


def refuse_to_change_example(path: str | os.PathLike[str]) -> None:
    """Raise if `path` is an example, a link to one, or any other place in their folder."""
    file = Path(os.path.realpath(file_to_read(path)))
    if not file.is_relative_to(FOLDER):
        return
    if file.parent != FOLDER or file.stem not in example_names():
        raise InputError(f"Cannot write {path}: it is inside the package. Choose another place.")
    reveal = " --reveal" if json.loads(file.read_bytes()).get("secrets") else ""
    raise InputError(
        f"{path} is an example, which cannot be changed. Work on a copy: "
        f"`memoryforge export {PREFIX}{file.stem} --format life -o {file.stem}.json{reveal}`."
    )
