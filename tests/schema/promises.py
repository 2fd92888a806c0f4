"""What programs that read events of schema 1 can rely on, such as a field's type.

promises.txt has one such promise a line. Lines may be added, but removing one is a breaking change.
"""
from pathlib import Path

from schema.fields import Schema, fields

FILE = Path(__file__).with_name("promises.txt")


def made_by(schema: Schema) -> set[str]:
    promises = set()
    for field in fields(schema):
        name = f"{field.shape}: {field.path}"
        promises.add(f"{name} is {field.type}")
        promises.update(f"{name} may be {value}" for value in field.values)
        if field.required:
            promises.add(f"{name} is always there")
    return promises


def recorded() -> set[str]:
    return set(FILE.read_text().splitlines())
