"""An HTTP server on a free loopback port, which answers through one function."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: Any
    time: float = field(default_factory=time.monotonic)


@dataclass
class Response:
    status: int
    body: object
    headers: dict[str, str] = field(default_factory=dict)


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serve(answer: Callable[[Request], Response]) -> Iterator[str]:
    """Yield the server's URL. Bodies are JSON, except for git's and for bytes."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def respond(self) -> None:
            url = urlsplit(self.path)
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query))
            is_git = "x-git" in self.headers.get("Content-Type", "")
            parsed = sent.decode() if is_git else json.loads(sent or "null")
            response = answer(
                Request(self.command, url.path, query, self.headers, parsed)
            )
            self.send_response(response.status)
            body = response.body
            if not isinstance(body, bytes):
                body = json.dumps(body).encode()
                self.send_header("Content-Type", "application/json")
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
