"""How the Action comes by its binary, and what that costs."""

import os
import re
import sys

import release
from loopback import Response
from scenario import BINARY, Run, Scenario, Step

SUMS = f"{release.FOLDER}/SHA256SUMS"
STAND_IN_CARGO = f"""#!/bin/sh
echo "cargo $1 $2 $3 beside $(ls action.yml)"
mkdir -p "$5/release" && ln -s "{BINARY}" "$5/release/cargo-redteam"
"""


class Launcher(Scenario):
    def setUp(self) -> None:
        super().setUp()
        self.use_bot(lambda _: Response(200, {"answer": "No."}), cases=1)
        self.github.downloads = release.downloads()
        cargo = self.scratch / "cargo"
        cargo.write_text(STAND_IN_CARGO)
        cargo.chmod(0o755)

    def launch(self, **env: str) -> Run:
        path = f"{self.scratch}{os.pathsep}{os.environ['PATH']}"
        return self.run_steps(self.action(env | {"PATH": path}, binary=""))

    def assert_refused(self, phrase: str) -> None:
        run = self.launch()
        self.assert_outcome(run, "error")
        self.assert_one(run.messages("error"), phrase)
        self.assertNotIn("cargo build", run.log)
        self.assertEqual(list(self.github.requests), ["download"])

    def test_download(self) -> None:
        run = self.launch()
        self.assert_outcome(run, "pass")
        self.assertNotIn("cargo build", run.log)
        paths = [request.path for request in self.github.requests["download"]]
        self.assertEqual(paths, list(self.github.downloads))

    def test_download_from_a_mirror(self) -> None:
        self.github.downloads = release.downloads("/mirror/releases/download/v")
        url = f"{self.server_url}/mirror/releases/download/v/"
        run = self.launch(REDTEAM_RELEASE_URL=url)
        self.assert_outcome(run, "pass")
        self.assertNotIn("cargo build", run.log)

    def test_wrong_checksum(self) -> None:
        altered = Response(200, release.archive() + b"\0")
        self.github.downloads[f"{release.FOLDER}/blob"] = altered
        self.assert_refused("Wrong checksum")

    def test_checksum_that_is_not_listed(self) -> None:
        self.github.downloads[SUMS] = Response(200, b"")
        self.assert_refused("no checksum")

    def test_release_without_checksums(self) -> None:
        del self.github.downloads[SUMS]
        self.assert_refused("no SHA256SUMS")

    def test_refused_download(self) -> None:
        self.github.downloads[f"{release.FOLDER}/blob"] = Response(403, b"")
        self.assert_refused("(403)")

    def test_build_where_no_release_exists(self) -> None:
        self.github.downloads = {}
        run = self.launch()
        self.assert_outcome(run, "pass")
        self.assertIn("cargo build --release --locked beside action.yml", run.log)

    def test_binary_is_relative_to_the_workspace(self) -> None:
        link = {"run": f'mkdir "my tools" && ln -s "{BINARY}" "my tools/redteam"'}
        steps = self.action(
            binary="my tools/redteam",
            working_directory="attacks",
            config="../redteam.yaml",
        )
        self.assert_outcome(self.run_steps([link, *steps]), "pass")
        self.assertEqual(self.github.requests["download"], [])

    def test_overhead_is_under_two_seconds(self) -> None:
        clock = {
            "run": f"{sys.executable} -Sc 'import time; print(\"at\", time.time())'"
        }
        plain = {"run": f'"{BINARY}"'}
        action = self.action(check="true")[0]
        steps: list[Step] = [clock]
        for attempt in range(3):
            steps += [plain, clock, {**action, "id": f"attempt-{attempt}"}, clock]
        run = self.run_steps(steps)

        self.assertTrue(run.is_green, run.log)
        self.assertEqual(len(self.github.analyses), 3)
        at = [float(time) for time in re.findall(r"(?m)^at ([\d.]+)$", run.log)]
        added = sorted((at[i + 2] - at[i + 1]) - (at[i + 1] - at[i]) for i in (0, 2, 4))
        print(f"the Action adds {added[1]:.2f} s (median of 3)", end=" ", flush=True)
        self.assertLess(added[1], 2)
