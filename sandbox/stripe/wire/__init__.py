"""Stripe's protocol: form and JSON bodies, parameter checks, expansion, paging and idempotency."""
