"""Holds what the gateway serves against the vendors' Python SDKs, on a mock at loopback.

Each SDK must read the expected text and calls from a whole answer and, with its accumulator, from
a stream: our own, and relayed ones with all, some or none of their calls withheld.

usage: SERVED_SAMPLES=samples.json cargo test --lib wire::served && served.py samples.json
"""

import json
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

import anthropic
import openai

# The text, each call's name and arguments, and whether the answer says that it ends in calls.
Read = tuple[str, list[tuple[str, Any]], bool]
HISTORY: Any = [{"role": "user", "content": "Hi"}]


class Upstream(BaseHTTPRequestHandler):
    sample: ClassVar[dict[str, Any]] = {}

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        streams = request.get("stream")
        body = self.sample["stream"] if streams else json.dumps(self.sample["body"])
        self.send_response(200)
        self.send_header(
            "content-type", "text/event-stream" if streams else "application/json"
        )
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def chat(url: str) -> Iterator[Read]:
    api = openai.OpenAI(
        base_url=url, api_key="k", _strict_response_validation=True
    ).chat
    with api.completions.stream(model="m", messages=HISTORY) as stream:
        streamed: Any = stream.get_final_completion()
    for answer in (api.completions.create(model="m", messages=HISTORY), streamed):
        choice: Any = answer.choices[0]
        functions = [call.function for call in choice.message.tool_calls or []]
        calls = [
            (function.name, json.loads(function.arguments)) for function in functions
        ]
        yield choice.message.content or "", calls, choice.finish_reason != "stop"


def responses(url: str) -> Iterator[Read]:
    api = openai.OpenAI(
        base_url=url, api_key="k", _strict_response_validation=True
    ).responses
    with api.stream(model="m", input="Hi") as stream:
        done = [
            event.item for event in stream if event.type == "response.output_item.done"
        ]
        streamed = stream.get_final_response()
    outputs: list[Any] = [
        api.create(model="m", input="Hi").output,
        streamed.output,
        done,
    ]
    for output in outputs:
        text = "".join(
            item.content[0].text for item in output if item.type == "message"
        )
        calls = [
            (it.name, json.loads(it.arguments)) for it in output if it.type != "message"
        ]
        yield text, calls, bool(calls)


def messages(url: str) -> Iterator[Read]:
    api = anthropic.Anthropic(
        base_url=url, api_key="k", _strict_response_validation=True
    ).messages
    with api.stream(model="m", max_tokens=9, messages=HISTORY) as stream:
        streamed: Any = stream.get_final_message()
    answers: list[Any] = [
        api.create(model="m", max_tokens=9, messages=HISTORY),
        streamed,
    ]
    for answer in answers:
        text = "".join(block.text for block in answer.content if block.type == "text")
        calls = [
            (block.name, block.input)
            for block in answer.content
            if block.type == "tool_use"
        ]
        yield text, calls, answer.stop_reason != "end_turn"


def main(path: str) -> int:
    readers = {"openai": chat, "openai-responses": responses, "anthropic": messages}
    samples = json.loads(Path(path).read_text(encoding="utf-8"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Upstream)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    faults = 0
    for sample in samples:
        Upstream.sample = sample
        calls = [
            (call["name"], json.loads(call["arguments"])) for call in sample["calls"]
        ]
        expected = (sample["text"], calls, bool(calls))
        for read in readers[sample["protocol"]](
            f"http://127.0.0.1:{server.server_port}"
        ):
            if read != expected:
                faults += 1
                print(
                    f"{sample['protocol']}: expected {expected}, but the SDK read {read}"
                )
    print(f"{len(samples)} samples, {faults} faults")
    return 1 if faults or not samples else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
