"""All that a visitor can do. Each action is a request's body, and gives what the page should show in answer."""

from abc import abstractmethod
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field

from sandbox.demo import purse
from sandbox.demo.stage import Role, Stage, Way
from sandbox.demo.view import chat_choices
from sandbox.demo.wallet import Behaviour
from sandbox.telegram import NotPossible, launch_url
from sandbox.telegram.deep_links import link_query
from sandbox.telegram.files import MEGABYTE, PHOTO_LIMIT, Upload
from sandbox.telegram.wire import Json
from sandbox.world import days, hours

Text = Annotated[str, Field(min_length=1, max_length=4096)]
Link = Annotated[str, Field(max_length=4096, pattern=r"^https://t\.me/")]


class Action(BaseModel, extra="forbid", strict=True):
    @abstractmethod
    async def perform(self, stage: Stage) -> Json | None: ...


class Send(Action):
    who: Role
    text: Text

    async def perform(self, stage: Stage) -> None:
        stage.person(self.who).user.send(self.text)


class SendPhoto(Action):
    who: Role
    content: Base64Bytes

    async def perform(self, stage: Stage) -> None:
        if len(self.content) > PHOTO_LIMIT or not Upload("", self.content).is_image:
            raise NotPossible(f"A photo must be a PNG, JPEG, GIF or WebP of up to {PHOTO_LIMIT // MEGABYTE} MB")
        stage.person(self.who).user.send_photo(self.content)


class Press(Action):
    who: Role
    message: int
    data: Text

    async def perform(self, stage: Stage) -> Json:
        user = stage.person(self.who).user
        message = next((each for each in user.received if each.id == self.message), None)
        if message is None:
            raise NotPossible(f"{user.first_name} has no message {self.message}")
        pressed = user.press_data(self.data, message)
        await stage.world.settle()
        return {"answer": pressed.answer, "alert": pressed.alert}


class Launch(Action):
    who: Role
    url: Text
    dark: bool

    async def perform(self, stage: Stage) -> Json:
        if not self.url.startswith(f"{stage.world.url}/app/"):
            raise NotPossible("That is not one of the bot's pages")
        return {"url": launch_url(self.url, stage.person(self.who).user.init_data(), dark=self.dark)}


class Follow(Action):
    who: Role
    url: Link
    chat: int | None = None

    async def perform(self, stage: Stage) -> Json:
        user = stage.person(self.who).user
        outcome = user.open(self.url, None if self.chat is None else stage.chat(self.chat))
        if outcome != "choose_chat":
            return {"outcome": outcome}
        request = {"chat_is_channel": "startchannel" in link_query(self.url), "chat_is_created": True}
        return {"outcome": outcome, "chats": chat_choices(user, request)}


class OpenInvoice(Action):
    who: Role
    url: Link

    async def perform(self, stage: Stage) -> Json:
        invoice = stage.world.telegram.invoice_links.get(self.url)
        if invoice is None:
            raise NotPossible("There is no such invoice")
        return purse.payment_sheet(invoice) | {"balance": stage.person(self.who).user.stars}


class Pay(Action):
    who: Role
    url: Link

    async def perform(self, stage: Stage) -> Json:
        checkout = stage.person(self.who).user.pay(self.url)
        await stage.world.settle()
        return {"refusal": None if checkout.charge else checkout.error or "The payment did not go through."}


class TopUp(Action):
    who: Role = "buyer"

    async def perform(self, stage: Stage) -> None:
        stage.person(self.who).user.stars += purse.TOP_UP


class SpendStars(Action):
    who: Role = "buyer"

    async def perform(self, stage: Stage) -> None:
        stage.person(self.who).user.stars = 0


class SetSubscription(Action):
    who: Role
    place: Annotated[int, Field(ge=0)]
    renews: bool

    async def perform(self, stage: Stage) -> None:
        subscriptions = stage.person(self.who).user.subscriptions
        if self.place >= len(subscriptions):
            raise NotPossible("There is no such subscription")
        if self.renews:
            subscriptions[self.place].resume()
        else:
            subscriptions[self.place].cancel()


class Pick(Action):
    who: Role
    chat: int

    async def perform(self, stage: Stage) -> None:
        stage.person(self.who).user.pick_chat(stage.chat(self.chat))


class AllowMessages(Action):
    who: Role

    async def perform(self, stage: Stage) -> None:
        stage.person(self.who).user.allow_messages()


class Block(Action):
    blocked: bool

    async def perform(self, stage: Stage) -> None:
        if self.blocked:
            stage.buyer.user.block()
        else:
            stage.buyer.user.unblock()


class SetRight(Action):
    right: Literal["can_invite_users", "can_restrict_members"]
    given: bool

    async def perform(self, stage: Stage) -> None:
        channel = stage.world.channel
        rights = channel.bot_rights | {self.right} if self.given else channel.bot_rights - {self.right}
        channel.promote_bot(channel.owner, rights)


class SetCard(Action):
    behaviour: Behaviour

    async def perform(self, stage: Stage) -> None:
        stage.wallet.make_cards(self.behaviour)


class PassDays(Action):
    days: Annotated[int, Field(ge=1, le=60)]

    async def perform(self, stage: Stage) -> None:
        await stage.world.pass_time(days(self.days))


class PassToRenewal(Action):
    async def perform(self, stage: Stage) -> None:
        if stage.renews_at is None:
            raise NotPossible("No renewal is coming")
        await stage.world.pass_to(stage.renews_at + hours(1))  # Stripe charges an hour after the period ends.


class PassToLastRetry(Action):
    """And no further, since Stripe may take only one more attempt on the invoice, and Doorkeep's can come a day on."""

    async def perform(self, stage: Stage) -> None:
        while (debt := stage.wallet.debt) and debt["next_payment_attempt"]:
            await stage.world.pass_to(datetime.fromtimestamp(debt["next_payment_attempt"], UTC))


class ChooseWay(Action):
    """Each way's story needs a Ben who has bought nothing."""

    way: Way

    async def perform(self, stage: Stage) -> None:
        if stage.has_bought:
            stage.next_way = self.way
            stage.over.set()
        else:
            await stage.choose(self.way)


class StartAgain(Action):
    async def perform(self, stage: Stage) -> None:
        stage.over.set()


ACTIONS: dict[str, type[Action]] = {
    "send": Send,
    "photo": SendPhoto,
    "press": Press,
    "launch": Launch,
    "follow": Follow,
    "invoice": OpenInvoice,
    "pay": Pay,
    "top-up": TopUp,
    "spend": SpendStars,
    "subscription": SetSubscription,
    "pick": Pick,
    "allow-messages": AllowMessages,
    "block": Block,
    "right": SetRight,
    "card": SetCard,
    "days": PassDays,
    "renewal": PassToRenewal,
    "last-retry": PassToLastRetry,
    "way": ChooseWay,
    "start-again": StartAgain,
}
