"""After a change to the schema, rewrites the reference page and records the new promises."""
from schema import fields, promises, reference

current = fields.load()
reference.PAGE.write_text(reference.page(current))
promises.FILE.write_text("\n".join(sorted(promises.recorded() | promises.made_by(current))) + "\n")
