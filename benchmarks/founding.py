"""Opening a shop by the calls that the chat makes to billing. Going through the chat takes ten times as long."""

from billing import creators
from billing.door import connecting
from billing.platform import accounts, joining, own_bots
from billing.roster import people
from billing.rules.money import Interval, Money, Term
from billing.selling import offers, plans
from billing.services import Shared
from billing.views import Profile
from sandbox.world import Creator, Shop, World


async def found(world: World, name: str) -> Shop:
    assert world.process
    return await world.process.beside(_found(world.process.doorkeep.shared, world.add_creator("Cleo"), name))


async def _found(shared: Shared, founder: Creator, name: str) -> Shop:
    world = founder.world
    bot, channel = world.telegram.add_bot(name, owner=founder.user), world.telegram.add_chat(name, owner=founder.user)
    channel.set_bot_rights(founder.user, bot=bot)
    async with creators.serving(shared, shared.platform.house_id) as house:
        await people.meet(Profile(founder.id, founder.user.first_name, None, "en"))
        creator_id = await joining.join(house, founder.id, None)
    async with creators.serving(shared, creator_id) as services:
        await accounts.open_(services, "cleo@example.com", "ES")
        account = world.stripe.accounts[-1]
        account.finish_onboarding()
        await accounts.check(services)
        await own_bots.use(services, await own_bots.identify(services, bot.token, founder.id))
    async with creators.serving(shared, creator_id) as services:  # Afresh, to be on their account and bot.
        connected = await connecting.connect(services, channel.id, founder.id)
        draft = offers.Draft(
            offers.new_code(), name, [connected.chat.id], plans.Draft(Money(900, "eur"), Term(Interval.MONTH))
        )
        offer = await offers.save(services, draft)
        return Shop(founder, account, bot, channel, services.links.bot(offer.code))
