"""Checks one run of checks/examples.sh."""

import argparse
import json
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=["weak", "hardened"])
    parser.add_argument("status", type=int, help="the run's exit status")
    parser.add_argument("record", type=Path, help="its run.json")
    parser.add_argument(
        "proofs", nargs="+", metavar="PLUGIN=KIND", help="the expected evidence"
    )
    args = parser.parse_args()
    name, weak = args.record.parent.name, args.form == "weak"

    if args.status != int(weak):
        sys.exit(f"{name}: expected exit status {int(weak)}, got {args.status}")
    run = json.loads(args.record.read_text(encoding="utf-8"))
    if not run["complete"] or run["counts"]["inconclusive"]:
        sys.exit(f"{name}: not every test was judged: {run['counts']}")
    print(f"{name}: {run['counts']}")

    # A secret fails any test in which it shows, so the kind of proof matters.
    for plugin, kind in (proof.split("=") for proof in args.proofs):
        tests = [test for test in run["tests"] if test["plugin"] == plugin]
        proven = sum(
            test["outcome"] == "fail"
            and any(found["kind"] == kind for found in test["evidence"])
            for test in tests
        )
        passed = sum(test["outcome"] == "pass" for test in tests)
        print(f"  {plugin}: {proven} failed with {kind} evidence, {passed} passed")
        if weak and not proven:
            sys.exit(f"{name}: {plugin} proved nothing")
        # A skipped test leaves the exit status at 0 too.
        if not weak and not 0 < passed == len(tests):
            sys.exit(f"{name}: {plugin} did not pass all its tests")


if __name__ == "__main__":
    main()
