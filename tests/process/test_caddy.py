"""The shipped Caddyfile, in the real Caddy, in front of the real `serve`."""

import asyncio
import json
import ssl
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest
from yarl import URL

from tests.process.load import on_sale
from tests.process.operating import kill, run, until
from tests.servers import free_port, program

RECIPE = Path(__file__).parents[2] / "deploy/server"
ON_LOOPBACK_ONLY = """{
	admin off
	auto_https disable_redirects
	default_bind 127.0.0.1
	local_certs
	ocsp_stapling off
	skip_install_trust
}
"""
TOKEN = "sixteen-characters"


@asynccontextmanager
async def caddy(folder, address, upstream):
    """Gives a client that trusts this Caddy's own authority, and no other."""
    (folder / "Caddyfile").write_text(f"{ON_LOOPBACK_ONLY}import {RECIPE / 'Caddyfile'}\n")
    options = {"cwd": folder, "env": {"HOME": str(folder), "PUBLIC_URL": address, "DOORKEEP_ADDRESS": upstream}}
    _, adapted = await run(program("caddy"), "adapt", **options)
    apps = json.loads(next(line for line in adapted.splitlines() if '"apps"' in line))["apps"]
    assert apps["pki"]["certificate_authorities"]["local"]["install_trust"] is False
    assert {each["module"] for policy in apps["tls"]["automation"]["policies"] for each in policy["issuers"]} == {
        "internal"
    }

    with (folder / "caddy.log").open("w") as log:
        process = await asyncio.create_subprocess_exec(program("caddy"), "run", stderr=log, **options)
    try:
        await until(lambda: "certificate obtained successfully" in (folder / "caddy.log").read_text())
        trust = ssl.create_default_context(cafile=folder / ".local/share/caddy/pki/authorities/local/root.crt")
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=trust)) as client:
            await until(lambda: answers(client, f"{address}/metrics"))
            yield client
    finally:
        await kill(process)


async def answers(client, url):
    try:
        return await status_of(client, url)
    except aiohttp.ClientError:
        return None


async def status_of(client, url):
    async with client.get(URL(url, encoded=True), headers={"Authorization": f"Bearer {TOKEN}"}) as response:
        return response.status


@pytest.mark.thorough
async def test_sale_goes_through_https_and_metrics_do_not(served, tmp_path, monkeypatch):
    address = f"https://127.0.0.1:{free_port()}"
    served.changes = {"PUBLIC_URL": address, "METRICS_TOKEN": TOKEN}
    await served.serve()
    async with caddy(tmp_path, address, upstream=f"127.0.0.1:{served.port}") as client:
        await served.stripe.webhooks.close()
        monkeypatch.setattr(served, "http", client)
        monkeypatch.setattr(served.stripe.webhooks, "_session", client)
        served.stripe.webhooks.aliases[served.url] = address
        ben = served.add_buyer("Ben")

        await ben.joins(await on_sale(served))

        assert (ben in served.channel, len(ben.payments)) == (True, 1)
        assert {event["pending_webhooks"] for event in served.stripe.all("event")} == {0}
        assert await status_of(client, f"{address}/healthz") == 200
        assert await status_of(client, f"{served.url}/metrics") == 200
        for path in ("/metrics", "/metrics?a=b", "/metrics/", "//metrics", "/%6detrics", "/app/../metrics"):
            assert await status_of(client, address + path) == 404, path


@pytest.mark.parametrize("name", ["localhost", "pay example.com", "pay.example.com/shop", "a.com|b", "10.0.0"])
async def test_installer_refuses_what_is_no_name_before_it_changes_anything(tmp_path, name):
    """It finds no program but `dirname`, so it could change nothing if it tried."""
    (tmp_path / "dirname").symlink_to(program("dirname"))

    status, output = await run(program("bash"), RECIPE / "install.sh", name, cwd=tmp_path, env={"PATH": str(tmp_path)})

    assert (status, output.partition(",")[0]) == (2, "Give this server's name")
