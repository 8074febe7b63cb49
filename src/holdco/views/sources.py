"""The pages that roles have fetched."""

from holdco.company.source_records import COLUMNS, Source, number
from holdco.refusal import Refusal
from holdco.views.reading import Reader, artifact


async def sources(reader: Reader, direction: str | None, task: int | None, limit: int) -> list[Source]:
    given = {name: value for name, value in (("direction", direction), ("task", task)) if value is not None}
    where = " AND ".join(f"{name} = ?" for name in given) or "1"
    rows = await reader.rows(
        f"SELECT {COLUMNS} FROM sources WHERE {where} ORDER BY id DESC LIMIT ?", *given.values(), limit
    )
    return list(map(Source._make, rows))


async def source_with_text(reader: Reader, label: str) -> tuple[Source, str]:
    wanted = number(label) or number(f"S-{label}")
    if not (rows := await reader.rows(f"SELECT {COLUMNS} FROM sources WHERE id = ?", wanted)):
        raise Refusal("unknown_source", f"There is no source {label}. `holdco source list` shows them.")
    source = Source._make(rows[0])
    return source, (await artifact(reader, source.direction, source.body)).decode()
