"""What Telegram confirmed, and what it refused: removals, and messages."""

from billing.figures.scope import OFFERS, Scope
from billing.figures.values import Doorway
from billing.rules.seats import Presence, Wanted
from billing.rules.state import ENTITLED, Standing

_SEATS = f"""
    SELECT count(DISTINCT person_id) AS people FROM seat
    WHERE chat_id + 0 IN (SELECT chat_id FROM cover WHERE offer_id IN {OFFERS}) AND wanted = '{Wanted.OUT}'
        AND ($1 = '' OR EXISTS (SELECT 1 FROM membership WHERE person_id = seat.person_id AND offer_id + 0 IN {OFFERS}))
"""
_REMOVED = f"{_SEATS} AND presence = '{Presence.BANNED}' AND ban_intended_at >= $2 AND ban_intended_at < $3"
_STILL_INSIDE = f"{_SEATS} AND presence = '{Presence.INSIDE}' AND problem > ''"  # IS NOT NULL would use no index.
_UNREACHABLE = f"""
    SELECT m.standing, count(*) AS members FROM unreachable u CROSS JOIN membership m
    WHERE u.bot_id = $2 AND m.person_id = u.person_id AND m.offer_id + 0 IN {OFFERS} GROUP BY 1
"""


async def doorway(scope: Scope, bot_id: int) -> Doorway:
    (removed,) = await scope.rows(_REMOVED, scope.period.starts_at, scope.period.ends_at)
    (still_inside,) = await scope.rows(_STILL_INSIDE)
    unreachable = {row["standing"]: row["members"] for row in await scope.rows(_UNREACHABLE, bot_id)}
    return Doorway(
        removed=removed["people"],
        still_inside=still_inside["people"],
        unreachable=sum(unreachable.get(standing, 0) for standing in ENTITLED),
        unwarned=unreachable.get(Standing.GRACE, 0),
    )
