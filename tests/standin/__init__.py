"""A stand-in language model for tests. Its words are nonsense, and depend on the request alone."""

from tests.standin.chat import StandInChat
from tests.standin.replies import reply_to
from tests.standin.server import Server

__all__ = ["Server", "StandInChat", "reply_to"]
