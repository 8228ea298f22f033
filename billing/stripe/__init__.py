"""The Stripe adapter. Stripe's types stop here."""
