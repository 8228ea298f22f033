"""Where one account stands in one chat."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sandbox.telegram.accounts import Account
from sandbox.telegram.rights import EVERY_RIGHT, MANAGE, Rights, rights_to_json
from sandbox.telegram.wire import Json, unix

Status = Literal["creator", "administrator", "member", "restricted", "left", "kicked"]

PERMISSIONS = """can_send_messages can_send_audios can_send_documents can_send_photos can_send_videos
    can_send_video_notes can_send_voice_notes can_send_polls can_send_other_messages can_add_web_page_previews
    can_react_to_messages can_edit_tag can_change_info can_invite_users can_pin_messages can_manage_topics"""


@dataclass(frozen=True)
class ChatMember:
    status: Status
    rights: Rights = frozenset()
    until: datetime | None = None
    away: bool = False
    """A restriction outlasts leaving."""

    @property
    def inside(self) -> bool:
        return self.status not in ("left", "kicked") and not self.away

    @property
    def is_admin(self) -> bool:
        return self.status in ("creator", "administrator")

    def to_json(self, account: Account) -> Json:
        common = {"status": self.status, "user": account.to_json()}
        match self.status:
            case "creator":
                return {**common, "is_anonymous": False}
            case "administrator":
                return {**common, "can_be_edited": False, **rights_to_json(self.rights)}
            case "restricted":
                muted = dict.fromkeys(PERMISSIONS.split(), False)
                return {**common, "is_member": self.inside, "until_date": 0, **muted}
            case "kicked":
                return {**common, "until_date": unix(self.until) if self.until else 0}
            case "member" if self.until:
                return {**common, "until_date": unix(self.until)}
            case _:
                return common


CREATOR = ChatMember("creator", EVERY_RIGHT)
MEMBER = ChatMember("member")
MUTED = ChatMember("restricted")
MUTED_AND_AWAY = ChatMember("restricted", away=True)
LEFT = ChatMember("left")
BANNED = ChatMember("kicked")


def administrator(rights: Rights) -> ChatMember:
    return ChatMember("administrator", rights | {MANAGE})


def change_json(account: Account, old: ChatMember, new: ChatMember, *, by: Account, chat: Json, at: datetime) -> Json:
    return {
        "chat": chat,
        "from": by.to_json(),
        "date": unix(at),
        "old_chat_member": old.to_json(account),
        "new_chat_member": new.to_json(account),
    }
