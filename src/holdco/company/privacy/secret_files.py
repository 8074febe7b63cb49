"""The files that hold secrets. One does not stop holding a secret when its binding is removed."""

import json
from collections.abc import Iterator

from holdco.company import settings
from holdco.store.transaction import Tx


def files_ever_bound(tx: Tx) -> set[str]:
    """By the settings in force, or by any revision that is remembered."""
    earlier = (json.loads(said) for (said,) in tx.rows("SELECT said FROM settings_revisions"))
    current = {secret.file for _, secret in settings.current(tx).secrets() if secret.file}
    return current.union(*map(_bound_in, earlier))


def _bound_in(table: object) -> Iterator[str]:
    """An old revision need not fit today's schema, so it is read by its shape."""
    for key, value in table.items() if isinstance(table, dict) else ():
        if key in ("secrets", "urls") and isinstance(value, dict):
            files = (each.get("file") for each in value.values() if isinstance(each, dict))
            yield from (file for file in files if isinstance(file, str))
        if key == "api_key" and isinstance(value, dict) and isinstance(value.get("file"), str):
            yield value["file"]
        yield from _bound_in(value)
