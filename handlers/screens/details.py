"""An offer's texts and picture, for its creator."""

from billing.selling.offer_views import OfferView
from billing.selling.offers import Detail
from handlers.buttons.offers import AboutDetail, DetailStep, Edit, InDetailDialog, ShowOffer
from handlers.screens.offers import back_to
from handlers.screens.questions import save_or_discard
from handlers.screens.screen import Row, Screen, Voice


def overview(voice: Voice, offer: OfferView) -> Screen:
    rows = [
        [
            voice.option(
                AboutDetail(step=DetailStep.SHOW, detail=detail, code=offer.code),
                detail,
                chosen=bool(getattr(offer.presentation, detail)),
            )
        ]
        for detail in Detail
    ]
    look = [voice.press(ShowOffer(code=offer.code), "button.as_buyer")] if offer.is_open else []
    return Screen(voice.words("details.overview", offer=offer.name), rows=[*rows, look, back_to(voice, offer.code)])


def question(voice: Voice, detail: Detail) -> Screen:
    how = "" if detail is Detail.PICTURE else voice.words("details.plain", most=detail.longest)
    return Screen(voice.words(f"details.ask.{detail}"), how, voice.words("dialog.way_out"))


def present(voice: Voice, offer: OfferView, detail: Detail) -> Screen:
    deeds = [
        voice.press(AboutDetail(step=step, detail=detail, code=offer.code), key)
        for step, key in ((DetailStep.CHANGE, "button.replace"), (DetailStep.CLEAR, "button.clear"))
    ]
    heading = voice.words("details.present", offer=offer.name, detail=detail)
    value = getattr(offer.presentation, detail)
    return _showing(voice, heading, detail, value, deeds, back_to(voice, offer.code, Edit.DETAILS))


def preview(voice: Voice, detail: Detail, value: str, version: str) -> Screen:
    heading = voice.words("details.preview", detail=detail)
    return _showing(voice, heading, detail, value, save_or_discard(voice, InDetailDialog, version))


def _showing(voice: Voice, heading: str, detail: Detail, value: str, *rows: Row) -> Screen:
    if detail is Detail.PICTURE:
        return Screen(heading, rows=rows, picture=value)
    return Screen(heading, voice.words.show(value), rows=rows)
