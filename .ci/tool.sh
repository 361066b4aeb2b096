#!/usr/bin/env bash
# Prints the path of a program. One that is not on the PATH is installed from conda-forge, under target/.
# Usage: tool.sh NAME VERSION
set -euo pipefail
name=$1 version=$2
command -v "$name" && exit

prefix=$(cd "$(dirname "$0")/.." && pwd)/target/tools/$name-$version
if [[ ! -x $prefix/bin/$name ]]; then
  # GitHub's runners have conda in $CONDA, but not on the PATH.
  installer=$(PATH=$PATH${CONDA:+:$CONDA/condabin} && command -v micromamba || command -v conda) || {
    echo "$name is missing. Put it on the PATH, or install micromamba, which can fetch it." >&2
    exit 1
  }
  "$installer" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$name=$version" >&2
fi
echo "$prefix/bin/$name"
