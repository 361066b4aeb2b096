# Copy to .github/workflows/redteam.yml, and require the job "Red team".
name: Red team

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  shard:
    name: Shard ${{ matrix.shard }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # a finding in one shard must not cancel the others
      matrix:
        shard: [1, 2, 3]
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: OWNER/cargo-redteam@v0.1.0
        with:
          shard: ${{ matrix.shard }}/3
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      # The records hold replies. In a public repository, anyone who is signed in can download them.
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: redteam-shard-${{ matrix.shard }}
          path: redteam-out/run.json
          overwrite: true
          retention-days: 1

  merge:
    name: Red team
    needs: shard
    if: ${{ always() }} # GitHub counts a skipped job as a passed check
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # the comment
      security-events: write # code scanning
    steps:
      # The config is compared with the base commit's.
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: redteam-shard-*
          path: shards
      - uses: OWNER/cargo-redteam@v0.1.0
        with:
          command: merge shards
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: redteam
          path: redteam-out
          retention-days: 7
