"""Examining a world as the command line does, with some settings changed."""

from bot.doctor import examining


async def examine(world, **changes):
    return await examining.from_outside(world.settings.model_copy(update=changes), world.clock)


async def codes(world, check, **changes):
    return {each.sign.symptom: each.sign.about for each in await examine(world, **changes) if each.check is check}


def troubles(findings):
    return {each.check: each.sign.symptom for each in findings if each.severity.needs_attention}
