from sandbox.world import days


def invite_of(buyer):
    return buyer.told("Here is your way")[-1].buttons[0][0]["url"]


async def test_friend_with_the_same_link_is_shown_the_offer_and_enters_by_paying(world, member):
    friend = world.add_buyer("Fay")

    assert await friend.opens(invite_of(member)) == "requested"
    assert friend not in world.channel
    assert "is for paying members" in friend.last.text

    await (await friend.opens_page("Subscribe")).pay(friend.card.number)
    assert friend in world.channel


async def test_buyer_gets_a_link_for_each_chat(world, creator, buyer):
    group = world.telegram.add_chat("Chess Talk", owner=creator.user, kind="supergroup")
    await creator.connects(world.channel)
    await creator.connects(group)

    await buyer.joins(await creator.sells("Everything", world.channel, group))

    assert buyer in world.channel
    assert buyer in group
    assert len(buyer.told("Here is your way")) == 1


async def test_member_who_left_gets_a_fresh_link(world, member):
    await member.says("/status")
    assert "already in" in (await member.presses("fresh link")).answer

    old = invite_of(member)
    member.user.leave(world.channel)
    await member.presses("fresh link")
    await member.opens_latest_invite()

    assert invite_of(member) != old
    assert member in world.channel


async def test_payer_still_outside_after_a_day_raises_an_alert(world, creator, buyer, link):
    await buyer.buys(link)
    await world.pass_time(days(1))
    assert "has not joined Chess Lab" in creator.last.text

    await buyer.opens_latest_invite()
    assert "They are in" in creator.last.text


async def test_refused_admission_is_retried_when_the_rights_return(world, creator, buyer, link):
    page = await buyer.opens_checkout(link)
    page.confirm((await page.begin())["step"], buyer.card.number)
    world.channel.set_bot_rights(creator.user, invite=False)
    await world.settle()
    assert creator.told("has a membership, but I could not let them into")

    await creator.presses("Restore my rights", chat=world.channel)
    await buyer.opens_latest_invite()

    assert buyer in world.channel
    assert not await creator.open_alerts()


async def test_telegram_being_down_only_delays_the_link(world, buyer, link):
    world.telegram.faults.add("createChatInviteLink", status=502, times=2)
    world.telegram.faults.add("approveChatJoinRequest", retry_after=20)
    await buyer.buys(link)
    await world.pass_time(days(0.01))

    await buyer.opens_latest_invite()
    await world.pass_time(days(0.01))

    assert buyer in world.channel
