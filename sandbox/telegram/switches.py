"""Behaviour that could not be confirmed against the real Telegram. A bot has to be right in every position."""

from dataclasses import dataclass
from datetime import timedelta


@dataclass
class Switches:
    stale_reads_after_ban: timedelta = timedelta(0)
    """For this long after a ban, getChatMember still gives the status from before it."""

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
