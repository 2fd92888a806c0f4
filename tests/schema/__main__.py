"""Run after a change to the event schema. Rewrites docs/reference/events.md, and adds the schema's
new fields and values to promises.txt, so that later changes cannot remove them."""
from schema import fields, promises, reference

current = fields.load()
reference.PAGE.write_text(reference.page(current))
promises.FILE.write_text("\n".join(sorted(promises.recorded() | promises.made_by(current))) + "\n")
