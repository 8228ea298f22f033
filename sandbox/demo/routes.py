"""The demo's page and its API. They live on the Telegram stand-in's origin, the only one that may frame a Mini App."""

from pathlib import Path
from typing import get_args

from aiohttp import web
from pydantic import ValidationError
from yarl import URL

from sandbox.demo.actions import ACTIONS
from sandbox.demo.guide import Guide
from sandbox.demo.stage import Role, Stage
from sandbox.demo.view import view
from sandbox.telegram import NotPossible

STATIC = Path(__file__).with_name("static")


def add_to(app: web.Application, stage: Stage, address: str) -> None:
    guide = Guide(stage)
    policy = f"default-src 'self'; img-src 'self' data:; frame-src {stage.world.url}; frame-ancestors 'none'"

    async def admit(request: web.Request) -> None:
        """Under any other name, such as localhost, the Mini App would refuse to be framed."""
        if request.host != URL(address).host_port_subcomponent:
            raise web.HTTPSeeOther(address)
        await stage.ready.wait()

    async def page(request: web.Request) -> web.FileResponse:
        await admit(request)
        return web.FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": policy})

    async def state(request: web.Request) -> web.Response:
        await admit(request)
        return web.json_response(view(stage) | {"guide": guide.view()})

    async def act(request: web.Request) -> web.Response:
        await admit(request)
        return await _perform(stage, request)

    async def file(request: web.Request) -> web.Response:
        await admit(request)
        return _download(stage, request.match_info["id"])

    app.router.add_get("/", page)
    app.router.add_static("/demo/static", STATIC)
    app.router.add_get("/demo/state", state)
    app.router.add_get("/demo/file/{id}", file)
    app.router.add_post(f"/demo/{{action:{'|'.join(ACTIONS)}}}", act)
    app.on_response_prepare.append(_never_stale)


async def _perform(stage: Stage, request: web.Request) -> web.Response:
    # Another origin cannot send this type without a preflight, which nothing here answers.
    if request.content_type != "application/json":
        return _refusal("Send the request as application/json")
    try:
        answer = await ACTIONS[request.match_info["action"]].model_validate_json(await request.read()).perform(stage)
    except ValidationError as invalid:
        return _refusal("; ".join(f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}" for e in invalid.errors()))
    except NotPossible as impossible:
        return _refusal(str(impossible))
    if not stage.over.is_set():
        await stage.world.settle()
    return web.json_response(answer or {})


def _download(stage: Stage, file_id: str) -> web.Response:
    files = (message.file for role in get_args(Role) for message in stage.person(role).user.messages)
    if file := next((file for file in files if file and file.id == file_id), None):
        return web.Response(body=file.content, headers={"Content-Disposition": "attachment"})
    raise web.HTTPNotFound


def _refusal(reason: str) -> web.Response:
    return web.json_response({"error": reason}, status=400)


async def _never_stale(_: web.Request, response: web.StreamResponse) -> None:
    response.headers["Cache-Control"] = "no-cache"
