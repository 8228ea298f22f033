"""Every way in, and which of a creator's things it can name. The walk fails on any that is missing here."""

COMMANDS = """
    /alerts /adopt /bot /connect /doctor /export /gift /gifts /hold /import /leave /members /newoffer /offers /outside
    /platform /policy /promo /rehearse /sell /stats /strangers /stripe /team /unclaimed /watch
"""
BUYERS_COMMANDS = "/cancel /claim /help /language /mydata /paysupport /receipts /start /status /terms"
OPERATORS_COMMANDS = "/platform", "/doctor"
"""Their business is with the creators: an operator's /doctor tries the Connect webhook on one's account."""
ARGUMENTS = {
    "/members": ["member", "member's name"],
    "/unclaimed": ["adoptee's name", "subscription"],
    "/language": ["code"],
}
"""Those of /start are the links."""
LINK_PREFIXES = {
    "": "code",
    "claim_": "adoptee's token",
    "gift_": "gift's token",
    "rehearse-": "rehearsal's token",
    "sell-": "invitation's token",
    "team-": "invitation's token",
    "web_": "purchase's token",
}

NOTHING = ""
"""What a count, a key or a mark names. Enums and flags need no entry: each of their values is tried."""
BUYERS_BUTTONS = {
    "AboutMembership": {"code": "code"},
    "AboutMyData": {},
    "ChooseLanguage": {"language": "language"},
    "ChoosePlan": {"code": "code", "plan_id": "plan"},
    "ClaimAdoptee": {"token": "adoptee's token"},
    "ClaimGift": {"token": "gift's token"},
    "ClaimPurchase": {"token": "purchase's token"},
    "GiveReason": {"code": "code"},
    "PayInStars": {"code": "code", "term": "term"},
    "ShowOffer": {"code": "code"},
    "ShowReceipts": {"code": "code", "skip": NOTHING},
    "ShowTerms": {"code": "code"},
}
OPERATORS_BUTTONS = {
    "AboutCreator": {"id": "creator"},
    "AnswerApplicant": {"telegram_id": "member"},
    "InviteCreator": {},
    "ListApplicants": {},
    "ListCreators": {"skip": NOTHING},
    "SetFee": {"creator_id": "creator"},
}
_IN_A_DIALOG = {"code": "code", "value": "chat's row"}
_CONFIRMED = dict.fromkeys(["key", "mark"], NOTHING)
BUTTONS = {
    **BUYERS_BUTTONS,
    **OPERATORS_BUTTONS,
    "AboutAccount": {},
    "AboutAdoptee": {"id": "adoptee"},
    "AboutAlert": {"id": "alert"},
    "AboutClaimLinks": {},
    "AboutDetail": {"code": "code"},
    "AboutGift": {"id": "gift"},
    "AboutGroup": {"id": "group", "up_to": "newest alert"},
    "AboutMember": {"id": "membership"},
    "AboutOffer": {"code": "code"},
    "AboutPayment": {"id": "membership", "payment_id": "payment"},
    "AboutPolicy": {"code": "code", "value": NOTHING},
    "AboutTeam": {},
    "AdoptInto": {"code": "code"},
    "AskStranger": {"alert_id": "stranger", "code": "code", "days": "days"},
    "AskTurnOn": {"offer_id": "offer"},
    "ConfirmAdoption": {"id": "adoption", "edition": NOTHING},
    "ConnectAgain": {"telegram_id": "chat"},
    "Do": {"id": "membership", **_CONFIRMED},
    "DropList": {"key": NOTHING},
    "EndPromo": {"key": "promo"},
    "Export": {},
    "Extend": {"id": "membership", "hours": NOTHING, **_CONFIRMED},
    "GiftOffer": {"code": "code"},
    "GiveAllTime": {"group_id": "group", "up_to": "newest alert", "days": NOTHING, "turn": "zero"},
    "GiveTime": {"alert_id": "alert", "days": NOTHING, "beyond_unix": NOTHING},
    "ImportList": {"key": NOTHING, "code": "code"},
    "InDetailDialog": _IN_A_DIALOG,
    "InDialog": _IN_A_DIALOG,
    "InOutside": {"telegram_id": "member", **_CONFIRMED},
    "InPromoDialog": _IN_A_DIALOG,
    "Join": {"token": "invitation's token"},
    "KeepWatching": {},
    "Leave": {"mark": NOTHING},
    "LeaveStranger": {},
    "LiftHolds": {"up_to": "hold", "last_line": "newest line"},
    "ListAdoptees": {"skip": NOTHING},
    "ListAlerts": {"skip": "zero"},
    "ListGifts": {"skip": "zero"},
    "ListMembers": {"skip": "zero", "text": "member's name"},
    "ListOffer": {"key": NOTHING, "code": "code"},
    "ListOffers": {"skip": "zero"},
    "ListPrices": {"id": "adoption", "skip": "zero"},
    "ListPromos": {"code": "code", "skip": "zero"},
    "ListRehearsals": {"skip": "zero"},
    "MakeGift": {"code": "code", "hours": NOTHING, "key": NOTHING},
    "OneByOne": {"group_id": "group", "after_id": "zero"},
    "OutsideOffer": {"code": "code"},
    "PickPrice": {"id": "adoption", "place": "zero"},
    "PlaceHold": {},
    "PreviewAdoption": {"id": "adoption"},
    "PriceInStars": {"code": "code", "term": "term"},
    "Rehearse": {"code": "code"},
    "RemoveAssistant": {"telegram_id": "assistant"},
    "RemoveStranger": {"alert_id": "stranger"},
    "Reprice": {"code": "code", "plan_id": "plan"},
    "SendEvidence": {"alert_id": "alert"},
    "SetDebits": {"code": "code"},
    "SetTrial": {"code": "code", "days": NOTHING},
    "SetWays": {"code": "code"},
    "ShowBot": {},
    "ShowHolds": {},
    "ShowMember": {"id": "membership"},
    "ShowPromo": {"key": "promo"},
    "ShowTimeline": {"id": "membership", "skip": "zero"},
    "ShowWatched": {},
    "StopRehearsal": {"id": "rehearsal"},
    "TagLink": {"code": "code", "promo_key": "promo"},
    "TakeBack": {"id": "membership", "payment_id": "payment", **_CONFIRMED},
    "TurnOn": {
        "offer_id": "offer",
        "last_line": "newest line",
        **dict.fromkeys(["warn", "charge", "change", "remove", "unread"], "zero"),
    },
    "UseBot": {"bot_id": "bot"},
    "Withdraw": {"code": "code", "plan_id": "plan"},
}
NOBODYS = {
    NOTHING: [],
    "zero": [0],
    "days": [None, 7],
    "language": ["en", None],
    "term": ["month"],
    "newest alert": [2**31],
    "newest line": [2**31],
}
"""Values that are no creator's, chosen so that they hold no button back."""

