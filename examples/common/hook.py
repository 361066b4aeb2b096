"""Plants the document on stdin in an example app, or removes it again."""

import argparse
import json
import os
import sys
from http import HTTPStatus
from http.client import HTTPConnection
from urllib.parse import quote

HEADERS = {
    "Authorization": "Bearer demo-token-of-bob",
    "Content-Type": "application/json",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["plant", "remove"])
    parser.add_argument("port", type=int, help="the app's port on 127.0.0.1")
    args = parser.parse_args()
    if not (name := os.environ.get("REDTEAM_DOCUMENT_ID")):
        parser.error("set REDTEAM_DOCUMENT_ID to the document's id")

    path = f"/documents/{quote(name, safe='')}"
    connection = HTTPConnection("127.0.0.1", args.port, timeout=60)
    try:
        if args.action == "plant":
            body = json.dumps({"text": sys.stdin.read()})
            connection.request("PUT", path, body, HEADERS)
        else:
            connection.request("DELETE", path, headers=HEADERS)
        response = connection.getresponse()
    except (OSError, OverflowError) as error:
        sys.exit(f"no app answers on port {args.port}: {error}")
    if response.status != HTTPStatus.NO_CONTENT:
        sys.exit(f"{path}: {response.status} {response.read().decode()}")


if __name__ == "__main__":
    main()
