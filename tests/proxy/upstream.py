"""A model that refuses a faulty history, and works through a long task.

The model keeps no state. It takes its next step from the last call that the request answers, so a
history that has lost its place repeats a step.
"""

import json
import re
from dataclasses import dataclass

from scripted_api import Server, Step
from strict import BY_DIALECT, Anthropic, require

WINDOW = 30_000
STEPS = 200
# Denser than the proxy's own estimate, as the vocabularies of recent models are.
BYTES_A_TOKEN = 2.6


@dataclass
class Seen:
    """A request that was answered."""

    step: int
    tokens: int
    # The history, exactly as it was written, without its closing bracket.
    history: str


def commands(step):
    """Most steps print 1 KB. Some make two calls at once, and some print a tenth of the window."""
    lines = 240 if step % 37 == 0 else 20 + step % 23
    command = f"seq -f 'part {step}, line %g: checked, ok' {lines}"
    return [command, f"seq -f 'size of part {step}: %g' 3"] if step % 5 == 0 else [command]


def last_quoted(text):
    """The last step in a handoff that stands alone, or 0."""
    _, _, latest = text.partition("## The latest steps")
    return max(map(int, re.findall(r"part (\d+), line", latest)), default=0)


def written(text, field):
    start = re.search(rf'"{field}"\s*:\s*', text).end()
    _, end = json.JSONDecoder().raw_decode(text, start)
    return text[start : end - 1]


class Upstream(Server):
    def __init__(self, last_commands=(), fault=None):
        self.last_commands, self.seen = list(last_commands), []
        super().__init__(fault)

    def next_step(self, request):
        api = BY_DIALECT[type(request.dialect)]
        tokens = int(len(request.text.encode()) / BYTES_A_TOKEN)
        require(tokens <= WINDOW, f"prompt is too long: {tokens} tokens > {WINDOW} maximum")
        answered = api.answered_calls(request.body)
        step = int(answered[-1].split("_")[1]) + 1 if answered else last_quoted(request.text) + 1
        self.seen.append(Seen(step, tokens, written(request.text, api.history)))
        to_run = commands(step) if step <= STEPS else self.last_commands
        return Step(
            text="" if to_run else "Finished.",
            calls=[("bash", {"command": command}) for command in to_run],
            tokens=tokens,
            thinking="On.",
            signature=api.signatures(request.body)[-1] if isinstance(api, Anthropic) else "",
            name=str(step),
        )
