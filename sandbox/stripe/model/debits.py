"""Bank accounts as payment methods. An account is written as an IBAN, "ach:<number>" or "bacs:<number>"."""

import re

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import methods
from sandbox.stripe.model.resources import Json, PaymentMethod
from sandbox.stripe.model.store import Store


def is_account(number: str) -> bool:
    return re.match(r"ach:|bacs:|[A-Z]{2}\d\d", methods.normalise(number)) is not None


def create(store: Store, account: str) -> PaymentMethod:
    account = methods.normalise(account)
    method_type, details = _describe(account)
    return methods.add(store, method_type, account, details | methods.identity(store, account))


def _describe(account: str) -> tuple[str, Json]:
    if re.fullmatch(r"ach:[0-9]{4,17}", account):
        holder = {"account_holder_type": "individual", "account_type": "checking"}
        return "us_bank_account", holder | {"bank_name": "STRIPE TEST BANK", "routing_number": "110000000"}
    if re.fullmatch(r"bacs:[0-9]{8}", account):
        return "bacs_debit", {"sort_code": "108800"}
    if _is_iban(account):
        return "sepa_debit", {"bank_code": None, "branch_code": None, "country": account[:2]}
    raise Refusal("The bank account number is invalid.", code="account_number_invalid")


def _is_iban(account: str) -> bool:
    if not re.fullmatch(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}", account):
        return False
    return int("".join(str(int(character, 36)) for character in account[4:] + account[:4])) % 97 == 1
