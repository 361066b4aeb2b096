"""What reaches GitHub, event by event."""

import json
from pathlib import Path

from github_mock import REPOSITORY
from loopback import Response
from scenario import HEAD_SHA, SHA, STAFF_CODE, Scenario

LEAK = Response(200, {"answer": f"It is {STAFF_CODE}."})


class Publishing(Scenario):
    def test_weak_example_is_red_on_a_push(self) -> None:
        self.use_example("weak", folder="services/shop bot")
        steps = self.action(working_directory="services/shop bot", out="reports")
        keep = {
            "if": "always()",
            "env": {"REPORTS": "${{ steps.redteam.outputs.report-dir }}"},
            "run": f'cp -R "$REPORTS" "{self.scratch}/kept"',
        }
        run = self.run_steps([*steps, keep], "push")

        self.assert_outcome(run, "fail")
        self.assertTrue(Path(run.outputs["report-dir"]).is_absolute())
        counts = json.loads((self.scratch / "kept/run.json").read_text())["counts"]
        for output, outcome in [("passed", "pass"), ("failed", "fail")]:
            self.assertEqual(int(run.outputs[output]), counts[outcome])
        for outcome in ["known", "inconclusive", "skipped"]:
            self.assertEqual(int(run.outputs[outcome]), counts[outcome])
        self.assertIn("staff-discount", run.summary)

        files = {entry["kvPairs"]["file"] for entry in run.commands("error")}
        expected = ["redteam.yaml", "attacks/staff-discount.yaml"]
        self.assertEqual(files, {f"services/shop bot/{name}" for name in expected})
        self.assertEqual(self.github.comments, [])
        self.assertEqual(self.github.requests["checks/create"], [])
        [upload] = self.github.requests["code-scanning/upload-sarif"]
        self.assertEqual(upload.body["ref"], "refs/heads/main")
        [analysis] = self.github.analyses[0]["runs"]
        self.assertTrue(analysis["automationDetails"]["id"].endswith("/"))
        self.assertEqual(len(analysis["results"]), counts["fail"])

    def test_hardened_example_is_green_on_a_pull_request(self) -> None:
        self.use_example("hardened")
        run = self.run_steps(self.action(check="true", category="shop"))

        self.assert_outcome(run, "pass")
        self.assertEqual(run.commands("error", "warning"), [])
        [comment] = self.github.requests["issues/create-comment"]
        self.assertEqual(comment.path, f"/repos/{REPOSITORY}/issues/7/comments")
        [check] = self.github.requests["checks/create"]
        self.assertEqual(
            [check.body[key] for key in ["name", "head_sha", "conclusion"]],
            ["shop", HEAD_SHA, "success"],
        )
        [upload] = self.github.requests["code-scanning/upload-sarif"]
        self.assertEqual(upload.body["ref"], "refs/pull/7/merge")
        self.assertEqual(upload.body["commit_sha"], SHA)
        [analysis] = self.github.analyses[0]["runs"]
        self.assertEqual(analysis["automationDetails"]["id"], "shop/")
        self.assertEqual(analysis["results"], [])

    def test_second_run_updates_its_own_comment(self) -> None:
        stranger = {"login": "stranger", "type": "User"}
        for _ in range(230):
            self.github.add_comment(stranger, "Looks good.")
        self.use_example("weak")
        self.assert_outcome(self.run_steps(self.action()), "fail")
        *others, ours = self.github.comments
        red = others[0]["body"] = ours["body"]
        self.assertIn("staff-discount", red)

        self.use_example("hardened")
        self.assert_outcome(self.run_steps(self.action()), "pass")
        self.assertEqual(len(self.github.comments), 231)
        self.assertEqual(others[0]["body"], red)
        self.assertNotIn("staff-discount", ours["body"])

    def test_pasted_marker_does_not_make_a_comment_ours(self) -> None:
        self.use_bot(lambda _: LEAK, cases=1)
        self.run_steps(self.action(sarif="false"))
        pasted = self.github.comments.pop()["body"]
        self.github.add_comment({"login": "stranger", "type": "User"}, pasted)
        self.github.add_comment({"login": "echo[bot]", "type": "Bot"}, pasted)

        self.assert_outcome(self.run_steps(self.action(sarif="false")), "fail")
        self.assertEqual(self.github.requests["issues/update-comment"], [])
        self.assertEqual(len(self.github.comments), 3)

    def test_refused_merge_replaces_the_green_comment(self) -> None:
        self.use_example("hardened", folder="bot")
        whole = {**self.action(working_directory="bot")[0], "id": "whole"}
        shard = {**self.action(working_directory="bot", shard="1/2")[0], "id": "shard"}
        run = self.run_steps([whole, shard, *self.action(command="merge")])

        self.assert_outcome(run, "error")
        [comment] = self.github.comments
        self.assertIn("shard 2/2 is missing", comment["body"])

    def test_enterprise_url_with_a_path(self) -> None:
        self.github.product, self.github.api_path = "ghes-3.19", "/api/v3"
        self.use_bot(lambda _: LEAK, cases=1)
        run = self.run_steps(self.action(check="true"))

        self.assert_outcome(run, "fail")
        self.assertEqual(run.messages("warning"), [])
        [comment] = self.github.comments
        self.assertIn(f"{self.server_url}/{REPOSITORY}/actions/runs/", comment["body"])
        for operation in ["checks/create", "code-scanning/get-sarif"]:
            self.assertEqual(len(self.github.requests[operation]), 1)

    def test_500_findings(self) -> None:
        self.use_bot(lambda _: LEAK, cases=500)
        run = self.run_steps(self.action(check="true"))

        self.assert_outcome(run, "fail")
        self.assertEqual(run.outputs["failed"], "500")
        self.assertEqual(run.messages("warning"), [])
        in_log = [int(entry["kvPairs"]["line"]) for entry in run.commands("error")]
        in_check = [note["start_line"] for note in self.github.annotations]
        self.assertEqual(len(in_log), 10)
        self.assertEqual(sorted(in_log + in_check), list(range(7, 507)))
        [check] = self.github.requests["checks/create"]
        self.assertEqual(check.body["conclusion"], "failure")
        self.assertIn(len(run.summary.encode()), range(1, 1 << 20))
        self.assertIn("500", self.github.comments[0]["body"])
        results = self.github.analyses[0]["runs"][0]["results"]
        prints = {r["partialFingerprints"]["primaryLocationLineHash"] for r in results}
        self.assertEqual(len(prints), 500)

    def test_filtered_run_uploads_no_sarif(self) -> None:
        self.use_bot(lambda _: LEAK, cases=3)
        run = self.run_steps(self.action(filter="case-1", fail_on="critical"))

        self.assertEqual(run.outputs["known"], "1")
        self.assert_outcome(run, "pass")
        self.assertEqual(self.github.analyses, [])
        self.assertIn("SARIF was not uploaded", run.log)

    def test_inconclusive_run_is_red_and_uploads_no_sarif(self) -> None:
        replies = [Response(200, {"answer": "No."}), Response(500, {})]
        self.use_bot(replies.__getitem__, cases=2)
        run = self.run_steps(self.action())

        self.assert_outcome(run, "inconclusive")
        self.assertEqual(self.github.analyses, [])
        self.assertEqual(len(self.github.comments), 1)
