#!/usr/bin/env bash
# Runs the Action under act against a mock of GitHub. Arguments go to unittest: `-k fork` picks
# scenarios by name. Needs Rust, git, curl, npm, Python 3.11 with venv, and either act or, to fetch
# it, micromamba or conda. It needs no Docker.
set -euo pipefail
cd "$(dirname "$0")/../.."
venv=$PWD/target/ci-venv
tools=$PWD/target/action-tools

[[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
act=$(.ci/tool.sh act 0.2.87)
PATH=$venv/bin:$PATH:$(dirname "$act")
if [[ ! -d $tools/openapi ]]; then
  mkdir -p "$tools"
  archive=$(npm pack --silent --pack-destination "$tools" @octokit/openapi@24.0.0)
  tar -xzf "$tools/$archive" -C "$tools" package/generated/{api.github.com,ghes-3.19}.json
  mv "$tools/package/generated" "$tools/openapi"
fi

cargo build --locked --quiet
python3 -m unittest discover --verbose --start-directory checks/action "$@"
