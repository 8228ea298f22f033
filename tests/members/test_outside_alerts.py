import pytest

from sandbox.world import days
from tests.members.members_acts import records_outside
from tests.recovery.test_email import settings

__all__ = ["settings"]


@pytest.mark.thorough
async def test_no_alert_or_email_sends_someone_who_pays_outside_to_stripe(world, creator, buyer, link):
    await (await buyer.opens_checkout(link)).pay(buyer.card.number, email="ben@example.com")
    await buyer.cancels()
    await world.pass_time(days(32))
    await records_outside(creator, buyer, "2027-05-01", "9 eur")
    assert "€9.00 for Chess Lab, paid to the creator directly" in await buyer.says("/receipts")
    buyer.user.block()

    await world.pass_time(days(35))

    alerts = creator.told("I cannot tell Ben that their payment for Chess Lab is overdue")
    assert alerts
    assert world.mail.emails
    said = [f"{alert.html} {alert.buttons}" for alert in alerts] + [each.text for each in world.mail.emails]
    assert not [each for each in said if "/app/" in each or "failed" in each]
