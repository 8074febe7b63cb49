"""A condition on one argument of an action, such as `total < 500`. It is parsed, never evaluated as code."""

import operator
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any

from holdco.refusal import nearest

_FORM = re.compile(r"\s*(\w[\w.-]*)\s*(<=|>=|==|!=|<|>|(?<=\s)(?:not )?in\b)([^\n]+)")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    **_ORDERS,
    "==": operator.eq,
    "!=": operator.ne,
    "in": lambda value, listed: value in listed,
    "not in": lambda value, listed: value not in listed,
}


@dataclass(frozen=True)
class Condition:
    param: str
    comparison: str
    operand: Any
    kind: str  # of the operand, or of each of its items

    @staticmethod
    def parse(text: str) -> "Condition":
        found = _FORM.fullmatch(text)
        try:
            operand = tomllib.loads(f"operand = {found[3]}")["operand"] if found else None
        except (ValueError, RecursionError):
            operand = None
        if found and isinstance(operand, list) == found[2].endswith("in"):
            kinds = set(map(_kind_of, operand if isinstance(operand, list) else [operand]))
            kind = kinds.pop() if len(kinds) == 1 else None
            if kind and (kind == "number" or found[2] not in _ORDERS):
                return Condition(found[1], found[2], operand, kind)
        raise ValueError(
            f'{text!r} is not a condition. Write one such as total < 500 or supplier in ["A", "B"]'
        )

    def misfit(self, params: Mapping[str, str]) -> str | None:
        """Why it cannot apply to an action with these parameters."""
        if self.param not in params:
            return f"the action has no parameter {self.param}.{nearest(self.param, list(params))}"
        if params[self.param] != self.kind:
            return f"{self.param} is a {params[self.param]}, and cannot be compared with a {self.kind}."
        return None

    def holds(self, arguments: Mapping[str, Any]) -> bool:
        """An argument that is missing, or of another kind, fails every comparison."""
        value = arguments.get(self.param)
        return _kind_of(value) == self.kind and _TESTS[self.comparison](value, self.operand)


def _kind_of(value: object) -> str | None:
    if isinstance(value, float) and not isfinite(value):
        return None
    return {bool: "boolean", int: "number", float: "number", str: "string"}.get(type(value))
