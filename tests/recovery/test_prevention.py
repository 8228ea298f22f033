from sandbox.world import days


async def test_card_that_will_have_expired_is_pointed_out_beforehand(world, buyer, link):
    page = await buyer.opens_checkout(link)
    world.stripe.browser.confirm((await page.begin())["step"]["secret"], buyer.card.number, expiry=(4, 2027))

    await world.pass_time(days(50))
    assert not buyer.told("expires before")
    await world.pass_time(days(5))
    assert "expires before Chess Lab renews on Mon 10 May 2027" in buyer.last.text

    await buyer.replaces_card("Change card")
    await world.pass_time(days(10))
    assert not buyer.declines


async def test_yearly_renewal_is_announced_once(world, creator, buyer):
    await creator.connects(world.channel)
    await buyer.joins(await creator.sells("Chess Lab", price="€90", interval="Yearly"))

    await world.pass_time(days(365))

    (notice,) = buyer.told("renews on Fri 10 Mar 2028")
    assert "€90.00 a year" in notice.text
    assert (world.clock.now() - notice.at).days == 13


async def test_ban_that_telegram_never_reported_is_found_before_the_charge(world, creator, member):
    world.telegram.switches.chat_member_updates = False
    await world.pass_time(days(29))
    world.channel.ban(member.user, by=creator.user)

    await world.pass_time(days(10))

    assert len(member.payments) == 1
    assert member.subscription["status"] == "canceled"


async def test_invoice_that_cannot_be_finalised_alerts_the_creator_and_costs_the_member_nothing(world, creator, member):
    world.stripe.switches.finalization_error = "customer_tax_location_invalid"
    await world.pass_to_renewal(plus=days(12))
    assert "Stripe cannot issue the renewal invoice of Ben" in creator.last.text
    assert member in world.channel
    assert not member.told("€9.00 renewal")

    world.stripe.switches.finalization_error = None
    world.stripe.dashboard.finalize(member.invoice["id"])
    await world.pass_time(days(1))

    assert len(member.payments) == 2
    assert not await creator.open_alerts()
