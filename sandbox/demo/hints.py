"""The guide's words."""

from dataclasses import dataclass, field

from sandbox.demo.stage import Role
from sandbox.telegram.wire import Json


@dataclass(frozen=True)
class Shortcut:
    label: str
    action: str
    """One of `ACTIONS`, or something for the page to open: "web-page", "mail" or "my-stars"."""
    body: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Hint:
    title: str
    text: str
    look_at: Role = "buyer"
    shortcut: Shortcut | None = None


_UNBLOCK = Shortcut("Unblock the bot", "block", {"blocked": False})
_SKIP_GRACE = Shortcut("Let eight days pass", "days", {"days": 8})
_RENEW = Shortcut("Jump to the renewal", "renewal")
_MAIL = Shortcut("Open Ben's mail", "mail")
_MY_STARS = Shortcut("Open My Stars", "my-stars")

OPEN_LINK = Hint(
    "Buy as Ben",
    "Maya has put a new channel on sale. Tap her link in Ben's chat. Or send /stats as Maya, to see how her first did.",
)
SUBSCRIBE = Hint(
    "Pay without leaving Telegram",
    "Tap “Subscribe”, scroll down and pay. A test card is filled in, and others show a decline or 3-D Secure.",
)
JOIN = Hint(
    "Step inside",
    "Tap “Join”. The bot approves Ben by his account, so the link is useless to anyone else.",
)
BREAK_CARD = Hint(
    "Make the card fail",
    "Ben is a paying member. Now suppose that his account is empty when the month is up.",
    shortcut=Shortcut("Empty Ben's account", "card", {"behaviour": "insufficient_funds"}),
)
RENEW = Hint(
    "Go to the renewal",
    "Stripe will charge Ben's card, and his bank will say no.",
    shortcut=_RENEW,
)
IGNORE = Hint(
    "Ben knows why, and by when",
    "By default he keeps access for seven days while Stripe retries. Maya can change that with /policy.",
    shortcut=_SKIP_GRACE,
)
WAIT_OR_PAY = Hint(
    "Ben is out, with a way back",
    "He was warned, then removed. He can tap “Use another card”, or you can see what follows if he does nothing.",
    shortcut=Shortcut("Jump to Stripe's last try", "last-retry"),
)
PAYDAY = Hint(
    "Stripe has given up",
    "It has cancelled the subscription, but the invoice is still open. By default Doorkeep tries it near paydays.",
    shortcut=Shortcut("Pay Ben his wages", "card", {"behaviour": "works"}),
)
AWAIT_ATTEMPT = Hint(
    "Ben's card works again",
    "He need do nothing if another attempt is coming. “Charges at Stripe” shows who makes each one.",
    shortcut=Shortcut("Let ten days pass", "days", {"days": 10}),
)
PAY = Hint(
    "Ben is out, with a way back",
    "He was warned, then removed. Tap “Use another card” and pay with a different test card.",
)
PAY_FROM_OUTSIDE = Hint(
    "Ben's renewal has failed",
    "He is not in the channel, but can still fix it. Tap “Use another card” and pay with a different test card.",
)
RETURN = Hint(
    "Back in, with no help from Maya",
    "The payment lifted the ban. Tap “Join”.",
)
BLOCK = Hint(
    "What if Ben cannot be told?",
    "That was the whole round, and Maya did nothing. Now try it with a member who has blocked the bot.",
    shortcut=Shortcut("Block the bot", "block", {"blocked": True}),
)
UNREACHABLE = Hint(
    "Maya hears of it at once",
    "She has his deadline and a link to pass on. When Ben unblocks the bot, he is told and her alert closes.",
    look_at="creator",
    shortcut=_UNBLOCK,
)
UNBLOCK = Hint(
    "Ben has blocked the bot",
    "Its messages cannot reach him until he unblocks it.",
    shortcut=_UNBLOCK,
)
TAKE_RIGHT = Hint(
    "What if Telegram refuses?",
    "Ben still owes. Suppose that someone tidies the channel's admins, and the bot loses its right to ban.",
    shortcut=Shortcut("Take the right away", "right", {"right": "can_restrict_members", "given": False}),
)
REFUSE = Hint(
    "Maya is warned straight away",
    "Suppose that she misses it, and Ben's deadline comes.",
    look_at="creator",
    shortcut=_SKIP_GRACE,
)
RESTORE = Hint(
    "Still inside, and Maya knows",
    "The alert stays open until Telegram confirms that Ben is out. Tap “Restore my rights” in Maya's chat.",
    look_at="creator",
)
GIVE_INVITE_RIGHT = Hint(
    "The bot can let nobody in",
    "So it takes no money from anyone outside, and has told Maya.",
    look_at="creator",
    shortcut=Shortcut("Give the right back", "right", {"right": "can_invite_users", "given": True}),
)
CANCELLED = Hint(
    "Ben has cancelled",
    "He keeps the time that he paid for, and is not charged again.",
    shortcut=Shortcut("Jump to the end", "renewal"),
)
LET_STAY = Hint(
    "Maya let Ben stay",
    "The bot now leaves him alone in the channel. He can still pay from his last message.",
)
EXPLORE = Hint(
    "Now try your own",
    "Send /stats, /members or /policy as Maya, or see what an expired card or 3-D Secure does.",
)

