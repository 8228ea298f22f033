"""What should happen, worked out from facts: no I/O, no ORM and no clock. Read it in this order.

The words
    money, ledger, actions      amounts; what the collector says; what it can be asked to do
    policy, declines            the creator's terms; why a payment failed, and what that changes
    state                       what we remember, and the facts that a decision takes

The decision. `decide` is one page, and calls the rest in turn
    position                    what the ledger adds up to, with `periods` and `duplicates`
    recovery                    a failed renewal, with `retries`, `ladder`, `grace` and `credit`
    upkeep                      what to ask of the collector, less what `restraint` strikes out
    standing                    where that leaves the member, with `endings`
    notices, reminders          what they are told: of a change, and of a date
    looks                       when to decide again

Around it, each by itself
    settling, queueing          before it: a call that got no answer; where days bought from a balance go
    seats, guests               after it: who belongs in a chat
    checkout, claims            buying: what a payment page asks; a purchase made on the web
    discounts, fees             what comes off a price; the platform's share of it
    outline, inference          for the creator: a policy as a timeline; the collector's settings, from what it did
"""
