"""Replies remembered by idempotency key."""

from dataclasses import dataclass

from sandbox.clock import MovableClock
from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Json

KEPT_SECONDS = 24 * 3600
V2_KEPT_SECONDS = 30 * KEPT_SECONDS


@dataclass(frozen=True)
class Reply:
    status: int
    body: Json
    replayed: bool = False

    @classmethod
    def refusing(cls, refusal: Refusal) -> "Reply":
        return cls(refusal.status, {"error": refusal.error})


@dataclass(frozen=True)
class _Entry:
    path: str
    params: Json
    reply: Reply
    expires_at: int


class Replays:
    def __init__(self, clock: MovableClock) -> None:
        self._clock = clock
        self._entries: dict[str, _Entry] = {}

    def recall(self, key: str, path: str, params: Json) -> Reply | None:
        if len(key) > 255:
            raise Refusal("An idempotency key may have at most 255 characters.")
        entry = self._entries.get(key)
        if entry is None or entry.expires_at <= self._clock.unix():
            return None
        if (entry.path, entry.params) != (path, params):
            raise Refusal(
                "Keys for idempotent requests can only be used with the same parameters they were first used with. "
                f"Try using a key other than '{key}' if you meant to execute a different request.",
                type="idempotency_error",
            )
        return Reply(entry.reply.status, entry.reply.body, replayed=True)

    def remember(self, key: str, path: str, params: Json, reply: Reply) -> None:
        """v2 runs a request that failed again, where v1 repeats its failure."""
        is_v2 = path.startswith("/v2/")
        if reply.status == 200 or not is_v2:
            kept = V2_KEPT_SECONDS if is_v2 else KEPT_SECONDS
            self._entries[key] = _Entry(path, params, reply, self._clock.unix() + kept)
