"""Stripe's protocol: form bodies, parameter checks, expansion, paging and idempotency."""
