"""Where one account stands in one chat."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sandbox.telegram.accounts import Account
from sandbox.telegram.rights import EVERY_RIGHT, MANAGE, Rights, rights_to_json
from sandbox.telegram.wire import Json, unix

Status = Literal["creator", "administrator", "member", "left", "kicked"]


@dataclass(frozen=True)
class Membership:
    status: Status
    rights: Rights = frozenset()
    until: datetime | None = None

    @property
    def inside(self) -> bool:
        return self.status not in ("left", "kicked")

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
            case "kicked":
                return {**common, "until_date": unix(self.until) if self.until else 0}
            case "member" if self.until:
                return {**common, "until_date": unix(self.until)}
            case _:
                return common


CREATOR = Membership("creator", EVERY_RIGHT)
MEMBER = Membership("member")
LEFT = Membership("left")
BANNED = Membership("kicked")


def administrator(rights: Rights) -> Membership:
    return Membership("administrator", rights | {MANAGE})


def change_json(account: Account, old: Membership, new: Membership, *, by: Account, chat: Json, at: datetime) -> Json:
    return {
        "chat": chat,
        "from": by.to_json(),
        "date": unix(at),
        "old_chat_member": old.to_json(account),
        "new_chat_member": new.to_json(account),
    }
