"""What happens to a failed renewal without Doorkeep."""

from sandbox.simulator.world.cards import DAY
from sandbox.simulator.world.members import Member
from sandbox.simulator.world.renewal import By, Renewal


def stripe_alone(member: Member) -> Renewal:
    """Stripe retries, tells nobody since it has no email address, and cancels after its last retry."""
    renewal = Renewal(member)
    renewal.pass_to(member.stripe_retries[-1])
    if renewal.open:
        renewal.remove()
    return renewal


def volta_original(member: Member) -> Renewal:
    """Retries at 24, 48 and 72 hours in place of Stripe's, one message after the first, then removal."""
    renewal = Renewal(member)
    renewal.stripe_retrying = False
    for day in (1, 2, 3):
        renewal.pass_to(member.failed_at + day * DAY)
        if renewal.open:
            renewal.charge(By.SELLER)
        if renewal.open and day == 1 and renewal.tell():
            renewal.warn()
    if renewal.open:
        renewal.remove()
    # Volta let back in a member who followed its link late.
    renewal.pass_to(renewal.ends_at)
    return renewal
