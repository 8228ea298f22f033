"""Text with entities, as Telegram stores it, and the safe HTML that shows it."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from html import escape

from sandbox.telegram.wire import Json

COMMAND = re.compile(r"(?<![\w/])/[A-Za-z0-9_]{1,64}(?:@\w+)?(?![\w/])")
PLAIN_TAGS = {
    "bold": "b",
    "italic": "i",
    "underline": "u",
    "strikethrough": "s",
    "code": "code",
    "pre": "pre",
    "blockquote": "blockquote",
    "expandable_blockquote": "blockquote",
}


@dataclass(frozen=True)
class Entity:
    type: str
    start: int
    end: int
    fields: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Formatted:
    """Entities count code points, never overlap in part, and are listed in the order in which they open."""

    text: str = ""
    entities: tuple[Entity, ...] = ()

    @classmethod
    def typed(cls, text: str) -> "Formatted":
        return cls(text, tuple(Entity("bot_command", *found.span()) for found in COMMAND.finditer(text))).trimmed()

    def trimmed(self) -> "Formatted":
        text = self.text.strip()
        cut = len(self.text) - len(self.text.lstrip())
        moved = (replace(e, start=max(e.start - cut, 0), end=min(e.end - cut, len(text))) for e in self.entities)
        return Formatted(text, tuple(entity for entity in moved if entity.start < entity.end))

    def entities_json(self) -> list[Json]:
        return [
            {
                "type": entity.type,
                "offset": _utf16_length(self.text[: entity.start]),
                "length": _utf16_length(self.text[entity.start : entity.end]),
                **entity.fields,
            }
            for entity in self.entities
        ]

    def html(self) -> str:
        marks = [""] * (len(self.text) + 1)
        for entity in reversed(self.entities):
            marks[entity.end] += _tags(entity)[1]
        for entity in self.entities:
            marks[entity.start] += _tags(entity)[0]
        return "".join(mark + escape(letter) for mark, letter in zip(marks, [*self.text, ""], strict=True))


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _tags(entity: Entity) -> tuple[str, str]:
    match entity.type:
        case "text_link":
            return f'<a href="{escape(entity.fields["url"])}">', "</a>"
        case "date_time":
            moment = datetime.fromtimestamp(entity.fields["unix_time"], UTC).isoformat()
            return f'<time datetime="{moment}" data-format="{entity.fields["date_time_format"]}">', "</time>"
        case "spoiler":
            return '<span class="tg-spoiler">', "</span>"
        case kind if tag := PLAIN_TAGS.get(kind):
            return f"<{tag}>", f"</{tag}>"
        case _:
            return "", ""
