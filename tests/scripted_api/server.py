"""HTTP around the dialects. A subclass says what the model does next."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .dialects import DIALECTS, Dialect, Step


class Refused(Exception):
    """The request gets a 400."""


@dataclass
class Request:
    dialect: Dialect
    path: str
    headers: Message
    text: str
    body: dict


class Server(ThreadingHTTPServer):
    """`fault` is a status to answer with, or "stall" or "cut" to break a stream off."""

    daemon_threads = True

    def __init__(self, fault=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.fault, self.refusals = fault, []
        self.abandoned = threading.Semaphore(0)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is killed resets its connections."""

    def next_step(self, request: Request) -> Step:
        raise NotImplementedError


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        path = self.path.partition("?")[0]
        dialect = next((it for it in DIALECTS if path.endswith(it.routes)), None)
        if dialect is None:
            return self.send_error_body(404, "no such route")
        if isinstance(self.server.fault, int):
            return self.send_error_body(self.server.fault, "scripted fault")
        body = json.loads(text)
        try:
            step = self.server.next_step(Request(dialect, path, self.headers, text, body))
        except Refused as refusal:
            self.server.refusals.append(str(refusal))
            return self.send_error_body(400, str(refusal))
        reply = dialect.reply(body, step)
        if body.get("stream") or path.endswith(":streamGenerateContent"):
            return self.send_events(dialect.events(body, reply))
        return self.send_json(200, reply)

    do_GET = do_POST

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
