"""The paper's memory base, `M_pi.json`: periods (L), general events (G) and experiences (E)."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

TARGET, NARRATOR = "P_TARGET", "NARRATOR"


class _MpiModel(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class LifePeriod(_MpiModel):
    """A period of the life: an item of the list L."""

    period_id: str = ""
    time_period: str = ""
    summary: str = ""
    first_person_memory: str = ""


class _Event(_MpiModel):
    event_id: str = ""
    period_id: str = ""
    time_period: str = ""
    summary: str = ""
    first_person_memory: str = ""
    participants: list[str] = []


class GeneralEvent(_Event):
    """A recurring event: an item of the list G."""

    title: str = ""
    frequency: str = ""


class Interaction(_MpiModel):
    """One turn of an experience."""

    turn_index: int = 0
    speaker_id: str = NARRATOR
    action_type: str = ""
    content: str = ""
    internal_thought: str = ""


class Experience(_Event):
    """A single event: an item of the list E."""

    interaction_turns: list[Interaction] = []


class Metadata(_MpiModel):
    """The counts, and the brief."""

    total_periods: int = 0
    total_general_events: int = 0
    total_specific_experiences: int = 0
    persona_brief: str = ""


class MemoryBase(_MpiModel):
    """The whole file."""

    L: list[LifePeriod]
    G: list[GeneralEvent] = []
    E: list[Experience] = []
    metadata: Metadata = Metadata()
