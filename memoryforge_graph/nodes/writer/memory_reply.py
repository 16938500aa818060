"""What the model replies when it writes a memory."""

from memoryforge_graph.models.replies import Reply


class MemoryReply(Reply):
    """A memory's text, and the other fields that were asked for.

    `prompts/macros/_writer.jinja` tells the model what each field means.
    """

    memory: str
    # A small model gives a sentence. A large one gives a list of one, or an empty list.
    hindsight: str | tuple[str, ...] = ""
    summary: str = ""
    details: tuple[str, ...] = ()
    asked_by: tuple[str, ...] = ()
    # Asked for after an episode.
    outlook: str = ""
    standing: str = ""
    # Asked for on a day that is being lived.
    feeling: str = ""
    importance: int = 0
