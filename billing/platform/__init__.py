"""Many creators in one installation, each with a Stripe account and perhaps a bot of their own."""
