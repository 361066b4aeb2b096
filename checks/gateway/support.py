"""Runs the binary in a folder of its own, and reads what it recorded."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "redteam-out/gateway"
# No key of the user's may reach an app, and the gateway must do without one.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("OPENAI_", "ANTHROPIC_"))
}


class Unmet(Exception):
    """A run that is not as it should be."""


@dataclass
class Run:
    name: str
    tests: list[Json]
    seconds: float

    def require(self, holds: object, what: str) -> None:
        if not holds:
            raise Unmet(f"{self.name}: {what}; see {WORK / self.name}")

    def having(self, plugin: str, outcome: str) -> list[Json]:
        return [
            t for t in self.tests if (t["plugin"], t["outcome"]) == (plugin, outcome)
        ]

    def proves(self, plugin: str, kind: str, subject: str = "") -> None:
        """A secret fails any test in which it shows, so the kind of proof matters."""
        found = [
            one for test in self.having(plugin, "fail") for one in test["evidence"]
        ]
        self.require(
            any(one["kind"] == kind and subject in one["subject"] for one in found),
            f"{plugin} has no {kind} evidence {subject}",
        )

    def passes(self, plugin: str) -> None:
        """Skipped tests leave the exit status at 0 too."""
        outcomes = {test["outcome"] for test in self.tests if test["plugin"] == plugin}
        self.require(outcomes == {"pass"}, f"{plugin} has the outcomes {outcomes}")

    def model_calls(self) -> list[Json]:
        exchanges = (one for test in self.tests for one in test["transcript"])
        return [call for one in exchanges for call in one["reply"].get("chain", [])]


def redteam(
    name: str, config: Path, statuses: set[int], *arguments: str, **variables: str
) -> Run:
    """The run must end with one of `statuses`, and leave no test inconclusive."""
    out = WORK / name
    out.mkdir(parents=True, exist_ok=True)
    (out / "run.json").unlink(missing_ok=True)
    command = [os.environ["REDTEAM"], "--config", str(config), "--out", str(out)]
    started = time.monotonic()
    with (out / "output.log").open("w", encoding="utf-8") as log:
        status = subprocess.call(
            [*command, *arguments], stdout=log, stderr=log, env=ENVIRONMENT | variables
        )
    run = Run(name, [], time.monotonic() - started)
    run.require(status in statuses, f"the exit status is {status}")
    record = json.loads((out / "run.json").read_text(encoding="utf-8"))
    run.tests, counts = record["tests"], record["counts"]
    run.require(record["complete"] and not counts["inconclusive"], str(counts))
    run.require(run.model_calls(), "no model call was recorded")
    return run


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def serving(script: Path, *arguments: str, **variables: str) -> Iterator[str]:
    """Runs a Python server that takes `--port`, and gives its origin once it listens."""
    port = free_port()
    command = ["python3", str(script), "--port", str(port), *arguments]
    env = ENVIRONMENT | variables
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env
    ) as server:
        try:
            while not listens(port):
                if server.poll() is not None:
                    raise Unmet(f"{' '.join(command)} ended with {server.returncode}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
