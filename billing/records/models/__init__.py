"""The schema. Nothing cascades: on SQLite a migration that rebuilds a table would delete the children silently."""

from billing.records.models.adopting import Adoptee, Adoption, ClaimCode, Look
from billing.records.models.base import Due, Owned, Record
from billing.records.models.creators import HOUSE_ACCOUNT, Application, Creator, Errand
from billing.records.models.gifts import Gift
from billing.records.models.history import Digest, Shift, Stay
from billing.records.models.importing import ListPart
from billing.records.models.memberships import (
    FormerCustomer,
    Intent,
    Membership,
    Payment,
    Recovery,
    Seat,
    TimelineEntry,
)
from billing.records.models.messages import Alert, AlertGroup, Hold, Notice
from billing.records.models.people import Invitation, Person, Teammate, Unreachable
from billing.records.models.rehearsals import Rehearsal
from billing.records.models.running import BackupLog, InboxItem, Installation, Leap, Lease, Outage
from billing.records.models.selling import Chat, Cover, Offer, Plan, Promo, Redemption
from billing.records.models.stars import StarPayment, StarSubscription
from billing.records.models.storefront import LinkRequest, WebAttempt, WebPurchase

__all__ = [
    "HOUSE_ACCOUNT",
    "Adoptee",
    "Adoption",
    "Alert",
    "AlertGroup",
    "Application",
    "BackupLog",
    "Chat",
    "ClaimCode",
    "Cover",
    "Creator",
    "Digest",
    "Due",
    "Errand",
    "FormerCustomer",
    "Gift",
    "Hold",
    "InboxItem",
    "Installation",
    "Intent",
    "Invitation",
    "Leap",
    "Lease",
    "LinkRequest",
    "ListPart",
    "Look",
    "Membership",
    "Notice",
    "Offer",
    "Outage",
    "Owned",
    "Payment",
    "Person",
    "Plan",
    "Promo",
    "Record",
    "Recovery",
    "Redemption",
    "Rehearsal",
    "Seat",
    "Shift",
    "StarPayment",
    "StarSubscription",
    "Stay",
    "Teammate",
    "TimelineEntry",
    "Unreachable",
    "WebAttempt",
    "WebPurchase",
]
