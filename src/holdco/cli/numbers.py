"""The type of an option that takes a number, which is read as the cockpit reads one."""

from typing import Any

import click

from holdco.numerals import typed_number
from holdco.refusal import Refusal


class Number(click.types.FloatParamType):
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            number = typed_number(value) if isinstance(value, str) else value
        except Refusal as refusal:
            raise Refusal(
                refusal.code, f"{param.opts[0] if param else self.name}: {refusal.sentence}"
            ) from None
        return super().convert(number, param, ctx)


class NumberRange(Number, click.FloatRange):
    pass
