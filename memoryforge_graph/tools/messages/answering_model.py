"""Find which model answered a request, when a later middleware may have replaced it."""

from dataclasses import fields
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.language_models import BaseChatModel


class WatchedRequest(ModelRequest):
    """A middleware changes the model with `override`, and a response does not say which it was."""

    _models: list[BaseChatModel]

    @classmethod
    def of(cls, request: ModelRequest) -> "WatchedRequest":
        """A copy of `request` that follows all that are made from it."""
        watched = cls(**{field.name: getattr(request, field.name) for field in fields(request)})
        # LangChain warns of any assignment to a request.
        vars(watched)["_models"] = getattr(request, "_models", [])
        watched._models.append(request.model)
        return watched

    def override(self, **overrides: Any) -> ModelRequest:
        """As for any request, noting the new one's model."""
        request = super().override(**overrides)
        vars(request)["_models"] = self._models
        self._models.append(request.model)
        return request

    @property
    def last_model(self) -> BaseChatModel:
        """The model of the latest request made from this one."""
        return self._models[-1]
