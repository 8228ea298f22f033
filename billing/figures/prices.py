"""What a member pays, in SQL. Someone who was given access or pays outside holds a plan only in name."""

from billing.rules.ledger import OUR_OWN, Basis
from billing.rules.money import STARS

_OUR_OWN = "('" + "', '".join(OUR_OWN) + "')"
HAS_A_PLAN = f"(m.basis NOT IN {_OUR_OWN} OR m.followed)"
LAST_PAID = f"""
    LEFT JOIN payment paid ON paid.id = CASE WHEN m.basis = '{Basis.OUTSIDE}' THEN (
        SELECT max(id) FROM payment WHERE membership_id = m.id AND basis = '{Basis.OUTSIDE}' AND taken_back_at IS NULL
    ) WHEN m.from_balance OR (m.own_price IS NOT NULL AND m.basis IN ('{Basis.PASS}', '{Basis.LIFETIME}')) THEN (
        SELECT max(id) FROM payment WHERE membership_id = m.id AND currency = '{STARS}'
    ) END
"""
"""Outside, or in Stars."""
PRICE = f"""
    coalesce(paid.amount_minor, CASE WHEN {HAS_A_PLAN} THEN plan.amount_minor ELSE 0 END) AS amount_minor,
    coalesce(paid.currency, plan.currency) AS currency
"""
"""For a query that has a membership `m`, its `plan` and `LAST_PAID`."""
NOT_UNDONE = f"(p.basis NOT IN {_OUR_OWN} OR p.taken_back_at IS NULL)"
"""Of a payment `p`. Undoing one of our own records corrects a mistake, and returns no money."""
