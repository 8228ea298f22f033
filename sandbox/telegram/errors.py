"""The two ways of being refused: as a bot, and as a person."""

from sandbox.telegram.wire import Json, present


class ApiError(Exception):
    """A Bot API call that is answered with `ok: false`."""

    def __init__(self, status: int, description: str, retry_after: int | None = None) -> None:
        super().__init__(description)
        self.status = status
        self.description = description
        self.retry_after = retry_after

    def to_json(self) -> Json:
        parameters = present(retry_after=self.retry_after) or None
        return present(ok=False, error_code=self.status, description=self.description, parameters=parameters)


class BadRequest(ApiError):
    def __init__(self, reason: str) -> None:
        super().__init__(400, f"Bad Request: {reason}")


class Unauthorized(ApiError):
    def __init__(self) -> None:
        super().__init__(401, "Unauthorized")


class Forbidden(ApiError):
    def __init__(self, reason: str) -> None:
        super().__init__(403, f"Forbidden: {reason}")


class Conflict(ApiError):
    def __init__(self, reason: str) -> None:
        super().__init__(409, f"Conflict: {reason}")


class TooManyRequests(ApiError):
    def __init__(self, retry_after: int, description: str | None = None) -> None:
        super().__init__(429, description or f"Too Many Requests: retry after {retry_after}", retry_after)


class NotPossible(Exception):
    """A person was told to do something that their Telegram client would not offer."""
