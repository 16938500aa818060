"""What a run tells its caller as it goes."""

from dataclasses import dataclass

from memoryforge_graph.life.records import Memory


@dataclass(frozen=True)
class Progress:
    """A step has begun, or, if `memory` is set, has written that memory."""

    stage: str
    step: str
    memory: Memory | None = None
