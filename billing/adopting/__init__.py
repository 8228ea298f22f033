"""Subscriptions that a creator sold without us, from finding them in Stripe to tying each to a Telegram account."""
