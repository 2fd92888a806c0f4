"""The fields of docs/event.schema.json, as a flat list."""
import json
from dataclasses import dataclass
from typing import Any, Iterator

from lab.paths import ROOT

Schema = dict[str, Any]


@dataclass(frozen=True)
class Field:
    shape: str
    path: str
    type: str
    required: bool
    values: list[str]
    description: str


def load() -> Schema:
    schema: Schema = json.loads((ROOT / "docs" / "event.schema.json").read_text())
    return schema


def _type_of(node: Schema) -> str:
    if "$ref" in node:
        return str(node["$ref"].rpartition("/")[2])
    if node["type"] != "array":
        return str(node["type"])
    item = _type_of(node["items"])
    return "list of parties" if item == "party" else f"list of {item}s"


def _walk(shape: str, node: Schema, prefix: str, present: bool) -> Iterator[Field]:
    for key, child in node["properties"].items():
        required = present and key in node.get("required", [])
        if "properties" in child:
            yield from _walk(shape, child, f"{prefix}{key}.", required)
            continue
        kind = _type_of(child)
        yield Field(shape, prefix + key, kind, required, child.get("enum", []),
                    child["description"])


def fields(schema: Schema) -> list[Field]:
    return [field for shape, node in schema["$defs"].items()
            for field in _walk(shape, node, "", True)]
