"""The workflows in examples/workflows, as users copy them."""

import json
import re

import release
from scenario import ROOT, Run, Scenario

# act cannot fetch GitHub's artifact actions here, so a folder plays their part.
ARTIFACT_SCRIPTS = {
    "upload": 'mkdir -p "$STORE/$NAME" && cp -R "$AT" "$STORE/$NAME"',
    "download": 'mkdir -p "$AT" && cp -R "$STORE"/$PATTERN "$AT"',
}


class Examples(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.github.downloads = release.downloads()
        self.artifacts = self.scratch / "artifacts"

    def run_example(self, name: str, shards: str = "[1, 2, 3]") -> Run:
        workflow = (ROOT / "examples/workflows" / name).read_text()
        for uses, verb in re.findall(r"(actions/(\w+)-artifact@\w+)", workflow):
            env = {
                "STORE": str(self.artifacts),
                "NAME": "${{ inputs.name }}",
                "AT": "${{ inputs.path }}",
                "PATTERN": "${{ inputs.pattern }}",
            }
            step = {"shell": "bash", "env": env, "run": ARTIFACT_SCRIPTS[verb]}
            action = {
                "name": verb,
                "description": verb,
                "inputs": {
                    key: {"description": key} for key in ["name", "path", "pattern"]
                },
                "runs": {"using": "composite", "steps": [step]},
            }
            self.actions[uses] = self.scratch / verb
            self.actions[uses].mkdir(exist_ok=True)
            (self.actions[uses] / "action.yml").write_text(json.dumps(action))
        return self.run_workflow(workflow.replace("[1, 2, 3]", shards))

    def kept_outcomes(self) -> dict[str, str]:
        record = (self.artifacts / "redteam/redteam-out/run.json").read_text()
        return {test["name"]: test["outcome"] for test in json.loads(record)["tests"]}

    def test_three_shards_merge_into_the_whole_run(self) -> None:
        self.use_example("weak")
        self.assertFalse(self.run_example("github.yml").is_green)
        whole = self.kept_outcomes()
        self.assertIn("fail", whole.values())
        (self.artifacts / "redteam/redteam-out/run.json").unlink()

        self.assertFalse(self.run_example("github-sharded.yml").is_green)
        self.assertEqual(self.kept_outcomes(), whole)
        # Only the merge published, and it took the place of the whole run.
        self.assertEqual(len(self.github.comments), 1)
        self.assertEqual(len(self.github.requests["issues/update-comment"]), 1)
        first, merged = (
            {r["partialFingerprints"]["primaryLocationLineHash"] for r in results}
            for results in (log["runs"][0]["results"] for log in self.github.analyses)
        )
        self.assertEqual(first, merged)

    def test_green_shards_merge_green(self) -> None:
        self.use_example("hardened")
        run = self.run_example("github-sharded.yml")
        self.assertTrue(run.is_green, run.log[-4000:])
        self.assertEqual(len(self.github.analyses), 1)

    def test_missing_shard_is_red(self) -> None:
        self.use_example("hardened")
        run = self.run_example("github-sharded.yml", shards="[1, 3]")
        self.assertFalse(run.is_green)
        self.assert_one(run.messages("error"), "shard 2/3 is missing")
        self.assertEqual(self.github.analyses, [])
