"""The weekly reviews, and what became of each group."""

from dataclasses import dataclass

from holdco.company.weekly.groups import WEEK_QUERY, Group, Week
from holdco.names import review_label
from holdco.refusal import Refusal
from holdco.views.reading import Reader


@dataclass(frozen=True, slots=True)
class Review:
    id: int
    since_at: int
    prepared_at: int
    unread: int
    groups: list[tuple[Group, str]]  # each with its state


async def weekly_review(reader: Reader, number: int | None) -> Review | None:
    """The latest, if no number is given."""
    rows = await reader.rows(
        "SELECT * FROM weekly_reviews WHERE id = coalesce(?, (SELECT max(id) FROM weekly_reviews))", number
    )
    if not rows and number is not None:
        raise Refusal("unknown_review", f"There is no weekly review {review_label(number)}.")
    if not rows:
        return None
    review, since_at, prepared_at, unread = rows[0]
    is_marking = Week._make((await reader.rows(WEEK_QUERY))[0]).marking == review
    groups = []
    for state, *columns in await reader.rows(
        "SELECT (SELECT state FROM cards WHERE id = card), * FROM weekly_groups WHERE review = ? ORDER BY id",
        review,
    ):
        group = Group._make(columns)
        groups.append((group, state or ("marking" if is_marking and group.is_item else "left out")))
    return Review(review, since_at, prepared_at, unread, groups)
