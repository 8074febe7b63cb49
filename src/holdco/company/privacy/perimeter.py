"""A direction that names its `models` has a perimeter: its text reaches those models and no other.

The holding's roles get its figures only, whatever model they use, since what they write reaches every
other direction.
"""

from holdco.company.settings import Role, Settings
from holdco.names import HOLDING, direction_of
from holdco.workspace.layout import direction_file


def surrounds(now: Settings, unit: str) -> bool:
    direction = direction_of(unit)
    return direction != HOLDING and now.direction(direction).models is not None


def keeps_words_in(now: Settings, unit: str) -> bool:
    """Whether a notification, which passes through other people's servers, leaves out its roles' words."""
    return surrounds(now, unit) or bool(now.authority(direction_of(unit)).personal)


def remedy(now: Settings, direction: str, role: str) -> str:
    named = ", ".join(now.direction(direction).models or [])
    return f"Give {role} one of its models ({named}), or add this one in {direction_file(direction)}."


def roles_outside(now: Settings, direction: str) -> list[Role]:
    return [
        role for role in now.roles(direction).values() if not now.allows_model(direction, role.file.model)
    ]


def fallbacks_outside(now: Settings, direction: str) -> dict[str, str]:
    """By role or unit."""
    named = {role.name: role.file.fallback_model for role in now.roles(direction).values()}
    named |= {unit: grant.fallback_model for unit, grant in now.declared(direction)}
    return {
        whose: model for whose, model in named.items() if model and not now.allows_model(direction, model)
    }
