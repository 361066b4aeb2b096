#!/usr/bin/env bash
# Tries report.html in headless Chromium. Needs Node.js 20, npm, and Chromium on the PATH or in CHROMIUM.
# REDTEAM names a binary to use, by its full path.
set -euo pipefail
cd "$(dirname "$0")/../.."

CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || command -v google-chrome)} || {
  echo "Chromium is missing. Install it, as with 'apt-get install chromium', or set CHROMIUM." >&2
  exit 1
}
if [[ -z ${REDTEAM:-} ]]; then
  cargo build --locked --quiet
  REDTEAM=${CARGO_TARGET_DIR:-$PWD/target}/debug/cargo-redteam
fi
export CHROMIUM REDTEAM
npm ci --prefix checks/report-page --silent --ignore-scripts --no-audit
node --test checks/report-page/page.test.js
