"""The settings in force."""

from typing import TYPE_CHECKING

from holdco.views.reading import Reader

if TYPE_CHECKING:
    from holdco.company.settings import Settings


async def settings_in_force(reader: Reader) -> "Settings":
    from holdco.company.settings import IN_FORCE_QUERY, Settings  # which loads their schema

    return Settings(dict(await reader.rows(IN_FORCE_QUERY)))
