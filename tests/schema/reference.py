"""The part of docs/reference/events.md that is written from the schema."""
from lab.paths import ROOT
from schema.fields import Field, Schema, fields

PAGE = ROOT / "docs" / "reference" / "events.md"
MARK = "<!-- The rest is written from event.schema.json by ./dev generate. -->\n"


def _relinked(description: str) -> str:
    """Adjusts the schema's links, which are relative to docs/, for a page in docs/reference/."""
    return description.replace("](", "](../")


def _row(field: Field, shapes: Schema) -> str:
    name = f"**`{field.path}`**" if field.required else f"`{field.path}`"
    kind = f"[{field.type}](#{field.type})" if field.type in shapes else field.type
    values = ", ".join(f"`{value}`" for value in field.values)
    return f"| {name} | {values or kind} | {_relinked(field.description)} |\n"


def page(schema: Schema) -> str:
    """The page as it should be: its existing text up to MARK, then a table for each of `$defs`."""
    text = PAGE.read_text().partition(MARK)[0] + MARK
    shapes = schema["$defs"]
    for shape, node in shapes.items():
        text += f"\n### {shape}\n\n{_relinked(node['description'])}\n\n"
        text += "| Field | Type | Meaning |\n|---|---|---|\n"
        text += "".join(_row(field, shapes) for field in fields(schema) if field.shape == shape)
    return text
