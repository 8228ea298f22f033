"""What buyers tell their banks about a card payment, and how that ends."""

from contextlib import suppress
from functools import partial

from sandbox.chaos.members import Member
from sandbox.chaos.scene import Scene
from sandbox.stripe import Refusal


def dispute(scene: Scene, member: Member) -> None:
    for charge in member.holding.charges[-1:]:
        if charge["payment_method_details"]["type"] == "card" and not (charge.dispute or charge["refunded"]):
            inquiry = scene.chance(0.35)
            scene.timeline.fault("an inquiry" if inquiry else "a dispute", str(member))
            _decide_later(scene, member, scene.world.stripe.bank.dispute(charge.id, inquiry), inquiry=inquiry)


def _decide_later(scene: Scene, member: Member, dispute_id: str, *, inquiry: bool) -> None:
    if not inquiry and scene.chance(0.6):
        scene.shop.stripe.dashboard.contest(dispute_id)
    scene.later(scene.some_hours(48, 500), partial(_escalate if inquiry else _decide, scene, member, dispute_id))


def _escalate(scene: Scene, member: Member, dispute_id: str) -> None:
    if scene.chance(0.3):
        scene.timeline.fault("a dispute", f"{member}, after an inquiry")
        scene.world.stripe.bank.escalate(dispute_id)
        _decide_later(scene, member, dispute_id, inquiry=False)


def _decide(scene: Scene, member: Member, dispute_id: str) -> None:
    won = scene.chance(0.4)
    with suppress(Refusal):  # It went unanswered, and is lost already.
        scene.world.stripe.bank.decide(dispute_id, won)
        scene.timeline.note("bank", f"decides for {'the creator, against ' if won else ''}{member}")
