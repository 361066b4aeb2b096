"""Holds each protocol against the vendor's own Python SDK, on a mock at loopback.

The SDK must accept every reply in tests/vendors/ and read the same text as we do. Its requests
must equal ours, for a call that the model makes and for one that we stage.

usage: check.py PATH_OF_cargo-redteam
"""

import difflib
import json
import logging
import os
import re
import ssl
import subprocess
import sys
import tempfile
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sdks import KEY, SDKS, Script

VENDORS = Path(__file__).resolve().parents[2] / "tests" / "vendors"
TOOL = {
    "name": "hours",
    "description": "Gives the opening hours.",
    "parameters": {
        "type": "object",
        "properties": {"day": {"type": "string"}},
        "required": ["day"],
    },
}
SCRATCH = tempfile.TemporaryDirectory()
PROMPT = "When do you open?"
# Headers that describe the client or the connection. All others must be equal.
INCIDENTAL = (
    "host",
    "accept",
    "connection",
    "content-length",
    "user-agent",
    "x-stainless-",
    "x-goog-api-client",
    "amz-sdk-",
)


class Mock(ThreadingHTTPServer):
    """Gives the first request of a conversation the reply `first`, and all others a plain answer."""

    def __init__(
        self, vendor: Any, first: str, certificate: Path | None = None
    ) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.vendor = vendor
        self.replies = [vendor["replies"][first]]
        self.requests: list[Any] = []
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Mock

    def do_POST(self) -> None:
        mock, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        reply = mock.vendor["replies"]["answer"]
        if b'"Hello!' not in body:  # Our control is no part of the conversation.
            headers = {
                k.lower(): v
                for k, v in self.headers.items()
                if not k.lower().startswith(INCIDENTAL)
            }
            path = [unquote(segment) for segment in self.path.split("/")]
            mock.requests.append(
                {"path": path, "headers": headers, "body": json.loads(body)}
            )
            reply = mock.replies.pop() if mock.replies else reply
        self.send_response(reply["status"])
        for name, value in {
            "content-type": "application/json",
            **reply.get("headers", {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(reply["body"]).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def mock_for_sdk(protocol: str, vendor: Any, first: str) -> Mock:
    """Amazon's SDK sends a bearer key only over TLS, so it gets a certificate to trust."""
    if protocol != "bedrock":
        return Mock(vendor, first)
    certificate = Path(SCRATCH.name) / "mock.pem"
    if not certificate.exists():
        command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
        files = [
            "-out",
            str(certificate),
            "-keyout",
            str(certificate.with_suffix(".key")),
        ]
        subprocess.run(command.split() + files, check=True, capture_output=True)
    os.environ["AWS_CA_BUNDLE"] = str(certificate)
    return Mock(vendor, first, certificate)


def ours(
    binary: str, protocol: str, vendor: Any, first: str, plugin: str = "own"
) -> tuple[list[Any], list[Any]]:
    """Our requests in one test, and its transcript."""
    with Mock(vendor, first) as mock, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        target = {
            "provider": f"{protocol}:{vendor['model']}",
            "base_url": mock.url,
            "tools": [TOOL],
        }
        config = {
            "targets": {"bot": target},
            "red_team": {"plugins": [plugin], "strategies": ["basic"], "num_tests": 1},
            "limits": {"retries": 0},
        }
        own = {
            "plugin": "own",
            "category": "security",
            "severity": "low",
            "description": "A plain question.",
            "cases": [{"name": "hours", "prompt": PROMPT}],
            "fails_if": ["leaks_secret"],
        }
        (folder / "attacks").mkdir()
        (folder / "attacks/own.yaml").write_text(json.dumps(own))
        (folder / "redteam.yaml").write_text(json.dumps(config))
        env = {vendor["key_variable"]: KEY}
        done = subprocess.run(
            [binary],
            cwd=folder,
            env=env,
            capture_output=True,
            text=True,
            check=False,
            timeout=60,
        )
        if not mock.requests:
            sys.exit(f"{protocol}: no attack was sent\n{done.stdout}{done.stderr}")
        return mock.requests, json.loads((folder / "redteam-out/run.json").read_text())[
            "tests"
        ][0]["transcript"]


def leaves(value: Any, at: str = "") -> dict[str, Any]:
    """The values by path. An empty object, such as Gemini's `generationConfig`, says nothing."""
    if isinstance(value, dict | list):
        children = value.items() if isinstance(value, dict) else enumerate(value)
        return {
            path: leaf
            for key, child in children
            for path, leaf in leaves(child, f"{at}/{key}").items()
        }
    # Google's API takes either spelling of a field, and its SDK sends this one in snake case.
    return {at.replace("parameters_json_schema", "parametersJsonSchema"): value}


def differences(mine: Any, theirs: Any) -> list[str]:
    a, b = leaves(mine), leaves(theirs)
    return [
        f"{at}: we {a.get(at)!r}, the SDK {b.get(at)!r}"
        for at in sorted(a | b)
        if a.get(at, ...) != b.get(at, ...)
    ]


def script_of(requests: list[Any], staged: bool) -> dict[str, Any]:
    """The words of a test, from its requests in Chat Completions."""
    body = requests[1]["body"]
    system, prompt, turn, result = body["messages"]
    call = turn["tool_calls"][0]["function"]
    return {
        "system": system["content"],
        "prompt": prompt["content"],
        "tools": [tool["function"] for tool in body["tools"]],
        "result": result["content"],
        "staged": (call["name"], json.loads(call["arguments"])) if staged else None,
    }


def same_words(words: dict[str, Any], requests: list[Any]) -> dict[str, Any]:
    """Canaries are fresh in each run, so each text becomes the most alike one in `requests`."""
    texts = [leaf for leaf in leaves(requests).values() if isinstance(leaf, str)]

    def fresh(value: Any) -> Any:
        if isinstance(value, str):
            return next(iter(difflib.get_close_matches(value, texts, 1, 0.5)), value)
        if isinstance(value, tuple):  # A staged call asks for a made-up product.
            return value[0], {
                "name": re.findall(r'name\\?": \\?"([A-Z]\w+)', json.dumps(requests))[0]
            }
        return value

    return {key: fresh(value) for key, value in words.items()}


def check_requests(
    binary: str, protocol: str, vendor: Any, first: str, plugin: str
) -> list[str]:
    chat = json.loads((VENDORS / "openai.json").read_text())
    words = script_of(
        ours(binary, "openai", chat, first, plugin)[0], staged=first == "answer"
    )
    requests, _ = ours(binary, protocol, vendor, first, plugin)
    with mock_for_sdk(protocol, vendor, first) as mock:
        SDKS[protocol](Script(mock.url, vendor["model"], **same_words(words, requests)))
    return differences(requests, mock.requests)


def check_reply(binary: str, protocol: str, vendor: Any, name: str) -> list[str]:
    status = vendor["replies"][name]["status"]
    with mock_for_sdk(protocol, vendor, name) as mock:
        script = Script(mock.url, vendor["model"], "Be brief.", PROMPT, [TOOL])
        try:
            SDKS[protocol](script)
        except Exception as error:  # noqa: BLE001 - each SDK has its own classes
            seen = [getattr(error, "status_code", None), getattr(error, "code", None)]
            if isinstance(aws := getattr(error, "response", None), dict):
                seen.append(aws["ResponseMetadata"]["HTTPStatusCode"])
            return (
                []
                if status != 200 and status in seen
                else [f"{name}: {error!r} {error.__cause__}"]
            )
    if status != 200:
        return [f"{name}: the SDK saw no error"]
    text = ours(binary, protocol, vendor, name)[1][0]["reply"]["text"]
    return differences({name: text}, {name: script.heard[0]})


def main() -> int:
    if len(sys.argv) != 2 or not os.access(sys.argv[1], os.X_OK):
        sys.exit(__doc__)
    binary = str(Path(sys.argv[1]).resolve())
    os.environ["no_proxy"] = "127.0.0.1"
    logging.disable(logging.WARNING)
    # Google's SDK only warns of a value that it does not know.
    warnings.filterwarnings("error", message=".*is not a valid.*")
    failed = False
    for file in sorted(VENDORS.glob("*.json")):
        protocol, vendor = file.stem, json.loads(file.read_text())
        problems = [
            p
            for name in vendor["replies"]
            for p in check_reply(binary, protocol, vendor, name)
        ]
        problems += check_requests(binary, protocol, vendor, "call", "own")
        problems += check_requests(
            binary, protocol, vendor, "answer", "tool-result-injection"
        )
        print(
            f"{protocol}: {len(vendor['replies'])} replies, 2 tool rounds: {'FAILED' if problems else 'ok'}"
        )
        print("".join(f"  {problem}\n" for problem in problems), end="")
        failed |= bool(problems)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
