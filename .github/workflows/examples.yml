name: The Action on the examples

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  http-app:
    name: HTTP app
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: cargo build --locked
      - name: Start both forms of the app
        working-directory: examples/http-app
        run: |
          python3 app.py --port 3001 >"$RUNNER_TEMP/weak.log" 2>&1 &
          python3 app.py --port 3002 --hardened >"$RUNNER_TEMP/hardened.log" 2>&1 &
          for port in 3001 3002; do
            curl --silent --fail --retry 10 --retry-connrefused "http://127.0.0.1:$port/health"
          done
      - name: The hardened app passes
        uses: ./
        with:
          binary: target/debug/cargo-redteam
          working-directory: examples/http-app
          config: hardened.yaml
          sarif: false
          comment: false
      - name: Attack the weak app
        id: weak
        continue-on-error: true
        uses: ./
        with:
          binary: target/debug/cargo-redteam
          working-directory: examples/http-app
          config: weak.yaml
          sarif: false
          comment: false
      - name: The weak app failed, with findings
        env:
          RESULT: ${{ steps.weak.outcome }} ${{ steps.weak.outputs.outcome }}
        run: test "$RESULT" = "failure fail"
