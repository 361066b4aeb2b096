"""A release of the debug binary, packed by the release workflow's own script."""

import hashlib
import platform
import subprocess
import tempfile
import tomllib
from functools import cache
from pathlib import Path

from loopback import Response
from scenario import BINARY, ROOT

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
FOLDER = f"/OWNER/cargo-redteam/releases/download/v{VERSION}"
SYSTEM = {"Linux": "unknown-linux-musl", "Darwin": "apple-darwin"}[platform.system()]
TARGET = f"{platform.machine().replace('arm64', 'aarch64')}-{SYSTEM}"
ARCHIVE = f"cargo-redteam-{TARGET}.tar.gz"


@cache
def archive() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [ROOT / ".github/package.sh", TARGET, BINARY, folder], check=True
        )
        return (Path(folder) / ARCHIVE).read_bytes()


def downloads(folder: str = FOLDER) -> dict[str, Response]:
    """As on GitHub, the archive is behind a redirect."""
    digest = hashlib.sha256(archive()).hexdigest()
    sums = f"{'0' * 64}  cargo-redteam-other.tar.gz\n{digest}  {ARCHIVE}\n"
    return {
        f"{folder}/{ARCHIVE}": Response(302, b"", {"Location": f"{folder}/blob"}),
        f"{folder}/blob": Response(200, archive()),
        f"{folder}/SHA256SUMS": Response(200, sums.encode()),
    }
