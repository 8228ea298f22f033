"""Telegram's HTML parse mode, which knows few tags and forgives little."""

import re
from dataclasses import dataclass

from sandbox.telegram.errors import BadRequest
from sandbox.telegram.formatted import Entity, Formatted
from sandbox.telegram.wire import Json, is_link

ENTITY_TYPES = {
    "a": "text_link",
    "b": "bold",
    "strong": "bold",
    "i": "italic",
    "em": "italic",
    "u": "underline",
    "ins": "underline",
    "s": "strikethrough",
    "strike": "strikethrough",
    "del": "strikethrough",
    "code": "code",
    "pre": "pre",
    "blockquote": "blockquote",
    "span": "spoiler",
    "tg-spoiler": "spoiler",
    "tg-emoji": "custom_emoji",
    "tg-time": "date_time",
}
NAMED_REFERENCES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}

REFERENCE = re.compile(r"&(?:(lt|gt|amp|quot)(?![A-Za-z])|#([0-9]{1,7})|#x([0-9A-Fa-f]{1,6}));?")
TEXT = re.compile(r"[^<]+")
TAG_NAME = re.compile(r"<([^\s>]*)(?=[\s>])")
ATTRIBUTE = re.compile(r"""\s*([^\s=>]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([A-Za-z0-9.-]+)(?=[\s>])))?""")
TAG_END = re.compile(r"\s*>")
END_TAG = re.compile(r"</([^\s>]*)\s*>")
TIME_FORMAT = re.compile(r"r|[wdDtT]*")


class BrokenHtml(BadRequest):
    def __init__(self, reason: str) -> None:
        super().__init__(f"can't parse entities: {reason}")


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    start: int
    end: int = 0


def parse_html(source: str) -> Formatted:
    return Parser(source).parse()


class Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._position = 0
        self._text = ""
        self._elements: list[Element] = []
        self._open: list[Element] = []

    def parse(self) -> Formatted:
        while self._position < len(self._source):
            if text := self._take(TEXT):
                self._text += _unescape(text[0])
            elif self._source.startswith("</", self._position):
                self._end_tag()
            else:
                self._start_tag()
        if self._open:
            raise BrokenHtml(f'Can\'t find end tag corresponding to start tag "{self._open[-1].tag}"')
        return Formatted(self._text, tuple(filter(None, map(_entity, self._elements))))

    def _start_tag(self) -> None:
        where = self._where()
        if not (name := self._take(TAG_NAME)):
            raise BrokenHtml(f"Unclosed start tag {where}")
        if (tag := name[1].lower()) not in ENTITY_TYPES:
            raise BrokenHtml(f'Unsupported start tag "{tag}" {where}')
        element = Element(tag, self._attributes(), start=len(self._text))
        if not self._take(TAG_END):
            raise BrokenHtml(f"Unclosed start tag {where}")
        if tag == "span" and element.attributes.get("class") != "tg-spoiler":
            raise BrokenHtml(f'Tag "span" must have class "tg-spoiler" {where}')
        self._elements.append(element)
        self._open.append(element)

    def _attributes(self) -> dict[str, str]:
        attributes = {}
        while found := self._take(ATTRIBUTE):
            attributes[found[1].lower()] = _unescape(found[2] or found[3] or found[4] or "")
        return attributes

    def _end_tag(self) -> None:
        where = self._where()
        if not self._open:
            raise BrokenHtml(f"Unexpected end tag {where}")
        if not (name := self._take(END_TAG)):
            raise BrokenHtml(f"Unclosed end tag {where}")
        element = self._open.pop()
        if (tag := name[1].lower()) not in ("", element.tag):
            raise BrokenHtml(f'Unmatched end tag {where}, expected "</{element.tag}>", found "</{tag}>"')
        element.end = len(self._text)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._source, self._position):
            self._position = found.end()
        return found

    def _where(self) -> str:
        return f"at byte offset {len(self._source[: self._position].encode())}"


def _unescape(text: str) -> str:
    return REFERENCE.sub(_referenced, text)


def _referenced(found: re.Match[str]) -> str:
    if found[1]:
        return NAMED_REFERENCES[found[1]]
    code = int(found[2]) if found[2] else int(found[3], 16)
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x10FFFF else found[0]


def _entity(element: Element) -> Entity | None:
    kind, attributes = ENTITY_TYPES[element.tag], element.attributes
    fields: Json | None = {}
    match kind:
        case "text_link":
            # A bad address does not fail the message: its text just stops being a link.
            fields = {"url": attributes["href"]} if is_link(attributes.get("href", "")) else None
        case "date_time":
            fields = _time_fields(attributes)
        case "custom_emoji":
            fields = {"custom_emoji_id": attributes.get("emoji-id", "")}
        case "blockquote" if "expandable" in attributes:
            kind = "expandable_blockquote"
    return None if fields is None else Entity(kind, element.start, element.end, fields)


def _time_fields(attributes: dict[str, str]) -> Json | None:
    unix, time_format = attributes.get("unix", ""), attributes.get("format", "")
    if not TIME_FORMAT.fullmatch(time_format):
        raise BrokenHtml("Invalid date format used")
    if not re.fullmatch(r"[1-9][0-9]{0,9}", unix):
        return None
    return {"unix_time": int(unix), "date_time_format": time_format}
