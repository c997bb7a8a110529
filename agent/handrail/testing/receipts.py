"""The emulator's replay receipts. Each is signed, so checking one needs no memory of it."""

import base64
import hashlib
import hmac
import secrets
import time
from typing import NamedTuple

import orjson

from handrail.api.items import Json
from handrail.testing.faults import Refusal

FIELD = "meta_safety_replay_receipt"


class Receipt(NamedTuple):
    opening: str
    """A digest of the conversation's first message."""
    number: int
    starts_turn: bool
    issued: float


class ReceiptSigner:
    def __init__(self) -> None:
        self._key = secrets.token_bytes(16)

    def issue(self, item: Json, opening: str, number: int, *, starts_turn: bool) -> None:
        claim = base64.b32encode(orjson.dumps([opening, number, starts_turn, time.time()])).decode()
        item[FIELD] = f"cu_sr_{claim}.{self._sign(claim, item)}"

    def read(self, item: Json) -> Receipt:
        claim, _, signature = str(item.get(FIELD)).removeprefix("cu_sr_").partition(".")
        if signature != self._sign(claim, item):
            raise Refusal("Invalid or missing computer safety replay receipt", param="input")
        return Receipt(*orjson.loads(base64.b32decode(claim)))

    def _sign(self, claim: str, item: Json) -> str:
        signed = {name: value for name, value in item.items() if name != FIELD and value is not None}
        return hmac.new(self._key, (claim + digest(signed)).encode(), "sha256").hexdigest()


def digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:24]


def carries_receipt(item: Json) -> bool:
    final = item.get("role") == "assistant" and item.get("phase") != "commentary"
    return final or item.get("type") in ("computer_call", "function_call")
