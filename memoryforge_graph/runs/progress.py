"""What a run tells its caller as it goes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from memoryforge_graph.life.provenance import Usage
from memoryforge_graph.life.records import Memory, Person, Thread


@dataclass(frozen=True)
class Progress:
    """A step has begun, or, if `memory` is set, has written that memory.

    One event has the `people` once they are settled, and another the `threads`. The first also
    says whether the life `has_secrets`, which all that follows may give away.

    `usage` and `seconds` are by stage, over all the run's stops and starts. When the graph ends,
    pauses or fails, one last event has the step "end".
    """

    stage: str
    step: str
    memory: Memory | None = None
    usage: Mapping[str, Usage] = field(default_factory=dict)
    seconds: Mapping[str, float] = field(default_factory=dict)
    people: tuple[Person, ...] = ()
    threads: tuple[Thread, ...] = ()
    has_secrets: bool = False
