#!/usr/bin/env bash
# Runs the MCP target against the official filesystem server, and a poisoned one on the Python SDK.
# It needs node and python3, and installs both SDKs in a temporary folder.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
npm install --silent --ignore-scripts --prefix "$work" @modelcontextprotocol/server-filesystem
python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet 'mcp==2.4.1'
cargo build --quiet

"$work/venv/bin/python" checks/mcp/check.py \
  "${CARGO_TARGET_DIR:-target}/debug/cargo-redteam" "$work/node_modules/.bin/mcp-server-filesystem" "$work"
