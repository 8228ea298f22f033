from sandbox.world import days, hours


async def test_brake_stops_a_wave_of_removals_until_the_creator_has_looked(world, creator, link):
    members = [world.add_buyer(f"Member {number}") for number in range(7)]
    for member in members:
        await member.joins(link)
        world.stripe.dashboard.cancel(member.subscription["id"])

    await world.pass_time(days(33))
    left = [member for member in members if member in world.channel]
    assert len(left) == 2
    assert "unusually many members of Chess Lab" in creator.last.text

    await creator.presses("See what would happen")
    assert "People I will remove: 2" in creator.last.text
    assert all(member.user.first_name in creator.last.text for member in left)
    await creator.presses("Lift the hold")

    assert world.channel.members == [creator.user]
    assert not await creator.open_alerts()


async def test_hold_by_hand_makes_removals_and_our_retries_wait_but_not_the_member(world, creator, member):
    world.stripe.switches.retry_days = ()
    await creator.says("/hold")
    await creator.presses("Put them on hold")
    member.card.declines()

    await world.pass_to_renewal(plus=days(12))
    assert member in world.channel
    assert len(member.declines) == 1

    assert await member.replaces_card()
    await creator.says("/hold")
    await creator.presses("Lift the hold")
    assert member in world.channel


async def test_rejected_key_holds_removals_until_the_creator_says(world, creator, member):
    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=days(6.5))
    world.stripe.faults.add("GET", "/v1/", status=401, times=None)
    await world.pass_time(hours(13))
    assert creator.told("Stripe has rejected my key")

    world.stripe.faults.clear()
    await world.pass_time(days(1))
    assert member in world.channel

    await creator.presses("See what would happen")
    await creator.presses("Lift the hold")
    assert member not in world.channel


async def test_old_button_lets_through_no_removal_that_it_did_not_show(world, creator, member):
    await creator.says("/hold")
    await creator.presses("Put them on hold")
    await creator.says("/hold")
    preview = creator.last
    assert "People I will remove: 0" in preview.text
    await member.cancels()
    await world.pass_time(days(33))

    await creator.presses("Lift the hold", preview)
    assert member in world.channel
    assert "The hold is still on" in preview.text
    assert "The first to go: Ben" in preview.text

    await creator.presses("Lift the hold", preview)
    assert member not in world.channel
