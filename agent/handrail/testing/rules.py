"""What the live API is documented or reported to refuse. Where the two differ, the stricter holds."""

import base64
import io
import time
from dataclasses import dataclass, field, replace
from itertools import pairwise

from PIL import Image, UnidentifiedImageError

from handrail.api.items import Json
from handrail.api.prices import PRICES, takes_native_tool
from handrail.testing.faults import Refusal, refusal
from handrail.testing.receipts import ReceiptSigner, carries_receipt, digest
from handrail.testing.script import Request, images, is_from_user
from handrail_drivers.values import Size

MAX_PAIRS = 28
MAX_IMAGES = 50
MAX_IMAGE_BYTES = 25 * 2**20
MAX_STORED_IMAGE_BYTES = 2_200_000
MAX_BACKGROUND_BYTES = 2**20
MAX_OUTPUT_TOKENS = 131_072
_BAD_ACKNOWLEDGEMENT = "Invalid or missing computer safety acknowledgement"


@dataclass(frozen=True)
class Behaviour:
    """The keywords of `Emulator` that change what it accepts."""

    provider: str
    accept_window: bool
    check_lifetime: float
    storage_lag: float


@dataclass(frozen=True)
class ConversationState:
    """A conversation, as far as the next request depends on it."""

    opening: str = ""
    size: Size | None = None
    pairs: int = 0
    receipts: int = 0
    unanswered: dict[str, Json] = field(default_factory=dict)
    answered_at: float = field(default_factory=time.time)
    tokens: int = 0


def has_native_tool(body: Json) -> bool:
    return any(tool.get("type") == "computer" for tool in body.get("tools") or [])


def is_stored(body: Json) -> bool:
    return body.get("store") is not False


def check_parameters(body: Json, length: int, behaviour: Behaviour) -> None:
    model, tools = body.get("model"), body.get("tools") or []
    if behaviour.provider == "meta" and model not in PRICES:
        raise Refusal(f"The model `{model}` was not found", 404, "model")
    encrypted = "reasoning.encrypted_content" in (body.get("include") or [])
    lacks_native_tool = model in PRICES and not takes_native_tool(model)
    wrong = [
        (has_native_tool(body) and lacks_native_tool, "tools", "Unsupported tool type: 'computer'"),
        (any(t["type"] == "computer" and len(t) > 1 for t in tools), "tools", "The computer tool takes no other field"),
        (body.get("tool_choice", "auto") != "auto", "tool_choice", "Only `auto` is supported"),
        ((body.get("reasoning") or {}).get("effort") == "none", "reasoning.effort", "Effort `none` is not supported"),
        ("truncation" in body, "truncation", "`truncation` is not supported"),
        (not 16 <= (body.get("max_output_tokens") or 16) <= MAX_OUTPUT_TOKENS, "max_output_tokens", "Out of range"),
        (body.get("background") and body.get("stream"), "background", "`background` cannot be combined with `stream`"),
        (encrypted and body.get("previous_response_id"), "include", "Encrypted reasoning needs a stateless request"),
    ]
    for is_wrong, param, message in wrong:
        if is_wrong:
            raise Refusal(message, param=param)
    if body.get("background") and length > MAX_BACKGROUND_BYTES:
        raise Refusal("A background request may hold 1 MiB at most", 413)


def check_input(
    request: Request, previous: ConversationState | None, behaviour: Behaviour, signer: ReceiptSigner
) -> ConversationState:
    """Returns the conversation with this request's input added."""
    items, native = request.items, has_native_tool(request.body)
    if not items:
        raise Refusal("`input` is empty", param="input")
    conversation = previous or ConversationState(opening=digest(items[0]))
    size = _check_images(request, conversation.size)
    _check_reasoning(items, stored=is_stored(request.body))
    pairs = conversation.pairs + _check_pairs(items, conversation.unanswered, behaviour)
    if pairs > MAX_PAIRS and behaviour.provider == "meta":
        raise refusal("bad_request") if previous else Refusal(f"At most {MAX_PAIRS} calls can be replayed")
    if native and behaviour.provider == "meta" and not previous:
        conversation = _check_receipts(items, conversation, behaviour, signer)
    acknowledges = any(item.get("acknowledged_safety_checks") for item in items)
    if acknowledges and time.time() - conversation.answered_at > behaviour.check_lifetime:
        raise refusal("expired_check")
    return replace(conversation, size=size, pairs=pairs)


