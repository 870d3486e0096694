"""The three APIs as a strict upstream speaks them: what each refuses, and how it replies."""

import hashlib
import json
from dataclasses import dataclass


class Refused(Exception):
    """The request gets a 400."""


@dataclass
class Turn:
    """What the model says. A turn without commands ends the loop."""

    number: int
    commands: list[str]
    input_tokens: int

    def calls(self):
        """Each call's id, and its arguments."""
        return [(f"call_{self.number}_{n}", {"command": c}) for n, c in enumerate(self.commands)]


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
        return answered

    def reply(self, body, turn):
        thinking = {"type": "thinking", "thinking": "On.", "signature": self.signatures(body)[-1]}
        calls = [{"type": "tool_use", "id": i, "name": "bash", "input": a} for i, a in turn.calls()]
        cached = turn.input_tokens * 9 // 10
        return {
            "id": f"msg_{turn.number}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [thinking, *(calls or [{"type": "text", "text": "Finished."}])],
            "stop_reason": "tool_use" if calls else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": turn.input_tokens - cached,
                "cache_read_input_tokens": cached,
                "output_tokens": 40,
            },
        }

    def events(self, body, reply):
        yield {"type": "message_start", "message": {**reply, "content": [], "stop_reason": None}}
        for index, block in enumerate(reply["content"]):
            fields = [name for name in ("thinking", "signature", "text") if name in block]
            empty = {**block, **dict.fromkeys(fields, "")}
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in fields]
            if "input" in block:
                empty["input"] = {}
                deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
            yield {"type": "content_block_start", "index": index, "content_block": empty}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": reply["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 40}}
        yield {"type": "message_stop"}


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

    def reply(self, body, turn):
        calls = [
            {"id": i, "type": "function", "function": {"name": "bash", "arguments": json.dumps(a)}}
            for i, a in turn.calls()
        ]
        message = {"content": None, "tool_calls": calls} if calls else {"content": "Finished."}
        ending = "tool_calls" if calls else "stop"
        return {
            "id": f"chatcmpl_{turn.number}",
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [
                {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": ending}
            ],
            "usage": {
                "prompt_tokens": turn.input_tokens,
                "completion_tokens": 40,
                "total_tokens": turn.input_tokens + 40,
            },
        }

    def events(self, body, reply):
        [choice] = reply["choices"]
        chunk = {**reply, "object": "chat.completion.chunk", "usage": None}
        calls = enumerate(choice["message"].get("tool_calls", []))
        deltas = [{"role": "assistant", "content": choice["message"]["content"]}]
        for delta in deltas + [{"tool_calls": [{"index": n, **call}]} for n, call in calls]:
            yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        ending = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
        yield {**chunk, "choices": [ending]}
        if body.get("stream_options", {}).get("include_usage"):
            yield {**chunk, "choices": [], "usage": reply["usage"]}
        yield "[DONE]"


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

    def reply(self, body, turn):
        number = turn.number
        reasoning = {"type": "reasoning", "id": f"rs_{number}", "summary": []}
        calls = [
            {"type": "function_call", "call_id": i, "name": "bash", "arguments": json.dumps(a)}
            for i, a in turn.calls()
        ]
        text = {"type": "output_text", "text": "Finished.", "annotations": []}
        message = {"type": "message", "id": "msg", "role": "assistant", "content": [text]}
        return {
            "id": f"resp_{number}",
            "object": "response",
            "created_at": 0,
            "model": body["model"],
            "status": "completed",
            "output": [{**reasoning, "encrypted_content": "sealed"}, *(calls or [message])],
            "usage": {
                "input_tokens": turn.input_tokens,
                "output_tokens": 40,
                "total_tokens": turn.input_tokens + 40,
            },
        }

    def events(self, body, reply):
        begun = {**reply, "status": "in_progress", "output": [], "usage": None}
        yield {"type": "response.created", "response": begun}
        for index, item in enumerate(reply["output"]):
            yield {"type": "response.output_item.added", "output_index": index, "item": item}
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        yield {"type": "response.completed", "response": reply}


BY_PATH = {
    "/v1/messages": Anthropic(),
    "/v1/chat/completions": Chat(),
    "/v1/responses": Responses(),
}
