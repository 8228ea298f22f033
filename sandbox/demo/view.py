"""What the page shows, read from the stand-ins and never from Doorkeep's own records."""

from datetime import UTC, datetime

from billing.rules.money import Money
from locales import Words
from sandbox.demo import purse
from sandbox.demo.stage import Stage
from sandbox.telegram import Chat, Message, User
from sandbox.telegram.files import File
from sandbox.telegram.wire import Json
from sandbox.world import storefront_of


def view(stage: Stage) -> Json:
    world = stage.world
    return {
        "stage": stage.id,
        "now": world.clock.now().isoformat(),
        "pages": world.url,
        "buyer": _phone(stage.buyer.user) | _bens_own(stage),
        "creator": _phone(world.creator.user),
        "controls": _controls(stage),
        "chats": [_chat(stage, chat) for chat in world.telegram.chats if chat.bot_rights],
        "charges": _charges(stage),
    }


def chat_choices(user: User, request: Json) -> list[Json]:
    return [{"id": chat.id, "title": chat.title} for chat in user.pickable(request)]


def _phone(user: User) -> Json:
    return {
        "messages": [_message(message) for message in user.messages],
        "commands": user.commands,
        "keyboard": [[_key(user, key) for key in row] for row in user.keyboard or []],
    }


def _bens_own(stage: Stage) -> Json:
    emails = [
        {"at": each.at.isoformat(), "to": each.to, "subject": each.subject, "text": each.text.strip()}
        for each in reversed(stage.world.mail.emails)
    ]
    return {
        "offerLink": stage.offer_link,
        "blocked": stage.blocked,
        "stars": purse.my_stars(stage.buyer.user),
        "mail": {"emails": emails, "webPage": storefront_of(stage.world, stage.offer_link)},
    }


def _key(user: User, key: Json) -> Json:
    return {"text": key["text"], "chats": chat_choices(user, key) if "request_chat" in key else None}


def _message(message: Message) -> Json:
    return {
        "id": message.id,
        "at": message.at.isoformat(),
        "fromBot": message.from_bot,
        "html": message.html,
        "buttons": message.buttons,
        "file": message.file and _file(message.file),
        "note": _note(message.attachment),
    }


def _file(file: File) -> Json:
    return {"kind": file.kind, "name": file.name, "url": f"/demo/file/{file.id}"}


def _note(attachment: Json) -> str | None:
    if shared := attachment.get("chat_shared"):
        return f"You shared {shared.get('title', 'a chat')} with the bot"
    if paid := attachment.get("successful_payment"):
        renewed = paid.get("is_recurring") and not paid.get("is_first_recurring")
        return f"You paid ⭐{paid['total_amount']:,} to Doorkeep{' to renew your subscription' if renewed else ''}"
    if refunded := attachment.get("refunded_payment"):
        return f"Doorkeep refunded ⭐{refunded['total_amount']:,} to you"
    return "You allowed the bot to message you" if "write_access_allowed" in attachment else None


def _controls(stage: Stage) -> Json:
    card = next(iter(stage.wallet.cards), None)
    return {
        "card": card and _card_name(card),
        "behaviour": stage.wallet.behaviour,
        "blocked": stage.blocked,
        "rights": sorted(stage.world.channel.bot_rights),
        "renews": stage.paid_up,
    }


def _chat(stage: Stage, chat: Chat) -> Json:
    regulars = [regular.user for regular in stage.regulars]
    others = [user for user in stage.world.telegram.users if user not in regulars]
    people = [{"name": user.first_name, "status": _status(stage, chat, user)} for user in others]
    if inside := sum(user in chat for user in regulars):
        people.append({"name": f"{inside} others", "status": "member"})
    return {"title": chat.title, "people": [person for person in people if person["status"]]}


def _status(stage: Stage, chat: Chat, user: User) -> str | None:
    if user is stage.buyer.user:
        return "asking" if chat.has_request(user) else chat.status(user)
    if user is chat.owner:
        return "creator"
    return "earlier" if user in chat else None


def _charges(stage: Stage) -> list[Json]:
    """All but the regulars', newest first."""
    regulars, customers = {str(each.id) for each in stage.regulars}, stage.world.stripe.all("customer")
    theirs = {each["id"] for each in customers if each["metadata"].get("telegram_id") not in regulars}
    return [_charge(stage, each) for each in reversed(stage.world.stripe.all("charge")) if each["customer"] in theirs]


def _charge(stage: Stage, charge: Json) -> Json:
    makers = {"stripe": "Stripe", "merchant": "Doorkeep", "customer": _payer(stage, charge)}
    return {
        "at": datetime.fromtimestamp(charge["created"], UTC).isoformat(),
        "amount": Words("en").show(Money(charge["amount"], charge["currency"])),
        "by": makers[stage.world.stripe.initiator_of(charge["id"])],
        "card": _card_name(charge["payment_method_details"]),
        "status": "refunded" if charge["refunded"] else charge["status"],
        "reason": (charge.get("outcome") or {}).get("reason"),
    }


def _payer(stage: Stage, charge: Json) -> str:
    """Maya can follow her own link and buy too."""
    maya = stage.world.creator
    (customer,) = (each for each in stage.world.stripe.all("customer") if each["id"] == charge["customer"])
    return (maya if customer["metadata"].get("telegram_id") == str(maya.id) else stage.buyer).user.first_name


def _card_name(method: Json) -> str:
    details = method[method["type"]]
    return f"{details.get('brand', 'account').title()} •••• {details['last4']}"
