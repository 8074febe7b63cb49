"""JSON Schemas of the settings files, for editors."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from holdco.workspace.case_schema import CaseFile
from holdco.workspace.layout import CASES, HOLDING_FILE
from holdco.workspace.schema import DirectionFile, HoldingFile, RoleFile
from holdco.workspace.workflow_schema import WorkflowFile

TAPLO_FILE = ".taplo.toml"
OWNERS = ("directions/*/", "templates/*/")
FILES: dict[str, tuple[type[BaseModel], list[str]]] = {
    "holding": (HoldingFile, [HOLDING_FILE]),
    "direction": (DirectionFile, [f"{owner}direction.toml" for owner in OWNERS]),
    "role": (RoleFile, [f"{owner}roles/*.toml" for owner in ("", *OWNERS)]),
    "workflow": (WorkflowFile, [f"{owner}workflows/*.toml" for owner in ("", *OWNERS)]),
    "case": (CaseFile, [f"directions/*/{CASES}/*.toml"]),
}


class _ForToml(GenerateJsonSchema):
    """TOML has no null: a value is given or left out."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None or isinstance(schema["default"], BaseModel):
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        whole = super().dict_schema(schema)
        return whole | {"additionalProperties": False} if "patternProperties" in whole else whole

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def file_name(kind: str) -> str:
    return f"{kind}.schema.json"


def schema_for(kind: str) -> dict[str, Any]:
    whole = FILES[kind][0].model_json_schema(schema_generator=_ForToml)
    return {"$schema": _ForToml.schema_dialect, **whole, "title": f"holdco {kind}"}


def taplo_rules(folder: str) -> str:
    """For a .taplo.toml at the top of the workspace. `folder` holds the schemas, as seen from there."""
    import tomlkit

    rules = [
        {"include": globs, "schema": {"path": f"{folder}/{file_name(kind)}"}}
        for kind, (_, globs) in FILES.items()
    ]
    return tomlkit.dumps({"rule": rules})
