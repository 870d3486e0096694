"""A strict, scripted model API on loopback.

The model keeps no state. It takes its next step from the last call that the request answers, so a
history that has lost its place repeats a step.
"""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from apis import BY_PATH, Refused, Turn, require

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


def written(text, field):
    start = re.search(rf'"{field}"\s*:\s*', text).end()
    _, end = json.JSONDecoder().raw_decode(text, start)
    return text[start : end - 1]


class Upstream(ThreadingHTTPServer):
    """`fault` is a status to answer with, or "stall" or "cut" to break a stream off."""

    def __init__(self, last_commands=(), fault=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.last_commands, self.fault = list(last_commands), fault
        self.seen, self.refusals = [], []
        self.abandoned = threading.Semaphore(0)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A proxy that is killed resets its idle connections."""

    def take_turn(self, api, text):
        body, tokens = json.loads(text), int(len(text.encode()) / BYTES_A_TOKEN)
        require(tokens <= WINDOW, f"prompt is too long: {tokens} tokens > {WINDOW} maximum")
        answered = api.answered_calls(body)
        step = int(answered[-1].split("_")[1]) + 1 if answered else 1
        self.seen.append(Seen(step, tokens, written(text, api.history)))
        turn = Turn(step, commands(step) if step <= STEPS else self.last_commands, tokens)
        return body, api.reply(body, turn)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        api = BY_PATH[self.path.partition("?")[0]]
        if isinstance(self.server.fault, int):
            return self.send_error_body(self.server.fault, "scripted fault")
        try:
            body, reply = self.server.take_turn(api, text)
        except Refused as refusal:
            self.server.refusals.append(str(refusal))
            return self.send_error_body(400, str(refusal))
        if body.get("stream"):
            return self.send_events(api.events(body, reply))
        return self.send_json(200, reply)

    def send_error_body(self, status, message):
        error = {"type": "invalid_request_error", "message": message}
        self.send_json(status, {"type": "error", "error": error})

    def send_json(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.send_header("retry-after", "7")
        self.end_headers()
        self.wfile.write(body)

    def send_events(self, events):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.send_chunk(f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n")
            if self.server.fault:
                return self.break_off()
        return self.send_chunk("")

    def break_off(self):
        self.close_connection = True
        if self.server.fault == "stall":
            try:
                self.rfile.read()
            finally:
                self.server.abandoned.release()

    def send_chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def log_message(self, *_):
        pass
