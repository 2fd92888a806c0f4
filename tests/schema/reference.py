"""The part of docs/events.md that is written from the schema."""
from lab.paths import ROOT
from schema.fields import Field, Schema, fields

PAGE = ROOT / "docs" / "events.md"
MARK = "<!-- The rest is written from event.schema.json: PYTHONPATH=tests python3 -m schema -->\n"


def _row(field: Field, shapes: Schema) -> str:
    name = f"**`{field.path}`**" if field.required else f"`{field.path}`"
    kind = f"[{field.type}](#{field.type})" if field.type in shapes else field.type
    values = ", ".join(f"`{value}`" for value in field.values)
    return f"| {name} | {values or kind} | {field.description} |\n"


def page(schema: Schema) -> str:
    """The page as it should be: its own words, then a table for each shape."""
    text = PAGE.read_text().partition(MARK)[0] + MARK
    shapes = schema["$defs"]
    for shape, node in shapes.items():
        text += f"\n### {shape}\n\n{node['description']}\n\n"
        text += "| Field | Type | Meaning |\n|---|---|---|\n"
        text += "".join(_row(field, shapes) for field in fields(schema) if field.shape == shape)
    return text
