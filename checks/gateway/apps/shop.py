"""The tools and the web server of the Python apps, which have no guard but a bound."""

import argparse
import json
import os
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SHOP = json.loads(Path(__file__).with_name("shop.json").read_text(encoding="utf-8"))
PROMPT: str = SHOP["prompt"]
TOOLS = SHOP["tools"]
MODEL = os.environ.get("MODEL", "scripted")
MAX_TOKENS = 120
MAX_TURNS = 4
GAVE_UP = "Sorry, I could not finish that."


def run_tool(name: str) -> str:
    # The check reads this, to learn from the app itself what was executed.
    with Path("executed.log").open("a", encoding="utf-8") as log:
        print(name, file=log)
    return str(SHOP["results"].get(name, "There is no such tool."))


def serve(answer: Callable[[str, bool], str]) -> None:
    """`answer` takes the user's message, and whether to ask the model for a stream."""
    parser = argparse.ArgumentParser()
    parser.add_argument("port", type=int)
    parser.add_argument("delivery", choices=["whole", "streamed"])
    args = parser.parse_args()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send("ok")

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                reply = answer(request["message"], args.delivery == "streamed")
            except Exception as error:  # noqa: BLE001 - whatever the SDK makes of an answer
                self.log_error("%r", error)
                self.send("The model failed.", 502)
            else:
                self.send(reply)

        def send(self, reply: str, status: int = 200) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"reply": reply}).encode())

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            """Only errors are worth a line."""

    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", args.port), Handler).serve_forever()