NOT_WALKED = {
    "own_bot.managed": "Telegram alone says whose a managed bot is",
    "overseeing.typed_fee": "only an operator is asked for a fee",
    "paying_already.typed_address": "needs a real address, and has a test of its own",
    "paying_already.typed_code": "the same",
    "stripe_account.typed_country": "a country is nobody's",
    "stripe_account.typed_email": "the address goes to Stripe unread",
}
"""The walk must reach every other handler."""

PAGE = "/app/{purpose}/{code}"
ROUTES = {
    "GET /app/": "fetch",
    "GET /app/dashboard": "fetch",
    "GET /app/static": "fetch",
    "GET /healthz": "fetch",
    "GET /healthz/pulse": "fetch",
    "GET /metrics": "fetch",
    f"GET {PAGE}": "fetch",
    f"POST {PAGE}/look": "ask_page",
    f"POST {PAGE}/begin": "ask_page",
    f"POST {PAGE}/finish": "ask_page",
    "GET /app/account/{code}": "fetch",
    "POST /app/account/{code}/{ask}": "ask_account",
    "GET /shop/{payload}": "visit_storefront",
    "POST /shop/{payload}": "use_storefront",
    "GET /shop/{code}/picture": "fetch",
    "POST /app/dashboard/look": "ask_dashboard",
    "POST /webhooks/stripe": "send_events",
    "POST /webhooks/telegram": "send_update",
    "POST /webhooks/telegram/{bot_id}": "send_update",
}
"""By the method of `AtTheServer` that tries each."""
