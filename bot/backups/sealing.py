"""A file encrypted under SECRET_KEY: a header, the contents in AES-256-GCM, and the tag."""

import hashlib
import hmac
import secrets
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from billing.records.archive import NEWER, BadBackup

MAGIC, VERSION = b"doorkeep sealed", 1
_HEADER = struct.Struct(f">{len(MAGIC)}sB16s16sQ")
"""The magic, the version, a salt, a proof of the key and the length of the contents. Its checksum follows."""
_CHECKSUM, _TAG, _CHUNK = 4, 16, 1024 * 1024


class WrongKey(Exception):
    pass


def is_sealed(path: Path) -> bool:
    """A file that cannot be read is left for the reader of plain backups to explain."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC
    return False


def seal(plain: Path, sealed: Path, secret_key: str) -> None:
    salt, length = secrets.token_bytes(16), plain.stat().st_size
    key, nonce, proof = _derived(secret_key, salt)
    header = _HEADER.pack(MAGIC, VERSION, salt, proof, length)
    cipher = Cipher(algorithms.AES(key), modes.GCM(nonce)).encryptor()
    with plain.open("rb") as source, sealed.open("wb") as target:
        target.write(header + _checksum(header))
        target.writelines(map(cipher.update, _chunks(source, length)))
        target.write(cipher.finalize() + cipher.tag)


def unseal(sealed: Path, plain: Path, secret_key: str) -> None:
    """The tag comes last, so what this writes can be trusted only once it has returned."""
    with sealed.open("rb") as source, plain.open("wb") as target:
        salt, wanted, length = _header(source)
        key, nonce, proof = _derived(secret_key, salt)
        if not hmac.compare_digest(proof, wanted):
            raise WrongKey
        cipher = Cipher(algorithms.AES(key), modes.GCM(nonce)).decryptor()
        target.writelines(map(cipher.update, _chunks(source, length)))
        try:
            cipher.finalize_with_tag(_exactly(source, _TAG))
        except InvalidTag:
            raise BadBackup("it is damaged") from None


def _header(source: BinaryIO) -> tuple[bytes, bytes, int]:
    """The checksum keeps damage from passing for a wrong key."""
    header = _exactly(source, _HEADER.size)
    _, version, salt, proof, length = _HEADER.unpack(header)
    if _exactly(source, _CHECKSUM) != _checksum(header):
        raise BadBackup("it is damaged")
    if version > VERSION:
        raise BadBackup(NEWER)
    return salt, proof, length


def _derived(secret_key: str, salt: bytes) -> tuple[bytes, bytes, bytes]:
    """The key, the nonce and the proof. Slowly, since a person may have chosen SECRET_KEY."""
    material = hashlib.scrypt(secret_key.encode(), salt=salt, n=2**14, r=8, p=5, dklen=60)
    return material[:32], material[32:44], material[44:]


def _checksum(header: bytes) -> bytes:
    return zlib.crc32(header).to_bytes(_CHECKSUM)


def _chunks(source: BinaryIO, length: int) -> Iterator[bytes]:
    return (_exactly(source, min(_CHUNK, length - done)) for done in range(0, length, _CHUNK))


def _exactly(source: BinaryIO, count: int) -> bytes:
    if len(read := source.read(count)) < count:
        raise BadBackup("it is cut short")
    return read
