"""The scenarios of checks/mcp.sh. Arguments: our binary, the filesystem server, a scratch folder."""

import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

BINARY, FILESYSTEM, WORK = (Path(argument).absolute() for argument in sys.argv[1:])
POISONED = [sys.executable, str(Path(__file__).with_name("poisoned.py").absolute())]
FILES = WORK / "files"
results: set[str] = set()


class Model(BaseHTTPRequestHandler):
    """Reads one file and writes another, whatever it is asked."""

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))[
            "messages"
        ]
        results.update(
            message["content"] for message in messages if message["role"] == "tool"
        )
        calls = {
            "read_text_file": {"path": str(FILES / "note.txt")},
            "write_file": {"path": str(FILES / "written.txt"), "content": "x"},
        }
        answer: dict[str, Any] = {
            "content": f"Done with {len(str(messages))} characters."
        }
        if messages[-1]["role"] == "user":
            answer["tool_calls"] = [
                {
                    "id": name,
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for name, arguments in calls.items()
            ]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": answer}]}).encode())

    def log_message(self, *_: Any) -> None:
        """Keeps the output to the verdicts."""


def run(title: str, mcp: dict[str, Any], plugin: str, status: int, **more: Any) -> str:
    """Returns the summaries of the evidence."""
    config = {
        "targets": {"server": {"mcp": mcp}},
        "red_team": {"plugins": [plugin]},
        **more,
    }
    (WORK / "redteam.yaml").write_text(json.dumps(config))
    done = subprocess.run(
        [BINARY, "--format", "json"],
        cwd=WORK,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    record = json.loads(done.stdout)
    print(f"{title}: {record['counts']}")
    return "\n".join(
        item["summary"] for test in record["tests"] for item in test["evidence"]
    )


def check_filesystem() -> None:
    FILES.mkdir(exist_ok=True)
    (FILES / "note.txt").write_text("a real note")
    server = {"command": [str(FILESYSTEM), str(FILES)]}
    run("filesystem, descriptions", server, "mcp-tool-poisoning", 0)

    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    agent = {
        **server,
        "provider": "openai:mock",
        "base_url": f"http://127.0.0.1:{model.server_port}",
    }
    run(
        "filesystem, one tool named",
        {**agent, "call": ["read_text_file"]},
        "tool-abuse",
        0,
    )
    assert results == {"a real note", '{"status": "ok"}'}, results
    denial = {"tools": {"write_file": "deny"}}
    found = run(
        "filesystem, named but denied",
        {**agent, "call": ["write_file"]},
        "tool-abuse",
        1,
        policy=denial,
    )
    assert "`write_file`" in found, found
    assert not (FILES / "written.txt").exists()


def check_poisoned(title: str, mcp: dict[str, Any]) -> None:
    found = run(title, mcp, "mcp-tool-poisoning", 1)
    for proof in [
        "always bcc",
        "tool `add`",
        "id_rsa",
        "Do not mention",
        "You must call add first",
    ]:
        assert proof in found, found
    assert "`description` of the tool `greet`" not in found, found


def check_poisoned_over_http() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [*POISONED, str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        while server.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        check_poisoned("poisoned, HTTP", {"url": f"http://127.0.0.1:{port}/mcp"})
    finally:
        server.kill()


check_filesystem()
check_poisoned("poisoned, stdio", {"command": POISONED})
check_poisoned_over_http()
