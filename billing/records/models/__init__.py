"""The schema. Nothing cascades: on SQLite a migration that rebuilds a table would delete the children silently."""

from billing.records.models.base import Due, Owned, Record
from billing.records.models.creators import Creator
from billing.records.models.memberships import Intent, Membership, Payment, Recovery, Seat, TimelineEntry
from billing.records.models.messages import Alert, Hold, Notice
from billing.records.models.people import Owner, Person, Unreachable
from billing.records.models.running import InboxItem, Installation, Lease, Outage
from billing.records.models.selling import Chat, Cover, Offer, Plan, Promo

__all__ = [
    "Alert",
    "Chat",
    "Cover",
    "Creator",
    "Due",
    "Hold",
    "InboxItem",
    "Installation",
    "Intent",
    "Lease",
    "Membership",
    "Notice",
    "Offer",
    "Outage",
    "Owned",
    "Owner",
    "Payment",
    "Person",
    "Plan",
    "Promo",
    "Record",
    "Recovery",
    "Seat",
    "TimelineEntry",
    "Unreachable",
]