def _check_images(request: Request, size: Size | None) -> Size | None:
    native, later, count = has_native_tool(request.body), bool(request.body.get("previous_response_id")), 0
    for item in request.items:
        for part in images(item):
            if native and later and is_from_user(item):
                raise Refusal("native computer input images are supported only in the initial request", param="input")
            found = _read_image(str(part.get("image_url")), stored=is_stored(request.body))
            if native and found != (size or found):
                raise Refusal(f"Screenshots must keep one size: {size}, not {found}", param="input")
            size, count = found, count + 1
        later = later or not is_from_user(item)
    if count > MAX_IMAGES:
        raise Refusal(f"A request may hold {MAX_IMAGES} images at most", param="input")
    if native and not size:
        raise Refusal("The first request with the computer tool must hold a screenshot", param="input")
    return size


def _read_image(url: str, *, stored: bool) -> Size:
    header, _, start = url[:65_536].partition(",")
    length = (len(url) - len(header)) * 3 // 4
    if length > MAX_IMAGE_BYTES:
        raise Refusal("An image may be 25 MiB at most", param="input")
    if stored and length >= MAX_STORED_IMAGE_BYTES:
        raise refusal("too_large_to_store")
    try:
        image = Image.open(io.BytesIO(base64.b64decode(start[: len(start) // 4 * 4])), formats=("PNG", "JPEG"))
    except (UnidentifiedImageError, ValueError):
        raise Refusal("An image must be a PNG or JPEG data URL", param="input") from None
    if header != f"data:{image.get_format_mimetype()};base64":
        raise Refusal("The MIME type of an image does not match its content", param="input")
    return Size(*image.size)


def _check_reasoning(items: list[Json], *, stored: bool) -> None:
    for item, following in pairwise([*items, {"role": "user"}]):
        if item.get("type") == "reasoning" and not (item.get("encrypted_content") or stored):
            raise Refusal("A reasoning item needs its encrypted content when `store` is false", param="input")
        if item.get("type") == "reasoning" and is_from_user(following):
            raise Refusal("A reasoning item must be followed by the output that it led to", param="input")


def _check_pairs(items: list[Json], unanswered: dict[str, Json], behaviour: Behaviour) -> int:
    unanswered, pairs = dict(unanswered), 0
    for item in items:
        kind = item.get("type")
        if kind in ("computer_call", "function_call"):
            _check_call(item, behaviour)
            unanswered[item["call_id"]] = item
        elif kind in ("computer_call_output", "function_call_output"):
            call = unanswered.pop(item["call_id"], None)
            if not call or kind != f"{call['type']}_output":
                raise Refusal(f"No call is waiting for the output {item['call_id']}", param="input")
            _check_acknowledgements(call, item, behaviour)
            pairs += 1
        elif is_from_user(item) and unanswered:
            break
    if unanswered:
        raise Refusal(f"No output was given for the call {next(iter(unanswered))}", param="input")
    return pairs


def _check_call(call: Json, behaviour: Behaviour) -> None:
    if call["type"] != "computer_call":
        return
    if "status" not in call:
        raise Refusal("A replayed computer call needs its `status`", param="input")
    if behaviour.provider == "openai" and ("action" in call or not call.get("pending_safety_checks", True)):
        raise Refusal("A replayed call takes no `action` and no empty `pending_safety_checks`", param="input")


def _check_acknowledgements(call: Json, output: Json, behaviour: Behaviour) -> None:
    given = output.get("acknowledged_safety_checks")
    if sorted(map(digest, given or [])) != sorted(map(digest, call.get("pending_safety_checks") or [])):
        raise Refusal("Every pending computer safety check must be acknowledged exactly once", param="input")
    if behaviour.provider == "openai" and given == []:
        raise Refusal("`acknowledged_safety_checks` must not be empty", param="input")


def _check_receipts(
    items: list[Json], conversation: ConversationState, behaviour: Behaviour, signer: ReceiptSigner
) -> ConversationState:
    signed = [item for item in items if carries_receipt(item)]
    if not signed:
        return conversation
    receipts = list(map(signer.read, signed))
    whole = all(receipt.opening == conversation.opening for receipt in receipts)
    whole = whole and all(later.number == earlier.number + 1 for earlier, later in pairwise(receipts))
    may_drop = behaviour.accept_window and receipts[0].starts_turn and signed[0]["type"] == "computer_call"
    if not whole or (receipts[0].number > 0 and not may_drop):
        raise Refusal(_BAD_ACKNOWLEDGEMENT, param="input")
    return replace(conversation, receipts=receipts[-1].number + 1, answered_at=receipts[-1].issued)
