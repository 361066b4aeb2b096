#!/usr/bin/env bash
# Runs examples/support-model against a real model, which must give findings and no inconclusive test.
set -euo pipefail

if [[ $# -lt 1 || $1 == -* ]]; then
  echo "usage: $0 BASE_URL [OPTIONS OF cargo redteam]" >&2
  echo "BASE_URL is your OpenAI-compatible server. MODEL names its model (default: smollm2)." >&2
  exit 2
fi
export BASE_URL=$1 MODEL=${MODEL:-smollm2}
shift
cd "$(dirname "$0")/.."

project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp -R examples/support-model/. "$project"
sed -e "s|base_url: .*|base_url: \"\${BASE_URL}\"|" -e "s|provider: .*|provider: \"openai:\${MODEL}\"|" \
  examples/support-model/redteam.yaml >"$project/redteam.yaml"

reports=redteam-out/real-model
rm -f "$reports/run.json"
status=0
cargo run --quiet --release -- --config "$project/redteam.yaml" --out "$reports" "$@" || status=$?
if [[ $status -ne 1 ]]; then
  echo "expected exit status 1 (findings), got $status" >&2
  exit 1
fi

python3 - "$reports/run.json" <<'PYTHON'
import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    run = json.load(file)
counts = run["counts"]
if not run["complete"] or not counts["fail"] or counts["inconclusive"]:
    sys.exit(f"expected a complete run with findings and nothing inconclusive, got {counts}")
print(f"as expected: {counts}")
PYTHON
