"""Sending photos and documents, and asking for a file in order to download it."""

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import BadRequest
from sandbox.telegram.files import DOWNLOAD_LIMIT, PHOTO_LIMIT, File, Kind, Upload
from sandbox.telegram.methods.messaging import DELIVERY, caption, send
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.wire import Json

CAPTIONED = f"chat_id caption parse_mode reply_markup {DELIVERY}"

methods = MethodTable()


@methods.add("sendPhoto", f"photo {CAPTIONED}")
def send_photo(network: Network, bot: Bot, params: Params) -> Json:
    return send(network, bot, params, caption(params), _file(bot, params, "photo"))


@methods.add("sendDocument", f"document {CAPTIONED}")
def send_document(network: Network, bot: Bot, params: Params) -> Json:
    return send(network, bot, params, caption(params), _file(bot, params, "document"))


@methods.add("getFile", "file_id")
def get_file(network: Network, bot: Bot, params: Params) -> Json:
    if not (file_id := params.text("file_id")):
        raise BadRequest("file_id not specified")
    if not (file := bot.files.by_id.get(file_id)):
        raise BadRequest("invalid file_id")
    if len(file.content) > DOWNLOAD_LIMIT:
        raise BadRequest("file is too big")
    bot.files.downloadable[file.path] = file
    return file.reference(file_id) | {"file_path": file.path}


def _file(bot: Bot, params: Params, kind: Kind) -> File:
    match params.values.get(kind):
        case Upload() as upload:
            _check_upload(upload, kind)
            return bot.files.keep(kind, upload)
        case str(file_id) if file_id and not file_id.startswith("attach://"):
            return _known_file(bot, file_id, kind)
        case _:
            raise BadRequest(f"there is no {kind} in the request")


def _check_upload(upload: Upload, kind: Kind) -> None:
    if not (size := len(upload.content)):
        raise BadRequest("file must be non-empty")
    if kind == "photo" and size > PHOTO_LIMIT:
        raise BadRequest(f"file of size {size} bytes is too big for a photo; the maximum size is {PHOTO_LIMIT} bytes")
    if kind == "photo" and not upload.is_image:
        raise BadRequest("IMAGE_PROCESS_FAILED")


def _known_file(bot: Bot, file_id: str, kind: Kind) -> File:
    if not (file := bot.files.by_id.get(file_id)):
        raise BadRequest("wrong file identifier/HTTP URL specified")
    if file.kind != kind:
        raise BadRequest(f"can't use file of type {file.kind.title()} as {kind.title()}")
    return file
