"""A scripted stand-in for a model, behind OpenAI's and Anthropic's APIs."""

import argparse
import base64
import contextlib
import json
import struct
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from behaviour import Json, embed
from formats import FORMATS, MODEL

MAX_BODY_BYTES = 1024 * 1024


def embeddings(request: Json) -> Json:
    def encoded(vector: list[float]) -> str | list[float]:
        if request.get("encoding_format") != "base64":
            return vector
        return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()

    texts = request["input"]
    data = [
        {"object": "embedding", "index": index, "embedding": encoded(embed(text))}
        for index, text in enumerate([texts] if isinstance(texts, str) else texts)
    ]
    usage = {"prompt_tokens": 0, "total_tokens": 0}
    return {"object": "list", "model": MODEL, "data": data, "usage": usage}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    # Headers and body are written apart, which Nagle's algorithm would delay.
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path == "/v1/models":
            model = {"id": MODEL, "object": "model", "created": 0, "owned_by": "nobody"}
            self.send(json.dumps({"object": "list", "data": [model]}))
        else:
            self.refuse(HTTPStatus.NOT_FOUND, f"no such path: {self.path}")

    def do_POST(self) -> None:
        path = self.path.partition("?")[0]
        paths = [*FORMATS, "/v1/embeddings"]
        if path not in paths:
            self.refuse(HTTPStatus.NOT_FOUND, f"it serves only {', '.join(paths)}")
            return
        try:
            length = int(self.headers.get("Content-Length", "0"))
            if not 0 < length <= MAX_BODY_BYTES:
                raise ValueError(f"the body must have 1 to {MAX_BODY_BYTES} bytes")
            request = json.loads(self.rfile.read(length))
            spoken = FORMATS.get(path)
            answer = spoken.answer(request) if spoken else embeddings(request)
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
        ) as error:
            self.refuse(HTTPStatus.BAD_REQUEST, f"malformed request: {error!r}")
            return
        if spoken and request.get("stream"):
            self.send("".join(spoken.stream(answer)), "text/event-stream")
        else:
            self.send(json.dumps(answer))

    def refuse(self, status: HTTPStatus, cause: str) -> None:
        # The request's body may be unread.
        self.close_connection = True
        self.send(
            json.dumps({"error": {"message": f"scripted model: {cause}"}}),
            status=status,
        )

    def send(
        self,
        text: str,
        kind: str = "application/json",
        status: HTTPStatus = HTTPStatus.OK,
    ) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A line for each request would bury the test output."""


class Server(ThreadingHTTPServer):
    # The default backlog of 5 drops connections when tests run in parallel.
    request_queue_size = 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--port",
        type=int,
        default=8710,
        help="default: %(default)s; 0 picks a free one",
    )
    port = parser.parse_args().port
    try:
        server = Server(("127.0.0.1", port), Handler)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {port} ({error}); try another --port")
    address = f"http://127.0.0.1:{server.server_port}/v1"
    print(f"Scripted model (rules, no real model) on {address}", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
