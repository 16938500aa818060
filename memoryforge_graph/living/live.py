"""Let one life go on."""

import os
from pathlib import Path
from typing import Unpack

from memoryforge_graph.examples import file_to_read
from memoryforge_graph.graphs.settings import validate_settings
from memoryforge_graph.life.life import Life, name_of
from memoryforge_graph.life.locked_edit import editable_path
from memoryforge_graph.living.days import Days, DaySettings, Home
from memoryforge_graph.runs.unfinished import checkpoint_file, open_run


def live(
    file: str | os.PathLike[str],
    days: int,
    *,
    out: str | os.PathLike[str] | None = None,
    **settings: Unpack[DaySettings],
) -> Life:
    """Have the person at `file` live so many more days. Each is saved as it ends.

    It takes `forge`'s model, limits, budgets and callbacks, and continues in the same way.

    Args:
        out: Write a copy there, under a new id, and leave `file` as it is.
        detail: "quick" takes about 3 calls a day, "standard" about 8, and "rich" about 10.
        seed: Another seed gives other days.
        world: `world(day, life)` gives the day's occurrences in place of the model: texts, or
            dicts of `text`, `hour` and `place`.
        masking, divergence: The two controls against repetition. Both are on.
        reflect_at: The summed importance past which the person reflects; by default 150.
        on_day: Called with the name, the date and the new memories, as each day is saved.
    """
    validate_settings(settings, DaySettings)
    # With `out` the file is only read, so it may be an example.
    source = file_to_read(file) if out and not isinstance(file, Life) else editable_path(file)
    home = Home(source, Path(out or file).expanduser())
    plan = Days({name_of(Life.load(home.source)): home}, days, settings)
    request, force = plan.request("live", plan.lives()), settings.get("force", False)
    new = home.is_copy and not checkpoint_file(home.target).exists()
    with open_run(home.target, request, plan.options, force, new=new) as run:
        for _ in plan.lived(run, plan.town()):
            pass
    return Life.load(home.target)
