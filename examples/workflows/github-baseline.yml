# Copy to .github/workflows/redteam.yml. The comment leads with what the base branch did not have.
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
  redteam:
    name: Red team
    runs-on: ubuntu-latest
    permissions:
      actions: read # the base branch's artifact
      contents: read
      pull-requests: write # the comment
      security-events: write # code scanning
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Get the base branch's record
        if: ${{ github.event_name == 'pull_request' }}
        continue-on-error: true # there is none at first
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          id=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch "$GITHUB_BASE_REF" --event push \
            --json databaseId,conclusion \
            --jq 'map(select(.conclusion == "success" or .conclusion == "failure"))[0].databaseId')
          gh run download "${id:?}" --name redteam --dir "$RUNNER_TEMP/baseline"
      - uses: OWNER/cargo-redteam@v0.1.0
        with:
          baseline: ${{ github.event_name == 'pull_request' && format('{0}/baseline/run.json', runner.temp) || '' }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      # The reports hold replies. In a public repository, anyone who is signed in can download them.
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        if: ${{ !cancelled() }}
        with:
          name: redteam
          path: redteam-out
          retention-days: 30
