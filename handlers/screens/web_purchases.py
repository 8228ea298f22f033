"""A purchase made on the web, as whoever opens its link sees it."""

from billing.links import CLAIM_PREFIX
from billing.storefront.claiming import PurchaseView
from handlers.buttons.storefront import ClaimPurchase
from handlers.screens.screen import Screen, Voice

LINK_PREFIX = CLAIM_PREFIX


def purchase(voice: Voice, view: PurchaseView, *, to_staff: bool = False) -> Screen:
    """Once it is theirs, their way in comes as a notice."""
    if view.verdict:
        return Screen(voice.words(view.verdict, offer=view.offer_name))
    return Screen(
        voice.words("claim.web", offer=view.offer_name, address=_masked(view.address)),
        voice.words("claim.own_link") if to_staff else "",
        rows=[[voice.press(ClaimPurchase(token=view.token), "button.claim")]],
    )


def _masked(address: str) -> str:
    """Enough for its owner to know it, since a link can go astray."""
    name, at, domain = address.rpartition("@")
    return f"{name[: min(len(name) // 2, 3)]}•••{at}{domain}"
