"""The photos and documents that Telegram keeps for a bot."""

import mimetypes
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

from sandbox.telegram.wire import Json, present

Kind = Literal["photo", "document"]

MEGABYTE = 1024 * 1024
UPLOAD_LIMIT = 50 * MEGABYTE
PHOTO_LIMIT = 10 * MEGABYTE
DOWNLOAD_LIMIT = 20 * MEGABYTE
PHOTO_SIZES = (90, 51), (320, 180), (1280, 720)
"""Images are not decoded, so every photo claims these sizes and each size holds the bytes that were sent."""
GREY_PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
    "0000000a49444154789c636800000082008177cd72b60000000049454e44ae426082"
)


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)

    @property
    def is_image(self) -> bool:
        return self.content.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"BM")) or self.content[8:12] == b"WEBP"


@dataclass(frozen=True)
class File:
    kind: Kind
    number: int
    name: str
    content: bytes = field(repr=False)
    salt: str = field(default="", repr=False)

    @property
    def ids(self) -> list[str]:
        """A photo has one for each size, the largest last."""
        count = len(PHOTO_SIZES) if self.kind == "photo" else 1
        digests = (sha256(f"{self.salt}{self.number}/{size}".encode()).digest() for size in range(count))
        return [urlsafe_b64encode(b"\x02\x00\x02" + digest + digest[:25]).decode() for digest in digests]

    @property
    def id(self) -> str:
        return self.ids[-1]

    @property
    def path(self) -> str:
        _, dot, extension = self.name.rpartition(".")
        suffix = ".jpg" if self.kind == "photo" else f".{extension}" if dot and extension.isalnum() else ""
        return f"{self.kind}s/file_{self.number}{suffix}"

    def reference(self, file_id: str) -> Json:
        return {"file_id": file_id, "file_unique_id": file_id[4:20], "file_size": len(self.content)}

    def to_json(self) -> Json:
        """The field that a message carries it in."""
        if self.kind == "document":
            described = present(file_name=self.name, mime_type=mimetypes.guess_type(self.name)[0])
            return {"document": self.reference(self.id) | described}
        sizes = zip(self.ids, PHOTO_SIZES, strict=True)
        return {"photo": [self.reference(id) | {"width": width, "height": height} for id, (width, height) in sizes]}


class Files:
    def __init__(self, salt: str) -> None:
        """`salt` keeps one bot's file ids from meaning anything to another."""
        self._salt = salt
        self.by_id: dict[str, File] = {}
        self.downloadable: dict[str, File] = {}
        """By path, once getFile has named it."""

    def keep(self, kind: Kind, upload: Upload) -> File:
        file = File(kind, len(self.by_id), upload.name, upload.content, self._salt)
        self.by_id.update(dict.fromkeys(file.ids, file))
        return file
