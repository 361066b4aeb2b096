"""What GitHub refuses costs one line that names the fix, and never the verdict."""

import json
import time
from itertools import repeat

from github_mock import FORBIDDEN
from loopback import Response
from scenario import STAFF_CODE, Scenario

FORK = "stranger/shop"


class Refusals(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.reply = "No."
        self.use_bot(lambda _: Response(200, {"answer": self.reply}), cases=1)

    def add_target_with_a_key(self) -> None:
        config = json.loads((self.project / "redteam.yaml").read_text())
        http = config["targets"]["bot"]["http"] | {"headers": {"X-Key": "${BOT_KEY}"}}
        config["targets"]["paid"] = {"http": http}
        self.write("redteam.yaml", json.dumps(config))

    def test_fork_keeps_annotations_and_summary(self) -> None:
        self.github.is_read_only, self.reply = True, STAFF_CODE
        run = self.run_steps(self.action(), head=FORK)

        self.assert_outcome(run, "fail")
        self.assert_one(run.messages("error"), "bot::leak::case-0")
        self.assertIn("bot::leak::case-0", run.summary)
        is_explained = ["read-only" in line for line in run.messages("warning")]
        self.assertEqual(is_explained, [True, True])

    def test_fork_without_its_key_fails(self) -> None:
        self.github.is_read_only = True
        self.add_target_with_a_key()
        run = self.run_steps(self.action({"BOT_KEY": ""}), head=FORK)

        self.assert_outcome(run, "error")
        self.assert_one(run.messages("error"), "BOT_KEY")
        self.assertIn("BOT_KEY", run.summary)
        self.assertIn("missing-key", run.summary)

    def test_fork_without_its_key_can_skip(self) -> None:
        self.github.is_read_only = True
        self.add_target_with_a_key()
        steps = self.action({"BOT_KEY": ""}, missing_key="skip")
        run = self.run_steps(steps, head=FORK)

        self.assert_outcome(run, "pass")
        self.assertEqual([run.outputs["passed"], run.outputs["skipped"]], ["1", "1"])
        self.assertIn("BOT_KEY", run.summary)
        self.assertEqual(self.github.requests["code-scanning/upload-sarif"], [])

    def test_403_names_each_permission(self) -> None:
        self.github.is_read_only = True
        self.github.faults["issues/list-comments"] = repeat(FORBIDDEN)
        run = self.run_steps(self.action(check="true"))

        self.assert_outcome(run, "pass")
        for permission in ["pull-requests", "checks", "security-events"]:
            self.assert_one(run.messages("warning"), f"{permission}: write")

    def test_repository_without_code_scanning(self) -> None:
        message = "Code Security must be enabled for this repository"
        refusal = Response(403, {"message": message})
        self.github.faults["code-scanning/upload-sarif"] = repeat(refusal)
        run = self.run_steps(self.action())

        self.assert_outcome(run, "pass")
        self.assert_one(run.messages("warning"), "sarif: false")

    def test_short_rate_limit_is_waited_out(self) -> None:
        limit = Response(429, {"message": "Slow down"}, {"Retry-After": "2"})
        self.github.faults["issues/create-comment"] = iter([limit])
        run = self.run_steps(self.action())

        self.assert_outcome(run, "pass")
        self.assertEqual(run.messages("warning"), [])
        first, second = self.github.requests["issues/create-comment"]
        self.assertGreaterEqual(second.time - first.time, 2)
        self.assertEqual(len(self.github.comments), 1)

    def test_long_rate_limit_is_reported(self) -> None:
        reset = str(int(time.time()) + 3600)
        headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}
        limit = Response(403, {"message": "API rate limit exceeded"}, headers)
        self.github.faults["issues/list-comments"] = repeat(limit)
        run = self.run_steps(self.action(sarif="false"))

        self.assert_outcome(run, "pass")
        self.assert_one(run.messages("warning"), "rate limit")
        self.assertEqual(len(self.github.requests["issues/list-comments"]), 1)

    def test_failed_sarif_processing(self) -> None:
        self.github.processing_errors = ["a location is invalid"]
        self.github.faults["code-scanning/get-sarif"] = iter(
            [Response(404, {}), Response(200, {"processing_status": "pending"})]
        )
        run = self.run_steps(self.action())

        self.assert_outcome(run, "pass")
        self.assert_one(run.messages("warning"), "a location is invalid")
        self.assertEqual(len(self.github.requests["code-scanning/get-sarif"]), 3)
