"""What `holdco check` says of a direction's perimeter."""

from holdco.capabilities import FETCH, SEARCH
from holdco.company import perimeter
from holdco.company.settings import Settings


def perimeter_notes(now: Settings, direction: str) -> list[str]:
    if not perimeter.surrounds(now, direction):
        return []
    notes = [
        f"{role.name} cannot work in {direction}: its model, {role.file.model}, is outside the perimeter. "
        + perimeter.remedy(now, direction, role.name)
        for role in perimeter.roles_outside(now, direction)
    ]
    notes += [
        f"The fallback of {whose}, {model}, is outside the perimeter of {direction}, and is not used there."
        for whose, model in perimeter.fallbacks_outside(now, direction).items()
    ]
    authority = now.authority(direction)
    ways_out = [*filter(authority.offers, (FETCH, SEARCH, *now.holding.actions))]
    ways_out += ["sandbox.network"] * now.direction(direction).sandbox.network
    if ways_out:
        notes.append(
            f"The perimeter of {direction} does not bind what you have granted it: {', '.join(ways_out)}."
        )
    return notes
