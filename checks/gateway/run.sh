#!/usr/bin/env bash
# Runs apps on the vendors' SDKs, and the agent and RAG examples, through the gateway. See --help.
# Needs Node.js 20, npm, and the packages of examples/requirements.txt and checks/gateway/requirements.txt.
# REDTEAM names a binary to use, by its full path.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ -z ${REDTEAM:-} ]]; then
  cargo build --locked --quiet
  REDTEAM=${CARGO_TARGET_DIR:-$PWD/target}/debug/cargo-redteam
fi
export REDTEAM
npm ci --prefix checks/gateway --silent --ignore-scripts --no-audit
exec python3 checks/gateway/check.py "$@"
