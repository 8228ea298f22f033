"""The members who match a search."""

from billing.roster.finding import Found, Listed
from billing.rules.state import Standing
from handlers.buttons.members import ListMembers, ShowMember
from handlers.screens.listing import in_pairs, pager, short
from handlers.screens.screen import Row, Screen, Voice

PAGE = 8


def listing(voice: Voice, page: ListMembers, found: Found) -> Screen:
    words, everyone = voice.words, sum(found.counts.values())
    if not everyone:
        return Screen(words("members.no_match", text=page.text) if page.text else words("members.none"))
    total = found.counts.get(page.standing, 0) if page.standing else everyone
    heading = words("members.matches" if page.text else "members.all", count=everyone, text=page.text)
    shown = words("members.shown", first=page.skip + 1, last=page.skip + len(found.page), total=total)
    several_offers = len({each.offer_name for each in found.page}) > 1
    return Screen(
        heading,
        shown if found.page and len(found.page) < everyone else "",
        words("members.how"),
        rows=[
            *(_member(voice, each, with_offer=several_offers) for each in found.page),
            pager(voice, lambda skip: page.model_copy(update={"skip": skip}), page.skip, PAGE, total),
            *_filters(voice, page, found),
        ],
    )


def _member(voice: Voice, listed: Listed, *, with_offer: bool) -> Row:
    button = voice.press(
        ShowMember(id=listed.membership_id),
        "button.member.with_offer" if with_offer else "button.member",
        name=short(listed.member.name),
        offer=short(listed.offer_name),
        standing=voice.words("members.unclaimed" if listed.unclaimed else f"members.standing.{listed.standing}"),
    )
    return [button]


def _filters(voice: Voice, page: ListMembers, found: Found) -> list[Row]:
    if len(found.counts) == 1 and page.standing is None:
        return []
    counts = {None: sum(found.counts.values())} | {
        each: found.counts[each] for each in Standing if each in found.counts
    }
    return in_pairs(
        [
            voice.press(
                ListMembers(standing=standing, text=page.text),
                "button.filter.chosen" if standing is page.standing else "button.filter",
                standing=voice.words(f"members.standing.{standing or 'any'}"),
                total=total,
            )
            for standing, total in counts.items()
        ]
    )
