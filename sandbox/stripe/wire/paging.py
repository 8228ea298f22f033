"""Pages of a list, newest first."""

import operator
from collections.abc import Sequence

from sandbox.stripe.errors import Refusal, no_such
from sandbox.stripe.model.resources import Json, Resource, list_of

PARAMS = ("created", "ending_before", "limit", "starting_after", "test_clock")
_COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def page(everything: Sequence[Resource], matching: Sequence[Resource], params: Json, url: str) -> Json:
    """Both are oldest first. A cursor is placed in `everything`, as its object may have stopped matching."""
    limit = params.get("limit", 10)
    if not 1 <= limit <= 100:
        raise Refusal("The limit must be between 1 and 100.", param="limit")
    if "starting_after" in params and "ending_before" in params:
        raise Refusal("You may only specify one of these parameters: ending_before, starting_after.")
    ordered = sorted(everything, key=lambda row: row["created"])[::-1]
    if "starting_after" in params:
        ordered = ordered[_position(ordered, params, "starting_after") + 1 :]
    if "ending_before" in params:
        ordered = ordered[: _position(ordered, params, "ending_before")]
    wanted = {row.id for row in matching if _created_within(row, params.get("created", {}))}
    rows = [row for row in ordered if row.id in wanted]
    return list_of(rows[-limit:] if "ending_before" in params else rows[:limit], url, has_more=len(rows) > limit)


def _position(rows: list[Resource], params: Json, cursor: str) -> int:
    for position, row in enumerate(rows):
        if row.id == params[cursor]:
            return position
    raise no_such("object", params[cursor], cursor)


def _created_within(row: Resource, bounds: int | dict[str, int]) -> bool:
    if isinstance(bounds, int):
        return bool(row["created"] == bounds)
    return all(_COMPARISONS[name](row["created"], bound) for name, bound in bounds.items())
