"""What the model replies when it writes a memory."""

from memoryforge_graph.models.replies import Reply


class SecretMark(Reply):
    """Words of a memory that give away the secret with this id."""

    secret_id: str
    words: str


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
    # Asked of a large model, if the life has secrets.
    gives_away: tuple[SecretMark, ...] = ()
    # Asked for after an episode.
    outlook: str = ""
    standing: str = ""
    # Asked for on a day that is being lived.
    feeling: str = ""
    importance: int = 0
