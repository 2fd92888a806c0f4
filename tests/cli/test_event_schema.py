import jsonschema
import pytest

from lab import events
from schema import fields, promises, reference
from views.samples import INCIDENT

UPDATE = "run ./dev generate"


def test_the_schema_is_a_valid_one():
    jsonschema.Draft202012Validator.check_schema(fields.load())


def test_no_change_breaks_a_reader():
    assert promises.recorded() - promises.made_by(fields.load()) == set()


def test_additions_are_recorded():
    assert promises.made_by(fields.load()) - promises.recorded() == set(), UPDATE


def test_the_reference_page_is_fresh():
    assert reference.PAGE.read_text() == reference.page(fields.load()), UPDATE


@pytest.mark.parametrize("change", [
    lambda lock: lock["properties"].pop("slab"),
    lambda lock: lock["properties"]["address"].update(type="integer"),
    lambda lock: lock["properties"]["kind"]["enum"].remove("mutex"),
    lambda lock: lock["required"].remove("kind"),
], ids=["removed", "retyped", "value removed", "made optional"])
def test_a_breaking_change_is_noticed(change):
    schema = fields.load()
    change(schema["$defs"]["lock"])
    assert promises.recorded() - promises.made_by(schema)


def test_the_example_on_the_page_is_valid():
    example = reference.PAGE.read_text().split("```json")[1].split("```")[0]
    assert events.parse(example.replace("\n", "") + "\n")


@pytest.mark.parametrize("change", [
    lambda row: row.update(extra=1),
    lambda row: row.update(folded=True),
    lambda row: row["waiter"].update(unit=""),
    lambda row: row["holder"].pop("evidence"),
    lambda row: row["wait"].update(count=0, max_ns=0),
])
def test_the_schema_refuses_what_the_agent_never_writes(change):
    validator = jsonschema.Draft202012Validator(fields.load())
    row = next(event for event in INCIDENT.events() if "wait" in event and "holder" in event)
    validator.validate(row)
    change(row)
    assert not validator.is_valid(row)
