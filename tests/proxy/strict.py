"""What each API refuses in a history."""

import hashlib
import json
from itertools import takewhile

import scripted_api
from scripted_api import Refused


def plain(value):
    """The value as a provider's cache sees it: no markers, and one text block as its text."""
    if isinstance(value, dict):
        return {name: plain(field) for name, field in value.items() if name != "cache_control"}
    if not isinstance(value, list):
        return value
    items = [plain(item) for item in value]
    is_text = len(items) == 1 and isinstance(items[0], dict) and set(items[0]) == {"type", "text"}
    return items[0]["text"] if is_text else items


def require(condition, message):
    if not condition:
        raise Refused(message)


def blocks(message, kind):
    content = message["content"]
    return [b for b in content if b["type"] == kind] if isinstance(content, list) else []


class Anthropic:
    history = "messages"

    def signatures(self, body):
        """The signature that reasoning must bear after each number of messages."""
        prefix = hashlib.sha256(json.dumps(plain([body.get("system"), body["tools"]])).encode())
        signatures = [prefix.hexdigest()]
        for message in body["messages"]:
            prefix.update(json.dumps(plain(message), sort_keys=True).encode())
            signatures.append(prefix.hexdigest())
        return signatures

    def answered_calls(self, body):
        answered, waiting, role = [], [], "assistant"
        for message, signature in zip(body["messages"], self.signatures(body), strict=False):
            require(message["role"] != role, "roles must alternate, starting with the user")
            require(message["content"], "a message must have content")
            for block in blocks(message, "thinking"):
                require(block["signature"] == signature, "invalid `signature` in `thinking` block")
            results = blocks(message, "tool_result")
            require([r["tool_use_id"] for r in results] == waiting, "unpaired tool call")
            require(not results or message["content"][: len(results)] == results, "results first")
            answered += waiting
            waiting, role = [call["id"] for call in blocks(message, "tool_use")], message["role"]
        require(role == "user", "the last message must be the user's")
        # This model thinks before every call, and a turn that goes on must come back intact.
        replies = body["messages"][1::2]
        for reply in takewhile(lambda it: blocks(it, "tool_use"), reversed(replies)):
            require(blocks(reply, "thinking"), "a `thinking` block of the last turn is missing")
        return answered


class Chat:
    history = "messages"

    def answered_calls(self, body):
        answered, waiting = [], []
        for message in body["messages"]:
            if message["role"] == "tool":
                require(message["tool_call_id"] in waiting, "unpaired tool result")
                waiting.remove(message["tool_call_id"])
                answered.append(message["tool_call_id"])
            else:
                require(not waiting, "unpaired tool call")
                waiting = [call["id"] for call in message.get("tool_calls") or []]
        require(not waiting, "unpaired tool call")
        return answered


class Responses:
    history = "input"

    def answered_calls(self, body):
        answered, waiting, before = [], [], None
        for item in body["input"]:
            kind = item.get("type", "message")
            if kind == "function_call":
                require(before in ("reasoning", "function_call"), "a call lacks its reasoning item")
                waiting.append(item["call_id"])
            elif kind == "function_call_output":
                require(item["call_id"] in waiting, "unpaired tool result")
                waiting.remove(item["call_id"])
                answered.append(item["call_id"])
            else:
                require(not waiting, "unpaired tool call")
                require(before != "reasoning", "a reasoning item lacks the item that follows it")
            before = kind
        require(not waiting, "unpaired tool call")
        return answered


BY_DIALECT = {
    scripted_api.Anthropic: Anthropic(),
    scripted_api.ChatCompletions: Chat(),
    scripted_api.Responses: Responses(),
}
