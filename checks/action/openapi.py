"""Checks a request against GitHub's own description of its REST API."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft4Validator  # type: ignore[import-untyped]
from loopback import Request

DESCRIPTIONS = Path(__file__).resolve().parents[2] / "target/action-tools/openapi"


class InvalidRequestError(Exception):
    pass


@cache
def description(product: str) -> Any:
    return json.loads((DESCRIPTIONS / f"{product}.json").read_bytes())


def validate(product: str, request: Request) -> tuple[str, dict[str, str]]:
    """Return the operation's id and the path's parameters, or raise."""
    api = description(product)
    operation, in_path = find_operation(api, request)
    parameters = [
        api["components"]["parameters"][parameter["$ref"].rpartition("/")[2]]
        if "$ref" in parameter
        else parameter
        for parameter in operation.get("parameters", [])
    ]
    schemas = {(p["in"], p["name"]): p["schema"] for p in parameters}
    for place, values in [("path", in_path), ("query", request.query)]:
        for name, text in values.items():
            if (place, name) not in schemas:
                raise InvalidRequestError(f"unknown parameter {name}")
            schema = schemas[place, name]
            is_number = text.isdigit() and schema.get("type") != "string"
            check(api, schema, int(text) if is_number else text)

    if "requestBody" in operation:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        # GitHub ignores a field that it does not know, so a misspelt one would go unseen.
        check(api, schema | {"additionalProperties": False}, request.body)
    elif request.body is not None:
        raise InvalidRequestError("the operation takes no body")
    return operation["operationId"], in_path


def find_operation(api: Any, request: Request) -> tuple[Any, dict[str, str]]:
    method, depth = request.method.lower(), request.path.count("/")
    templates = [path for path in api["paths"] if path.count("/") == depth]
    for template in sorted(templates, key=lambda path: path.count("{")):
        found = re.fullmatch(re.sub(r"\{.*?\}", "([^/]+)", template), request.path)
        if found and method in api["paths"][template]:
            names = re.findall(r"\{(.*?)\}", template)
            values = dict(zip(names, found.groups(), strict=True))
            return api["paths"][template][method], values
    raise InvalidRequestError("no such operation")


def check(api: Any, schema: Any, value: object) -> None:
    validator = Draft4Validator(schema | {"components": api["components"]})
    for error in validator.iter_errors(value):
        raise InvalidRequestError(f"{error.json_path}: {error.message[-300:]}")
