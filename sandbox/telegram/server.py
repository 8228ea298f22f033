"""The Bot API over HTTP."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from aiohttp import web

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import ApiError, BadRequest, Unauthorized
from sandbox.telegram.faults import CUT_CONNECTION, Faults
from sandbox.telegram.files import MEGABYTE, UPLOAD_LIMIT, Upload
from sandbox.telegram.methods import call_method
from sandbox.telegram.network import Network
from sandbox.telegram.params import attach, decode_form
from sandbox.telegram.webapp import SCRIPT
from sandbox.telegram.wire import Json

TOKEN = re.compile(r"([0-9]{1,20}):[\w-]+")


@dataclass
class Call:
    method: str
    params: Json
    at: datetime
    bot_id: int | None = None
    """The bot that the token names, even if the token was refused."""
    status: int | None = None
    """None until the call is answered, and 0 if its connection was cut."""
    error: str | None = None


class Server:
    def __init__(self, network: Network) -> None:
        self.calls: list[Call] = []
        self.faults = Faults()
        self.app = web.Application(client_max_size=UPLOAD_LIMIT + MEGABYTE)
        self.app.router.add_route("*", "/bot{token}/{method}", self._serve_call)
        self.app.router.add_get("/file/bot{token}/{path:.+}", self._serve_file)
        self.app.router.add_get("/js/telegram-web-app.js", _serve_script)
        self._network = network

    async def _serve_call(self, request: web.Request) -> web.Response:
        token = request.match_info["token"]
        named = self._bot_named_by(token)
        call = Call(request.match_info["method"], {}, self._network.clock.now(), named.id if named else None)
        try:
            call.params = await _read_params(request)
            self.calls.append(call)
            result = await self._perform(call, token)
        except ApiError as error:
            call.status, call.error = error.status, error.description
            return _refuse(request, error)
        call.status = 200
        return web.json_response({"ok": True, "result": result})

    async def _serve_file(self, request: web.Request) -> web.Response:
        token = request.match_info["token"]
        bot = self._bot_named_by(token)
        file = bot.files.downloadable.get(request.match_info["path"]) if bot and bot.accepts(token) else None
        if file is None:
            return _refuse(request, ApiError(404, "Not Found"))
        return web.Response(body=file.content, content_type="application/octet-stream")

    def _bot_named_by(self, token: str) -> Bot | None:
        parsed = TOKEN.fullmatch(token)
        return self._network.bots.get(int(parsed[1])) if parsed else None

    def _authorize(self, token: str) -> Bot:
        if not TOKEN.fullmatch(token):
            raise ApiError(401, "Unauthorized: invalid token specified")
        bot = self._bot_named_by(token)
        if bot is None or not bot.accepts(token):
            raise Unauthorized
        return bot

    async def _perform(self, call: Call, token: str) -> object:
        bot = self._authorize(token)
        await self.faults.run_callbacks(call.method, bot)
        await self.faults.hold(call.method, bot)
        if not bot.accepts(token):  # revoked while the call waited
            raise Unauthorized
        fault = self.faults.take(call.method, bot)
        if fault is None:
            return await call_method(self._network, bot, call.method, call.params)
        if fault.after:
            with suppress(ApiError):
                await call_method(self._network, bot, call.method, call.params)
        raise fault.error.with_traceback(None)


async def _read_params(request: web.Request) -> Json:
    if request.content_type != "application/json":
        return await _read_form(request)
    try:
        return dict(await request.json())
    except (TypeError, ValueError):
        raise BadRequest("can't parse JSON object") from None


async def _read_form(request: web.Request) -> Json:
    try:
        form = {**request.query, **await request.post()}
    except web.HTTPRequestEntityTooLarge:
        raise _too_large() from None
    uploads = {name: _read_upload(part) for name, part in form.items() if isinstance(part, web.FileField)}
    if any(len(upload.content) > UPLOAD_LIMIT for upload in uploads.values()):
        raise _too_large()
    return attach(decode_form({name: value for name, value in form.items() if name not in uploads}), uploads)


def _read_upload(part: web.FileField) -> Upload:
    with part.file as file:
        return Upload(part.filename, file.read())


def _too_large() -> ApiError:
    return ApiError(413, "Request Entity Too Large")


def _refuse(request: web.Request, error: ApiError) -> web.Response:
    if error.status != CUT_CONNECTION:
        return web.json_response(error.to_json(), status=error.status)
    if request.transport:
        request.transport.abort()
    return web.Response()


async def _serve_script(request: web.Request) -> web.FileResponse:
    return web.FileResponse(SCRIPT, headers={"Content-Type": "text/javascript; charset=utf-8"})
