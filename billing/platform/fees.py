"""What the platform takes. A subscription keeps the fee that it was sold with."""

from billing.platform.values import CreatorView
from billing.records.models import Installation
from billing.rules.fees import Fee


async def usual() -> Fee:
    return Fee((await Installation.get()).fee_basis_points)


async def of(creator: CreatorView) -> Fee:
    return Fee() if creator.is_house else creator.own_fee or await usual()
