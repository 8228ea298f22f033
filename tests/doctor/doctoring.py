"""Examining a world as the command line does, with some settings changed."""

from billing.doctor.findings import Check
from billing.stripe import client, setup
from bot.doctor import examining
from bot.serving.webhooks import STRIPE_WEBHOOK

OF_A_PLATFORM = {Check.CONNECT, Check.CONNECT_WEBHOOK, Check.CONNECT_DELIVERY}
OF_A_TENANT = {Check.ACCOUNT, Check.BOT, Check.WORK}


async def at_stripe(world, call):
    async with client.connected(world.stripe.secret_key, world.stripe.url) as stripe:
        return await call(stripe)


async def run_init(world):
    """Replace the endpoints with those that `init` makes, and give their ids, the Connect one's last."""

    async def register(stripe):
        for endpoint in world.stripe.all("webhook_endpoint"):
            await stripe.v1.webhook_endpoints.delete_async(endpoint["id"])
        made = await setup.register(stripe, world.url + STRIPE_WEBHOOK, [], platform=world.settings.platform != "off")
        await setup.complete(stripe, made)
        return made

    made = await at_stripe(world, register)
    await restart(world, stripe_webhook_secret=made.secrets)
    return [hook.endpoint_id for hook in made.hooks.values()]


async def restart(world, **changes):
    world.settings = world.settings.model_copy(update=changes)
    await world.stop()
    await world.start()


async def examine(world, **changes):
    return await examining.from_outside(world.settings.model_copy(update=changes), world.clock)


async def codes(world, check, **changes):
    return {each.sign.symptom: each.sign.about for each in await examine(world, **changes) if each.check is check}


def troubles(findings):
    return {each.check: each.sign.symptom for each in findings if each.severity.needs_attention}
