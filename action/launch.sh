#!/usr/bin/env bash
# The Action's first step: finds, downloads or builds cargo-redteam.
# Keep to bash 3.2, which is what macOS has.
set -euo pipefail

fail() {
  local message=${1//'%'/%25}
  message=${message//$'\r'/%0D}
  echo "::error title=cargo redteam::${message//$'\n'/%0A}"
  printf 'outcome=error\nexit-code=2\n' >>"$GITHUB_OUTPUT"
  exit 2
}

# Prints the Rust target of this runner's release, or nothing if there is none.
release_target() {
  local arch
  case $RUNNER_ARCH in
    X64) arch=x86_64 ;;
    ARM64) arch=aarch64 ;;
    *) return 0 ;;
  esac
  case $RUNNER_OS in
    Linux) echo "$arch-unknown-linux-musl" ;;
    macOS) echo "$arch-apple-darwin" ;;
    Windows) echo "$arch-pc-windows-msvc" ;;
  esac
}

# Prints the folder that holds this version's release, or nothing for `uses: ./`.
release_url() {
  if [[ -n ${REDTEAM_RELEASE_URL:-} ]]; then
    echo "${REDTEAM_RELEASE_URL%/}"
  elif [[ -n $REDTEAM_ACTION_REPOSITORY ]]; then
    echo "$GITHUB_SERVER_URL/$REDTEAM_ACTION_REPOSITORY/releases/download/v$version"
  fi
}

# Saves URL as FILE. False if it does not exist; any other fault ends the step.
fetch() {
  local status
  status=$(curl --silent --show-error --location --retry 3 --connect-timeout 20 --max-time 300 \
    --output "$2" --write-out '%{http_code}' --url "$1") || status="no answer"
  case $status in
    200) return 0 ;;
    404) return 1 ;;
    *) fail "Could not download ${1##*/} of release v$version ($status). Run the job again, or set the binary input or REDTEAM_RELEASE_URL." ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

use_given() {
  case $REDTEAM_BINARY in
    /* | [A-Za-z]:[/\\]*) binary=$REDTEAM_BINARY ;;
    *) binary=$GITHUB_WORKSPACE/$REDTEAM_BINARY ;;
  esac
  [[ -f $binary ]] || binary=${binary%"$exe"}$exe
  [[ -f $binary && $binary != *[$'\r\n']* ]] ||
    fail "The binary input names no file: $binary. Give a path relative to the workspace."
  [[ -x $binary ]] ||
    fail "$binary is not executable. Run chmod +x on it first: artifacts do not keep file modes."
}

# Leaves `binary` empty where no release exists.
download() {
  local url target archive folder expected actual
  url=$(release_url)
  target=$(release_target)
  [[ -n $url && -n $target ]] || return 0
  archive=cargo-redteam-$target.tar.gz
  folder=$(mktemp -d "$RUNNER_TEMP/cargo-redteam.XXXXXX")
  fetch "$url/$archive" "$folder/$archive" || return 0

  local remedy="Nothing was run. Check the release, or set the binary input."
  fetch "$url/SHA256SUMS" "$folder/SHA256SUMS" ||
    fail "Release v$version has no SHA256SUMS, so the checksum of $archive is unknown. $remedy"
  expected=$(tr -d '*\r' <"$folder/SHA256SUMS" | awk -v name="$archive" '$2 == name { print $1 }')
  [[ -n $expected ]] || fail "SHA256SUMS of release v$version has no checksum for $archive. $remedy"
  actual=$(sha256 <"$folder/$archive")
  [[ $actual == "$expected" ]] ||
    fail "Wrong checksum for $archive: it is $actual, and SHA256SUMS says $expected. $remedy"

  # Through stdin, since GNU tar takes the drive letter of a Windows path for a host.
  (cd "$folder" && tar -xzf - "cargo-redteam$exe" <"$archive") ||
    fail "$archive holds no cargo-redteam$exe. $remedy"
  binary=$folder/cargo-redteam$exe
}

build() {
  local target_dir=$RUNNER_TEMP/cargo-redteam-target
  local remedy
  remedy="Install Rust $(manifest_value rust-version) or later in an earlier step, or set the binary input."
  command -v cargo >/dev/null ||
    fail "Found no release v$version for this runner, and no cargo to build one. $remedy"
  echo "Found no release v$version for this runner: building cargo-redteam from the Action's source."
  # In the Action's folder, the toolchain file and cargo config of the tested project do not apply.
  (cd "$GITHUB_ACTION_PATH" && unset CARGO_BUILD_TARGET &&
    cargo build --release --locked --target-dir "$target_dir") ||
    fail "Could not build cargo-redteam; cargo's error is in the log. $remedy"
  binary=$target_dir/release/cargo-redteam$exe
}

manifest_value() {
  awk -F '"' -v key="$1 = " '$1 == key { print $2; exit }' <"$GITHUB_ACTION_PATH/Cargo.toml"
}

# Checked here too, because the binary input may name a file of the pull request.
if [[ $GITHUB_EVENT_NAME == pull_request_target && $REDTEAM_ALLOW_PULL_REQUEST_TARGET != true ]]; then
  fail "Refusing to run on pull_request_target, where a pull request's config could run commands with your secrets. Use pull_request, or set allow-pull-request-target: true if the job checks out nothing from the pull request."
fi

# Some runners, such as act, hand every input to every step of a composite action.
unset INPUT_TOKEN

binary=
exe=
[[ $RUNNER_OS != Windows ]] || exe=.exe
if [[ -n $REDTEAM_BINARY ]]; then
  use_given
else
  version=$(manifest_value version)
  download
  [[ -n $binary ]] || build
fi

echo "binary=$binary" >>"$GITHUB_OUTPUT"
