"""What a button sends when it is pressed. Sent buttons live for ever, so these may gain kinds but never change.

A client can send any of them, so none is trusted: each names a thing, and billing checks whose it is.
"""
