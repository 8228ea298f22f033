"""An offer: as a buyer sees it, and as its creator does."""

from collections.abc import Sequence

from billing.links import Purpose
from billing.views import OfferView
from handlers.buttons import AboutOffer, Edit, ListOffers, ShowOffer
from handlers.screens.screen import Row, Screen, Voice

PAGE = 10


def for_buyer(voice: Voice, offer: OfferView, *, lead: str = "") -> Screen:
    words, plan = voice.words, offer.plan
    terms = words("offer.renewal", plan=plan), words("offer.cancelling"), words("offer.grace", grace=plan.grace)
    checkout = voice.links.page(Purpose.CHECKOUT, offer.code)
    return Screen(
        lead,
        words("offer", name=offer.name, plan=plan, chats=offer.chats),
        " ".join(terms),
        rows=[[voice.page(checkout, "button.subscribe", plan=plan)]],
    )


def shelf(voice: Voice, lead: str, offers: Sequence[OfferView]) -> Screen:
    rows = [[voice.press(ShowOffer(code=o.code), "button.offer", name=o.name, plan=o.plan)] for o in offers]
    return Screen(lead, voice.words("start.on_sale" if offers else "start.nothing_on_sale"), rows=rows)


def for_creator(voice: Voice, offer: OfferView, members: int) -> Screen:
    def edits(*choices: tuple[Edit, str]) -> Row:
        return [voice.press(AboutOffer(edit=edit, code=offer.code), key) for edit, key in choices]

    link = voice.links.bot(start=offer.code)
    key = "offers.open" if offer.is_open else "offers.closed"
    switch = (Edit.CLOSE, "button.close_offer") if offer.is_open else (Edit.REOPEN, "button.reopen_offer")
    return Screen(
        voice.words(key, name=offer.name, plan=offer.plan, chats=offer.chats, members=members, link=link),
        voice.words("offers.cannot_admit", chats=shut)
        if (shut := [c for c in offer.chats if not c.can_invite])
        else "",
        rows=[
            [voice.copy(link)] if offer.is_open else [],
            edits((Edit.NAME, "button.edit_name"), (Edit.PRICE, "button.edit_price")),
            edits((Edit.CHATS, "button.edit_chats"), switch),
            edits((Edit.POLICY, "button.edit_policy"), (Edit.DEBITS, "button.edit_debits")),
            [voice.press(ListOffers(), "button.all_offers")],
        ],
    )


def listing(voice: Voice, offers: Sequence[OfferView], skip: int, then: Edit) -> Screen:
    rows = [
        [
            voice.press(
                AboutOffer(edit=then, code=offer.code),
                "button.offer" if offer.is_open else "button.closed_offer",
                name=offer.name,
                plan=offer.plan,
            )
        ]
        for offer in offers[skip : skip + PAGE]
    ]
    back = [voice.press(ListOffers(skip=max(skip - PAGE, 0), then=then), "button.back")] if skip else []
    more = [voice.press(ListOffers(skip=skip + PAGE, then=then), "button.more")] if offers[skip + PAGE :] else []
    question = "policy.which_offer" if then is Edit.POLICY else "offers.list"
    return Screen(voice.words(question if offers else "offers.none"), rows=[*rows, back + more])
