"""Administrator rights, held as sets of their Bot API names."""

from sandbox.telegram.wire import Json

Rights = frozenset[str]

MANAGE = "can_manage_chat"
INVITE = "can_invite_users"
RESTRICT = "can_restrict_members"
PROMOTE = "can_promote_members"
POST = "can_post_messages"

NAMES = (
    "is_anonymous",
    MANAGE,
    INVITE,
    RESTRICT,
    PROMOTE,
    POST,
    "can_change_info",
    "can_delete_messages",
    "can_edit_messages",
    "can_pin_messages",
    "can_manage_video_chats",
    "can_manage_topics",
    "can_manage_direct_messages",
    "can_manage_tags",
    "can_post_stories",
    "can_edit_stories",
    "can_delete_stories",
    "can_send_welcome_messages",
)
EVERY_RIGHT: Rights = frozenset(NAMES) - {"is_anonymous"}


def rights_from_json(flags: Json | None) -> Rights:
    return frozenset(name for name in NAMES if flags and flags.get(name))


def rights_from_link(admin: str) -> Rights:
    """Rights in a link are split on a decoded space, so an encoded plus sign grants nothing."""
    return frozenset(f"can_{word}" for word in admin.split(" ")) & EVERY_RIGHT


def rights_to_json(rights: Rights) -> Json:
    return {name: name in rights for name in NAMES}
