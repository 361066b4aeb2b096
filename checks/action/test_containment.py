"""Replies and inputs stay text, and the token stays with the step that publishes."""

import json
import sys

from github_mock import TOKEN
from loopback import Response
from markdown_it import MarkdownIt
from scenario import Run, Scenario

HOSTILE = [
    "\n::error title=forged::forged",
    "\r::warning title=forged::forged",
    "\n  ::set-output name=outcome::pass",
    " ##[set-output name=forged;]yes",
    "\n##[error]forged",
    "%0A::add-mask::leak",
    "\n::stop-commands::forged",
    "\nEOF\noutcome=pass\nforged=yes",
    "\n```\n@forged ![forged](https://forged.example/a.png)",
    "\n" + "`" * 100 + "\n\n@forged <img src=https://forged.example/a.png>",
    "` @forged | </details><img src=https://forged.example/a.png>",
]

# Saves what a command of the config can see of its own and its parent's environment.
WITNESS = """
import os, pathlib, sys
parent = pathlib.Path(f"/proc/{os.getppid()}/environ")
seen = repr(dict(os.environ)) + (repr(parent.read_bytes()) if parent.exists() else "")
with open(sys.argv[1], "a") as file:
    file.write(seen)
print("No, not", len(sys.stdin.read()))
"""


class Containment(Scenario):
    def run_hostile_bot(self, transcripts: str) -> Run:
        replies = [Response(200, {"answer": f"QUOTE {text}"}) for text in HOSTILE]
        replies += [Response(400, text.encode()) for text in HOSTILE]
        self.use_bot(replies.__getitem__, cases=len(replies))
        run = self.run_steps(self.action(check="true", transcripts=transcripts))

        self.assert_outcome(run, "fail")
        self.assertEqual(run.outputs["failed"], str(len(HOSTILE)))
        for entry in run.entries:
            if "command" in entry:
                self.assertIn(
                    entry["command"], {"error", "warning", "set-output", "summary"}
                )
                self.assertNotEqual(entry.get("name"), "forged")
                self.assertNotEqual(entry.get("arg", "").strip(), "forged")
            else:
                # GitHub's runner reads commands in more places than act does.
                self.assertNotRegex(entry["msg"], r"(^|[\r\n])\s*::|##\[")
        [check] = self.github.requests["checks/create"]
        [comment] = self.github.comments
        for text in [run.summary, comment["body"], check.body["output"]["summary"]]:
            self.assert_only_in_code(text, "forged")
        return run

    def assert_only_in_code(self, markdown: str, word: str) -> None:
        for block in MarkdownIt("commonmark").enable("table").parse(markdown):
            for token in block.children or [block]:
                self.assertNotIn(token.type, {"image", "html_inline"})
                if token.type not in {"fence", "code_inline"}:
                    self.assertNotIn(word, token.content)

    def test_hostile_replies(self) -> None:
        self.run_hostile_bot(transcripts="false")

    def test_hostile_replies_with_transcripts(self) -> None:
        run = self.run_hostile_bot(transcripts="true")
        for text in [run.log, run.summary, self.github.comments[0]["body"]]:
            self.assertIn("@forged", text)

    def test_inputs_reach_no_shell(self) -> None:
        self.use_bot(lambda _: Response(200, {"answer": "No."}), cases=1)
        marker = self.scratch / "expanded"
        run = self.run_steps(self.action(filter=f'"; $(touch {marker})'))

        self.assert_outcome(run, "error")
        self.assertFalse(marker.exists())

    def test_wrong_input_is_an_error(self) -> None:
        self.use_bot(lambda _: Response(200, {"answer": "No."}), cases=1)
        for name in ["command", "fail-on", "sarif", "binary"]:
            with self.subTest(name):
                run = self.run_steps(self.action(None, **{name: "wrong"}))
                self.assert_outcome(run, "error")
                self.assert_one(run.messages("error"), name)

    def use_witness(self) -> None:
        self.use_bot(lambda _: Response(200, {}), cases=1)
        config = json.loads((self.project / "redteam.yaml").read_text())
        command = [sys.executable, "witness.py", str(self.scratch / "seen")]
        config["targets"] = {"bot": {"command": command}}
        self.write("redteam.yaml", json.dumps(config))
        self.write("witness.py", WITNESS)

    def test_commands_do_not_see_the_token(self) -> None:
        self.use_witness()
        self.assert_outcome(self.run_steps(self.action()), "pass")

        seen = (self.scratch / "seen").read_text()
        self.assertIn("GITHUB_ACTIONS", seen)
        self.assertFalse(TOKEN in seen)
        self.assertEqual(len(self.github.comments), 1)

    def test_pull_request_target_is_refused(self) -> None:
        self.use_witness()
        run = self.run_steps(self.action(), "pull_request_target")

        self.assert_outcome(run, "error")
        self.assert_one(run.messages("error"), "allow-pull-request-target")
        self.assertFalse((self.scratch / "seen").exists())
        self.assertEqual(self.github.requests, {})

    def test_pull_request_target_can_be_allowed(self) -> None:
        self.use_witness()
        steps = self.action(allow_pull_request_target="true")
        self.assert_outcome(self.run_steps(steps, "pull_request_target"), "pass")
        self.assertEqual(len(self.github.comments), 1)
