"""The last chapter: one failed renewal under the default policy."""

from sandbox.stripe.model.resources import Initiator
from sandbox.tour.story import Story
from sandbox.world import days, hours

STRIPES_RETRY_DAYS = 1, 3, 6, 14
"""Fewer than Stripe's default of eight, which leaves no gap to fill."""


async def weave(story: Story) -> None:
    story.tell("Maya goes back to Weave, the default. Her Stripe account retries on days 1, 3, 6 and 14.")
    story.world.stripe.switches.retry_days = STRIPES_RETRY_DAYS
    await story.maya_chooses("Weave")
    story.timeline.follow(story.cleo)
    failed_at = await _seven_days_of_grace(story)
    await _stripe_gives_up(story, failed_at)
    await _payday(story)


async def _seven_days_of_grace(story: Story) -> int:
    cleo = story.cleo
    story.tell("At her next renewal Cleo's account is empty, and she does nothing.")
    cleo.card.declines("insufficient_funds")
    await story.pass_to_renewal_of(cleo)
    failed_at = story.world.clock.unix()
    await story.world.pass_time(days(7) - hours(1))
    story.expect("An hour short of seven days, Cleo is still in the channel.", cleo in story.channel)
    await story.world.pass_time(hours(1))
    story.expect("After seven days she is removed.", story.channel.status(cleo.user) == "kicked")
    return failed_at


async def _stripe_gives_up(story: Story, failed_at: int) -> None:
    story.tell("Another week passes.")
    await story.world.pass_time(days(7))
    stripes, ours = _days_tried(story, "stripe", failed_at), _days_tried(story, "merchant", failed_at)
    crowding = [day for day in ours for theirs in stripes if 0 <= theirs - day <= 1]
    story.expect("Stripe made every one of its own retries.", stripes == [0, *STRIPES_RETRY_DAYS])
    story.expect("Doorkeep tried in the gaps, never within 24 hours before Stripe.", ours and not crowding)
    story.expect("Stripe has given up, and cancelled.", story.cleo.subscription["status"] == "canceled")


async def _payday(story: Story) -> None:
    cleo, paid_before = story.cleo, len(story.cleo.payments)
    story.tell("Cleo's wages arrive. She still does nothing, until a link comes.")
    cleo.card.works()
    await story.world.pass_time(days(7))
    collected_by = [story.world.stripe.initiator_of(charge["id"]) for charge in cleo.payments[paid_before:]]
    story.expect("A late attempt of Doorkeep's collects the renewal, once.", collected_by == ["merchant"])
    await cleo.opens_latest_invite()
    story.expect("Cleo is back in the channel.", cleo in story.channel)


def _days_tried(story: Story, by: Initiator, failed_at: int) -> list[float]:
    theirs = [each for each in story.cleo.declines if story.world.stripe.initiator_of(each["id"]) == by]
    return [(each["created"] - failed_at) / days(1).total_seconds() for each in theirs if each["created"] >= failed_at]
