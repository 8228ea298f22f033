"""What people and bots have in common."""

from sandbox.telegram.wire import Json, present


class Account:
    is_bot = False

    def __init__(self, id: int, first_name: str, username: str | None) -> None:
        self.id = id
        self.first_name = first_name
        self.username = username

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.first_name} {self.id}>"

    def to_json(self) -> Json:
        return present(id=self.id, is_bot=self.is_bot, first_name=self.first_name, username=self.username)
