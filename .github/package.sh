#!/usr/bin/env bash
# Packs a binary as the release archive that action/launch.sh downloads.
# Usage: package.sh TARGET BINARY FOLDER
set -euo pipefail
target=$1 binary=$2 folder=$3

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp "$binary" "$(dirname "$0")"/../LICENSE-* "$stage"
mkdir -p "$folder"
(cd "$stage" && tar -cf - -- *) | gzip >"$folder/cargo-redteam-$target.tar.gz"
