"""What `holdco check` says of a direction's perimeter and its personal data."""

from holdco.capabilities import FETCH, SEARCH
from holdco.company.privacy import perimeter
from holdco.company.settings import Settings
from holdco.workspace.server_schema import server_of


def perimeter_notes(now: Settings, direction: str) -> list[str]:
    authority, notes = now.authority(direction), []
    held = dict.fromkeys(server_of(each.name) for each in authority.listed())
    if authority.personal and (servers := [name for name in now.holding.servers if name in held]):
        notes.append(
            f"{direction} has personal data, and holds tools of {', '.join(servers)}. A server runs outside "
            "the sandbox: what it reads of those files needs no purpose, and is neither listed nor purged."
        )
    if not perimeter.surrounds(now, direction):
        return notes
    notes += [
        f"{role.name} cannot work in {direction}: its model, {role.file.model}, is outside the perimeter. "
        + perimeter.remedy(now, direction, role.name)
        for role in perimeter.roles_outside(now, direction)
    ]
    notes += [
        f"The fallback of {whose}, {model}, is outside the perimeter of {direction}, and is not used there."
        for whose, model in perimeter.fallbacks_outside(now, direction).items()
    ]
    ways_out = [*filter(authority.offers, (FETCH, SEARCH, *now.holding.actions))]
    ways_out += ["sandbox.network"] * now.direction(direction).sandbox.network
    if ways_out:
        notes.append(
            f"The perimeter of {direction} does not bind what you have granted it: {', '.join(ways_out)}."
        )
    return notes
