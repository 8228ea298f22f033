"""Paying by card on our pages: what a visitor is offered, and carrying out what they agree to."""
