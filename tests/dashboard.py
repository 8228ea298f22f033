"""What a creator does in Stripe's Dashboard, behind Doorkeep's back."""


def subscribes_again(member, card_number=None, *, like=None, **terms):
    """Copies the member's latest subscription, or the one in `like`. Gives the copy's id."""
    original = like or member.subscription
    price_id = original["items"]["data"][0]["price"]["id"]
    return member.stripe.dashboard.subscribe(original["customer"], price_id, card_number or member.card.number, **terms)