BUY_STARS = Hint(
    "Pay in Stars",
    "Maya now takes Stars too. Tap her link in Ben's chat, then the price in Stars, and pay the bill.",
)
SPEND = Hint(
    "Let the Stars run out",
    "Telegram renews from Ben's balance every 30 days. Suppose that he spends it elsewhere.",
    shortcut=Shortcut("Spend Ben's Stars", "spend"),
)
RENEW_STARS = Hint(
    "Go to the renewal",
    "No bot can retry a payment in Stars, so Ben is reminded three days before.",
    shortcut=_RENEW,
)
IGNORE_STARS = Hint(
    "Only Ben can pay again",
    "He has the same grace and reminders as a member who pays by card. Suppose that he ignores them.",
    shortcut=_SKIP_GRACE,
)
TOP_UP = Hint(
    "Ben is out, with a way back",
    "He was warned, then removed. To return he needs Stars.",
    shortcut=Shortcut("Top up Ben's Stars", "top-up"),
)
PAY_STARS = Hint(
    "Ben has Stars again",
    "Tap “Pay in Stars” under his last message, and pay the bill.",
)
CANCELLED_STARS = Hint(
    "Ben has cancelled",
    "He keeps the time that he paid for. Only he can resume, in Telegram's settings.",
    shortcut=_MY_STARS,
)
EXPLORE_STARS = Hint(
    "Now try your own",
    "Cancel and resume in Telegram's settings, as Ben. Or send /members as Maya, and refund him.",
    shortcut=_MY_STARS,
)

BUY_ON_THE_WEB = Hint(
    "Buy on the web",
    "Maya's bot now takes only Stars, and her web page takes cards. Give any address: no email leaves the demo.",
    shortcut=Shortcut("Open Maya's web page", "web-page"),
)
CLAIM = Hint(
    "Paid, but not yet claimed",
    "Closing the tab loses nothing. Open the t.me link in Ben's email, then tap “It is mine”.",
    shortcut=_MAIL,
)
IGNORE_EMAIL = Hint(
    "The way to pay comes by email",
    "The bot tells Ben why, but shows no card page: that link is in his mail. Suppose that he ignores both.",
    shortcut=_SKIP_GRACE,
)
PAY_BY_EMAIL = Hint(
    "Ben is out, with a way back",
    "Open the link to pay in his newest email, and use a different test card.",
    shortcut=_MAIL,
)
EXPLORE_WEB = Hint(
    "Now try your own",
    "Ben's newest email also links to his account page, with his card, his receipts and a way to cancel.",
    shortcut=_MAIL,
)
