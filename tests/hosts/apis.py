"""The scripted API as each host uses it: which of its requests are the main conversation."""

import json
from collections import defaultdict
from dataclasses import replace

from scripted_api import Refused, Server, Step

SUMMARY = "HOST_SUMMARY of the work so far."


class Api(Server):
    """Answers each lane (main, subagent, summary, judge, side) from its script, and keeps the requests."""

    summary = SUMMARY

    def __init__(self):
        self.scripts, self.requests = defaultdict(list), defaultdict(list)
        self.models = {}
        super().__init__()

    def lane(self, request):
        raise NotImplementedError

    def next_step(self, request):
        lane = "judge" if "standing rules that a user" in request.text else self.lane(request)
        self.models[lane] = request.body.get("model", request.path)
        self.requests[lane].append(request.body)
        default = Step({"summary": self.summary, "judge": "{}"}.get(lane, "Done."))
        step = self.scripts[lane].pop(0) if self.scripts[lane] else default
        if step.before:
            step.before()
        return step

    def sent(self, index=-1, lane="main"):
        """All the text of one request, which is all that the model could read."""
        return "\n".join(strings(self.requests[lane][index]))


class Anthropic(Api):
    summary = f"<summary>{SUMMARY}</summary>"

    def __init__(self):
        self.thoughts = {}  # by the name of the step
        super().__init__()

    def next_step(self, request):
        """Refuses a turn that is still going on and has lost its thinking, as the API may."""
        replies = [it for it in request.body["messages"] if it["role"] == "assistant"]
        for reply in map(json.dumps, reversed(replies)):
            if '"tool_use"' not in reply:
                break
            if any(name in reply and it not in reply for name, it in self.thoughts.items()):
                raise Refused("a `thinking` block of the last turn is missing")
        step = super().next_step(request)
        if step.thinking:
            step = replace(step, name=step.new_id("thought"))
            self.thoughts[step.name] = step.thinking
        return step

    def lane(self, request):
        last = json.dumps([it for it in request.body["messages"] if it["role"] == "user"][-1])
        if "<summary>" in last and "Respond with TEXT ONLY" in last:
            return "summary"
        if not request.body.get("tools"):
            return "side"
        return "subagent" if "x-claude-code-agent-id" in request.headers else "main"


class Responses(Api):
    def lane(self, request):
        header = request.headers.get
        if json.loads(header("x-codex-turn-metadata") or "{}").get("request_kind") == "compaction":
            return "summary"
        return "main" if header("thread-id") == header("session-id") else "subagent"


class Gemini(Api):
    summary = f"<state_snapshot>{SUMMARY}</state_snapshot>"

    def lane(self, request):
        return "main" if request.path.endswith(":streamGenerateContent") else "summary"


class ChatCompletions(Api):
    def lane(self, request):
        if not request.body.get("tools"):
            return "summary"
        return "subagent" if "x-parent-session-id" in request.headers else "main"


class CopilotCompletions(Api):
    def lane(self, request):
        messages = request.body["messages"]
        if "The history is being compacted" in json.dumps(messages[-1]):
            return "summary"
        if not request.body.get("tools"):
            return "side"
        return "subagent" if "As a sub-agent" in json.dumps(messages[0])[:200] else "main"


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
