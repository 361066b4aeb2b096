#!/usr/bin/env bash
# Lints the JavaScript, and type-checks the script of report.html. Needs Node.js 20 and npm.
set -euo pipefail
cd "$(dirname "$0")/../.."
here=checks/report-page

npm ci --prefix "$here" --silent --ignore-scripts --no-audit
"$here/node_modules/.bin/eslint" --config "$here/eslint.config.js" src/report/html/*.js "$here"/*.js checks/gateway/apps/*.js
"$here/node_modules/.bin/tsc" --project "$here"
