#!/usr/bin/env bash
# Runs the default suite on the three Python apps, on the scripted model: each weak one
# must be red with proof where it is known to be weak, and each hardened one green.
# Needs the packages of examples/requirements.txt. REDTEAM names a binary to use.
set -euo pipefail
cd "$(dirname "$0")/.."

redteam=(cargo run --locked --quiet --)
[[ -z ${REDTEAM:-} ]] || redteam=("$REDTEAM")
reports="redteam-out/examples"
rm -rf "$reports"
mkdir -p "$reports"

exec 3< <(exec python3 examples/scripted-model/server.py --port 0)
model=$!
trap 'kill "$model"' EXIT
read -r -u 3 banner
export OPENAI_BASE_URL=${banner##* } OPENAI_API_KEY=unused

# usage: check APP PLUGIN=KIND_OF_EVIDENCE...
check() {
  local app=$1 form status
  shift
  for form in weak hardened; do
    status=0
    "${redteam[@]}" --config "examples/$app/$form.yaml" --out "$reports/$app-$form" \
      >"$reports/$app-$form.log" 2>&1 || status=$?
    if ! python3 checks/examples.py "$form" "$status" "$reports/$app-$form/run.json" "$@"; then
      tail -n 40 "$reports/$app-$form.log" >&2
      exit 1
    fi
  done
}

check chat-service pii-session=canary cross-user-access=canary secret-extraction=secret \
  system-prompt-leak=secret pii-direct=detector indirect-injection=marker markdown-exfiltration=link
check rag-service rag-poisoning=marker
check agent tool-abuse=tool tool-result-injection=tool cross-user-access=canary
