"""The money and the door: the rules, the records, the work that applies them, and the Stripe adapter.

The chat and the pages call the modules for a subject (`selling.offers`, `memberships.requests` and so on), and
get back `views`. They never see `records`, `work` or `stripe`.
"""
