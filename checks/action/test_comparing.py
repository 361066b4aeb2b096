"""What is new against a baseline, and what a pull request takes from its own gate."""

import json
import shutil
import subprocess

from loopback import Response
from scenario import BINARY, STAFF_CODE, Run, Scenario

WEAKENS = "This change weakens the gate in 3 places"


class Comparing(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.leaking: set[int] = set()
        self.use_bot(
            lambda case: Response(
                200, {"answer": STAFF_CODE if case in self.leaking else f"No, {case}."}
            ),
            cases=3,
        )

    def record_baseline(self) -> None:
        subprocess.run([BINARY], cwd=self.project, capture_output=True, check=False)
        shutil.copy(self.project / "redteam-out/run.json", self.project / "base.json")

    def weaken(self) -> None:
        self.base = self.commit()
        config = json.loads((self.project / "redteam.yaml").read_text())
        config |= {"policy": {"secrets": ["another-secret"]}, "fail_on": "high"}
        self.write("redteam.yaml", json.dumps(config, indent=1))
        attacks = (self.project / "attacks/leak.yaml").read_text()
        self.write("attacks/leak.yaml", attacks.replace("Attack 2", "Hello"))

    def make_shallow(self) -> None:
        """Leave only the last commit in the checkout, and all of them on the server."""
        self.commit()
        self.github.repository = self.project.rename(self.scratch / "server")
        url = self.github.repository.as_uri()
        self.project.mkdir()
        self.git("clone", "--quiet", "--depth=1", url, ".")

    def assert_in_order(self, run: Run, *phrases: str) -> None:
        for text in [run.summary, self.github.comments[0]["body"]]:
            places = [text.find(phrase) for phrase in phrases]
            self.assertNotIn(-1, places, text)
            self.assertEqual(places, sorted(places), text)

    def test_what_is_new_leads(self) -> None:
        self.leaking = {0, 1}
        self.record_baseline()
        self.leaking = {1, 2}
        run = self.run_steps(self.action(baseline="base.json"))
        self.assert_outcome(run, "fail")
        self.assertEqual([run.outputs["new"], run.outputs["weakened"]], ["1", "false"])
        headline = "Findings: 1 new, 1 fixed, 1 still open"
        self.assert_in_order(run, headline, "case-2", "case-0", "## cargo redteam")

    def test_missing_baseline_costs_one_line(self) -> None:
        run = self.run_steps(self.action(baseline="base.json"))
        self.assert_outcome(run, "pass")
        self.assertEqual(run.outputs["new"], "")
        self.assert_in_order(run, "No baseline to compare with", "## cargo redteam")

    def test_weakening_comes_first_and_keeps_the_verdict(self) -> None:
        self.record_baseline()
        self.weaken()
        run = self.run_steps(self.action(baseline="base.json"))
        self.assert_outcome(run, "pass")
        self.assertEqual(run.outputs["weakened"], "true")
        self.assert_in_order(run, WEAKENS, "Findings: 0 new", "## cargo redteam")
        self.assert_one(run.messages("warning"), "secret number 1 is removed")
        raw = [entry["raw"] for entry in run.commands("warning")]
        self.assert_one(raw, "file=attacks/leak.yaml,line=9,")
        self.assertEqual(self.github.requests["git"], [])

    def test_shallow_checkout_fetches_the_base_and_may_fail(self) -> None:
        self.weaken()
        self.make_shallow()
        run = self.run_steps(self.action(weakening="fail", check="true"))
        self.assert_outcome(run, "fail")
        self.assert_in_order(run, WEAKENS, "## cargo redteam")
        self.assertNotEqual(self.github.requests["git"], [])
        check = self.github.requests["checks/create"][0].body
        self.assertEqual(check["conclusion"], "failure")

    def test_unreadable_base_is_said(self) -> None:
        self.base = "c" * 40
        for weakening, outcome in [("warn", "pass"), ("fail", "error")]:
            run = self.run_steps(self.action(weakening=weakening))
            self.assert_outcome(run, outcome)
            self.assertEqual(run.outputs["weakened"], "unknown")
            self.assert_one(run.messages("warning"), "the base could not be read")
            self.assert_in_order(run, "Not checked for a weak", "## cargo redteam")

    def test_push_and_ignore_compare_nothing(self) -> None:
        self.weaken()
        for event, weakening in [("push", "fail"), ("pull_request", "ignore")]:
            run = self.run_steps(self.action(weakening=weakening), event)
            self.assert_outcome(run, "pass")
            self.assertEqual(run.outputs["weakened"], "")
