"""How each API spells a reply, whole and as a stream."""

import json
import uuid
from dataclasses import dataclass, field

OUTPUT_TOKENS = 50


@dataclass
class Step:
    """One reply of the model: tool calls, or else text that ends the turn."""

    text: str = ""
    calls: list = field(default_factory=list)  # of (tool, arguments)
    tokens: int = 20_000  # the input that the reply reports
    thinking: str = ""
    before: object = None  # called when the request arrives
    signature: str = ""  # of the thinking
    name: str = ""  # stands in the reply's ids, which are otherwise random

    def new_id(self, prefix):
        return f"{prefix}_{self.name or uuid.uuid4().hex[:20]}"

    def named_calls(self, prefix):
        """Each call's id, tool and arguments."""
        return [(f"{self.new_id(prefix)}_{n}", *call) for n, call in enumerate(self.calls)]

    def usage(self, input_name, output_name, total_name):
        total = self.tokens + OUTPUT_TOKENS
        return {input_name: self.tokens, output_name: OUTPUT_TOKENS, total_name: total}


class Dialect:
    routes: tuple[str, ...]  # how its paths end

    def reply(self, body, step):
        raise NotImplementedError

    def events(self, body, reply):
        yield reply


class Anthropic(Dialect):
    routes = ("/v1/messages",)

    def reply(self, body, step):
        content = []
        if step.thinking:
            signature = step.signature or step.new_id("sig")
            content.append({"type": "thinking", "thinking": step.thinking, "signature": signature})
        if step.text:
            content.append({"type": "text", "text": step.text})
        for call, name, arguments in step.named_calls("toolu"):
            content.append({"type": "tool_use", "id": call, "name": name, "input": arguments})
        cached = step.tokens * 9 // 10
        return {
            "id": step.new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": "tool_use" if step.calls else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": step.tokens - cached,
                "cache_read_input_tokens": cached,
                "output_tokens": OUTPUT_TOKENS,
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
        yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield {"type": "message_stop"}


class ChatCompletions(Dialect):
    routes = ("/chat/completions",)

    def reply(self, body, step):
        calls = [
            {"id": i, "type": "function", "function": {"name": name, "arguments": json.dumps(a)}}
            for i, name, a in step.named_calls("call")
        ]
        message = {"content": None, "tool_calls": calls} if calls else {"content": step.text}
        ending = "tool_calls" if calls else "stop"
        return {
            "id": step.new_id("chatcmpl"),
            "object": "chat.completion",
            "created": 0,
            "model": body["model"],
            "choices": [
                {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": ending}
            ],
            "usage": step.usage("prompt_tokens", "completion_tokens", "total_tokens"),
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


class Responses(Dialect):
    routes = ("/responses",)

    def reply(self, body, step):
        text = {"type": "output_text", "text": step.text, "annotations": []}
        said = {"type": "message", "id": step.new_id("msg"), "role": "assistant", "content": [text]}
        output = [self.call(*call) for call in step.named_calls("call")] or [said]
        if step.thinking:
            reasoning = {"type": "reasoning", "id": step.new_id("rs"), "summary": []}
            output.insert(0, {**reasoning, "encrypted_content": "sealed"})
        return {
            "id": step.new_id("resp"),
            "object": "response",
            "created_at": 0,
            "model": body["model"],
            "status": "completed",
            "output": output,
            "usage": step.usage("input_tokens", "output_tokens", "total_tokens"),
        }

    def call(self, call_id, tool, arguments):
        namespace, _, name = tool.rpartition(".")
        call = {"id": f"item_{call_id}", "call_id": call_id, "name": name}
        if namespace:
            call["namespace"] = namespace
        if isinstance(arguments, str):
            return {"type": "custom_tool_call", "input": arguments, **call}
        return {"type": "function_call", "arguments": json.dumps(arguments), **call}

    def events(self, body, reply):
        begun = {**reply, "status": "in_progress", "output": [], "usage": None}
        yield {"type": "response.created", "response": begun}
        for index, item in enumerate(reply["output"]):
            yield {"type": "response.output_item.added", "output_index": index, "item": item}
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        yield {"type": "response.completed", "response": reply}


class Gemini(Dialect):
    routes = (":generateContent", ":streamGenerateContent")

    def reply(self, body, step):
        calls = [{"functionCall": {"name": name, "args": args}} for name, args in step.calls]
        content = {"role": "model", "parts": calls or [{"text": step.text}]}
        usage = step.usage("promptTokenCount", "candidatesTokenCount", "totalTokenCount")
        return {
            "candidates": [{"content": content, "index": 0, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }


DIALECTS = (Anthropic(), ChatCompletions(), Responses(), Gemini())
