"""What Stripe serves to browsers: Stripe.js, the calls that it makes, the hosted invoice page and receipts."""

import json
from html import escape
from pathlib import Path
from string import Template

from aiohttp import web

from sandbox.stripe.browser import Browser, Confirmation
from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import accounts, money
from sandbox.stripe.model.resources import Charge, Invoice, Json, Resource
from sandbox.stripe.model.store import Store

_STATIC = Path(__file__).parent / "static"
_CORS = {"Access-Control-Allow-Origin": "*"}
# A publishable key sees only these fields of an intent.
_PUBLIC_FIELDS = (
    *("id", "object", "amount", "canceled_at", "cancellation_reason", "client_secret", "created", "currency"),
    *("description", "last_payment_error", "last_setup_error", "livemode", "next_action", "payment_method"),
    *("payment_method_types", "setup_future_usage", "status", "usage"),
)


class Pages:
    def __init__(self, store: Store, publishable_key: str) -> None:
        self._store = store
        self._publishable_key = publishable_key

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/endive/stripe.js", self._script),
            web.post("/browser/{action:retrieve|confirm|authenticate}", self._act),
            web.get("/i/{invoice}", self._hosted_invoice),
            web.get("/receipts/{charge}", self._receipt),
        ]

    async def _script(self, request: web.Request) -> web.Response:
        styles = json.dumps(_read("element.css"))
        return web.Response(
            text=_read("stripe.js").replace('"{element.css}"', styles), content_type="text/javascript", headers=_CORS
        )

    async def _act(self, request: web.Request) -> web.Response:
        try:
            result = self._result(request.match_info["action"], await request.json())
        except Refusal as refusal:
            result = {"error": refusal.error}
        return web.json_response(result, headers=_CORS)

    def _result(self, action: str, body: Json) -> Json:
        browser = Browser(self._account_of(body))
        intent = browser.intent(body["client_secret"])
        error = None if action == "retrieve" else _perform(browser, action, body).error
        public = {field: intent[field] for field in _PUBLIC_FIELDS if field in intent}
        return {"error": error | {intent.kind: public}} if error else {"intent": public}

    def _account_of(self, body: Json) -> Store:
        if body.get("key") == self._publishable_key:
            return accounts.reach(self._store, body.get("stripe_account") or "")
        for store in self._store.connected.values():
            if body.get("key") == self._key_of(store):
                return store
        raise Refusal("Invalid API Key provided.", status=401)

    def _key_of(self, store: Store) -> str:
        """A hosted page uses its account's own key, and so outlives a disconnection."""
        return self._publishable_key + ("" if store is self._store else store.account_id.removeprefix("acct_"))

    def _find(self, identifier: str) -> Resource | None:
        return self._store.holder_of(identifier).find(identifier)

    async def _hosted_invoice(self, request: web.Request) -> web.Response:
        invoice = self._find(request.match_info["invoice"])
        if not isinstance(invoice, Invoice) or invoice["status"] == "draft":
            raise web.HTTPNotFound(text="No such invoice.")
        payable = invoice["status"] in ("open", "uncollectible") and not invoice.processing
        values = {
            "amount": money.display(invoice["amount_due"], invoice["currency"]),
            "description": ", ".join(line["description"] for line in invoice["lines"]["data"]),
            "key": self._key_of(self._store.holder_of(invoice.id)),
            "number": invoice["number"],
            "secret": invoice.intent["client_secret"] if payable and invoice.intent else "",
            "status": "processing" if invoice.processing else invoice["status"],
        }
        page = Template(_read("invoice.html")).substitute({name: escape(value) for name, value in values.items()})
        return web.Response(text=page, content_type="text/html")

    async def _receipt(self, request: web.Request) -> web.Response:
        charge = self._find(request.match_info["charge"])
        if not isinstance(charge, Charge) or not charge["receipt_url"]:
            raise web.HTTPNotFound(text="No such receipt.")
        paid, refunded = (money.display(charge[field], charge["currency"]) for field in ("amount", "amount_refunded"))
        return web.Response(text=f"Receipt (stand-in for Stripe)\nPaid: {paid}\nRefunded: {refunded}\n")


def _perform(browser: Browser, action: str, body: Json) -> Confirmation:
    if action == "authenticate":
        return browser.authenticate(body["client_secret"], body["approve"])
    if "account" in body:
        return browser.confirm(body["client_secret"], body["account"])
    card = body.get("card")
    if card is None:
        return browser.confirm(body["client_secret"], payment_method=body.get("payment_method"))
    return browser.confirm(body["client_secret"], card["number"], expiry=(card["month"], card["year"]))


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
