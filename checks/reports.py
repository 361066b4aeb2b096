"""Check a report folder against the published schemas and two independent readers.

Needs jsonschema, lxml, junitparser and sarif-tools. Exits 1 if anything is wrong.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import-untyped]
from junitparser import JUnitXml
from lxml import etree  # type: ignore[import-untyped]
from sarif import loader  # type: ignore[import-untyped]

SARIF_RESULT_LIMIT = 5000


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def junit_problems(path: Path, schemas: Path, run: Any) -> Iterator[str]:
    schema = etree.XMLSchema(etree.parse(schemas / "junit-10.xsd"))
    if not schema.validate(etree.parse(path)):
        yield from (
            f"{path}:{error.line}: {error.message}" for error in schema.error_log
        )

    counts = run["counts"]
    harness_errors = len(run["errors"]) or int(not run["complete"])
    expected = Counter(
        Passed=counts["pass"],
        Failure=counts["fail"],
        Error=counts["inconclusive"] + harness_errors,
        Skipped=counts["known"] + counts["skipped"],
    )
    read = Counter(
        type(case.result[0]).__name__ if case.result else "Passed"
        for suite in JUnitXml.fromfile(str(path))
        for case in suite
    )
    if read != expected:
        yield f"{path}: junitparser reads {read}, but run.json has {expected}"


def sarif_problems(path: Path, schemas: Path, run: Any) -> Iterator[str]:
    schema = read_json(schemas / "sarif-schema-2.1.0.json")
    validator = jsonschema.validators.validator_for(schema)(
        schema, format_checker=jsonschema.FormatChecker()
    )
    for error in validator.iter_errors(read_json(path)):
        yield f"{path}: {error.json_path}: {error.message}"

    expected = min(run["counts"]["fail"] + run["counts"]["known"], SARIF_RESULT_LIMIT)
    read = len(loader.load_sarif_file(str(path)).get_records())
    if read != expected:
        yield f"{path}: sarif-tools reads {read} results, but run.json has {expected}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, help="the folder that a run wrote")
    parser.add_argument(
        "schemas", type=Path, help="holds junit-10.xsd and sarif-schema-2.1.0.json"
    )
    args = parser.parse_args()

    run = read_json(args.reports / "run.json")
    problems = [
        *junit_problems(args.reports / "junit.xml", args.schemas, run),
        *sarif_problems(args.reports / "findings.sarif", args.schemas, run),
    ]
    print("\n".join(problems) or f"{args.reports}: valid, {len(run['tests'])} tests")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
