"""`@schema`."""

from decimal import localcontext

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from holdco.text import cut_middle
from holdco.tools.judging.documents import Document, Failed, listed


def fits(subject: Document, source: Document) -> None:
    schema = source.json()
    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise Failed(f'{source.name} is not a JSON Schema, such as {{"type": "object"}}.')
    draft = validator_for(schema, default=Draft202012Validator)
    try:
        draft.check_schema(schema)
    except SchemaError as error:
        raise Failed(
            f"{source.name} is not a valid JSON Schema at {error.json_path}: {error.message}."
        ) from None
    if not schema.keys() & draft.VALIDATORS.keys():
        raise Failed(f"{source.name} has no JSON Schema keyword, such as `type`, so anything would fit it.")
    validator = draft(schema, registry=Registry(), format_checker=draft.FORMAT_CHECKER)  # fetches nothing
    try:
        with localcontext(prec=1000):
            errors = [best_match([error]) for error in validator.iter_errors(subject.json())]
    except Unresolvable as error:
        raise Failed(
            f"{source.name} refers to {error.ref}, which is not in it. Nothing is fetched."
        ) from None
    except RecursionError:
        raise Failed(f"{source.name} refers to itself without end, or {subject.name} is too deep.") from None
    if errors:
        lines = [f"{error.json_path}: {cut_middle(error.message, 240)}" for error in errors]
        raise Failed(f"{subject.name} does not fit {source.name}:{listed(lines)}")
