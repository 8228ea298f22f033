"""Behaviour that could not be confirmed against the real Telegram. A bot has to be right in every position."""

from dataclasses import dataclass
from datetime import timedelta


@dataclass
class Switches:
    stale_reads_after_ban: timedelta = timedelta(0)
    """For this long after a ban, getChatMember gives the status from before it, and `only_if_banned` goes by that."""

    deleted_accounts_can_be_banned: bool = True
    """If not, banning a deleted account is refused with 403 "user is deactivated"."""

    chat_member_updates: bool = True
    """If not, chat_member updates are never delivered."""

    chat_member_names_link: bool = True
    """If not, a chat_member update leaves out the invite link that was used."""

    chat_shared_first: bool = False
    """Whether chat_shared is sent before the bot is promoted and told so by my_chat_member."""

    repeated_requests_are_announced: bool = True
    """Whether asking to join again, with a request still pending, sends another chat_join_request."""

    missing_request_is_invalid_user: bool = False
    """Whether approving someone who never asked gives USER_ID_INVALID instead of HIDE_REQUESTER_MISSING."""

    links_outlive_rights: bool = True
    """If not, an invite link works only while its creator has the right to invite."""


@dataclass
class TokenSwitches:
    """About revoked tokens and managed bots. A field added to `Switches` would change what every seed plays."""

    webhook_survives_revocation: bool = False
    """Whether a webhook that was set with a token goes on receiving updates once that token is revoked."""

    managed_bot_created_first: bool = False
    """Whether the managed_bot_created message is sent before the managed_bot update."""

    replaced_tokens_are_announced: bool = True
    """Whether a manager is sent a managed_bot update for its own call of replaceManagedBotToken."""


@dataclass
class StarSwitches:
    highest_single_price: int = 10_000
    """The most Stars that an invoice with no subscription can ask."""

    charge_delay: timedelta = timedelta(0)
    """How long after the bot's approval a payment is made. A second one can be approved meanwhile."""

    paying_lets_bot_write: bool = False
    """Whether a bot can write to someone who has paid it and never started it."""

    listing_delay: timedelta = timedelta(0)
    """How long a transaction takes to show in getStarTransactions."""

    renewal_delay: timedelta = timedelta(0)
    """How long after a period's end its renewal is tried. If negative, how long before."""

    renewals_ask_first: bool = False
    """Whether a renewal sends a pre_checkout_query, and fails unless that is approved."""

    renewals_are_announced: bool = True
    """If not, a renewal sends no successful_payment, and shows only among the transactions."""

    renewal_retries: int = 0
    """How many more times a failed renewal is tried, a day apart."""

    late_renewal_restarts_period: bool = False
    """Whether a retry that succeeds buys 30 days from then, instead of from the last period's end."""

    subscription_updates: bool = True
    """If not, subscription updates are never delivered."""

    bot_cancellations_are_announced: bool = False
    """Whether a bot is sent a subscription update for a cancellation of its own."""

    ended_subscriptions_can_be_edited: bool = True
    """If not, editUserStarSubscription is refused once a subscription is over."""

    refund_cancels_subscription: bool = False
    """Whether refunding any of a subscription's payments stops it, as if the bot had cancelled it."""

    refund_needs_balance: bool = False
    """Whether a refund is refused when the bot holds too few Stars. If not, its balance goes below zero."""

    refunds_come_from_bot: bool = False
    """Whether the `from` of a refunded_payment message is the bot, instead of the person."""

    telegram_refunds_are_announced: bool = True
    """If not, a refund that Telegram makes sends no refunded_payment, and shows only among the transactions."""
