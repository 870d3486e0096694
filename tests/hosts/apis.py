"""Scripted model APIs on loopback, one for each wire format."""

import json
import threading
import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "HOST_SUMMARY of the work so far."
OUTPUT_TOKENS = 50


@dataclass
class Step:
    """One reply of the model: tool calls, or else text that ends the turn."""

    text: str = ""
    calls: list = field(default_factory=list)  # of (tool, arguments)
    tokens: int = 20_000  # the input that the reply reports
    thinking: str = ""
    before: object = None  # called when the request arrives


class Api(ThreadingHTTPServer):
    """Answers each lane (main, subagent, summary, side) from its script, and keeps the requests."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts, self.requests = defaultdict(list), defaultdict(list)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A host that is killed drops its connection."""

    def answer(self, path, headers, body):
        """A JSON value, a list of server-sent events, or None for a route that is not served."""
        raise NotImplementedError

    def next_step(self, lane, body):
        self.requests[lane].append(body)
        default = Step(self.summary() if lane == "summary" else "Done.")
        step = self.scripts[lane].pop(0) if self.scripts[lane] else default
        if step.before:
            step.before()
        return step

    def summary(self):
        return SUMMARY

    def sent(self, index=-1, lane="main"):
        """All the text of one request, which is all that the model could read."""
        return "\n".join(strings(self.requests[lane][index]))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        answer = self.server.answer(self.path, self.headers, body)
        if isinstance(answer, list):
            kind, text = "text/event-stream", "".join(map(server_sent, answer))
        else:
            kind, text = "application/json", json.dumps(answer)
        self.send_response(404 if answer is None else 200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST


class Anthropic(Api):
    def summary(self):
        return f"<summary>{SUMMARY}</summary>"

    def answer(self, path, headers, body):
        if path.split("?")[0] != "/v1/messages":
            return None
        last = json.dumps(
            [message for message in body["messages"] if message["role"] == "user"][-1]
        )
        if "<summary>" in last and "Respond with TEXT ONLY" in last:
            lane = "summary"
        elif not body.get("tools"):
            lane = "side"
        else:
            lane = "subagent" if "x-claude-code-agent-id" in headers else "main"
        return list(self.events(self.next_step(lane, body), body["model"]))

    def events(self, step, model):
        usage = {
            "input_tokens": 10,
            "cache_read_input_tokens": step.tokens - 10,
            "output_tokens": OUTPUT_TOKENS,
        }
        message = {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [],
        }
        yield {"type": "message_start", "message": {**message, "usage": usage}}
        for index, (block, deltas) in enumerate(self.blocks(step)):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield from (
                {"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas
            )
            yield {"type": "content_block_stop", "index": index}
        stop = {"stop_reason": "tool_use" if step.calls else "end_turn"}
        yield {"type": "message_delta", "delta": stop, "usage": usage}
        yield {"type": "message_stop"}

    def blocks(self, step):
        if step.thinking:
            thought = {"type": "thinking_delta", "thinking": step.thinking}
            signature = {"type": "signature_delta", "signature": new_id("sig")}
            yield ({"type": "thinking", "thinking": "", "signature": ""}, [thought, signature])
        if step.text:
            yield ({"type": "text", "text": ""}, [{"type": "text_delta", "text": step.text}])
        for name, arguments in step.calls:
            block = {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": {}}
            yield (block, [{"type": "input_json_delta", "partial_json": json.dumps(arguments)}])


class Responses(Api):
    def answer(self, path, headers, body):
        if not path.endswith("/responses"):
            return None
        turn = json.loads(headers.get("x-codex-turn-metadata") or "{}")
        if turn.get("request_kind") == "compaction":
            lane = "summary"
        else:
            lane = "main" if headers.get("thread-id") == headers.get("session-id") else "subagent"
        step, response = self.next_step(lane, body), {"id": new_id("resp")}
        said = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step.text}],
        }
        items = [self.call(name, arguments) for name, arguments in step.calls] or [said]
        total = step.tokens + OUTPUT_TOKENS
        usage = {"input_tokens": step.tokens, "output_tokens": OUTPUT_TOKENS, "total_tokens": total}
        return [
            {"type": "response.created", "response": response},
            *(
                {"type": "response.output_item.done", "item": {"id": new_id("item"), **item}}
                for item in items
            ),
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]

    def call(self, name, arguments):
        namespace, _, name = name.rpartition(".")
        call = {
            "call_id": new_id("call"),
            "name": name,
            **({"namespace": namespace} if namespace else {}),
        }
        if isinstance(arguments, str):
            return {"type": "custom_tool_call", "input": arguments, **call}
        return {"type": "function_call", "arguments": json.dumps(arguments), **call}


class Gemini(Api):
    def summary(self):
        return f"<state_snapshot>{SUMMARY}</state_snapshot>"

    def answer(self, path, headers, body):
        if ":streamGenerateContent" in path:
            return [self.chunk(self.next_step("main", body))]
        return self.chunk(self.next_step("summary", body)) if ":generateContent" in path else None

    def chunk(self, step):
        calls = [
            {"functionCall": {"name": name, "args": arguments}} for name, arguments in step.calls
        ]
        content = {"role": "model", "parts": calls or [{"text": step.text}]}
        return {
            "candidates": [{"content": content, "index": 0, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": step.tokens,
                "candidatesTokenCount": OUTPUT_TOKENS,
                "totalTokenCount": step.tokens + OUTPUT_TOKENS,
            },
        }


class ChatCompletions(Api):
    def answer(self, path, headers, body):
        if not path.endswith("/chat/completions"):
            return None
        lane = "subagent" if "x-parent-session-id" in headers else "main"
        step = self.next_step(lane if body.get("tools") else "summary", body)
        functions = [
            {"name": name, "arguments": json.dumps(arguments)} for name, arguments in step.calls
        ]
        calls = [
            {"index": index, "id": new_id("call"), "type": "function", "function": function}
            for index, function in enumerate(functions)
        ]
        delta = {"tool_calls": calls} if calls else {"content": step.text}
        end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
        usage = {"prompt_tokens": step.tokens, "completion_tokens": OUTPUT_TOKENS}
        return [
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [end], "usage": {**usage, "total_tokens": sum(usage.values())}},
            "[DONE]",
        ]


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
