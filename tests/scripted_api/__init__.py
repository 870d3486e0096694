"""A model API on loopback, for the tests of real hosts and of the proxy."""

from .dialects import Anthropic, ChatCompletions, Dialect, Gemini, Responses, Step
from .server import Refused, Request, Server

__all__ = [
    "Anthropic",
    "ChatCompletions",
    "Dialect",
    "Gemini",
    "Refused",
    "Request",
    "Responses",
    "Server",
    "Step",
]
