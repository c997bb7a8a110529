"""Turns each way a request can fail into an `ApiError` that gives the cause, the next step and whether to retry."""

import email.utils
import time

import httpx

from handrail.api.items import Wire
from handrail.api.responses import ErrorBody
from handrail_sandbox.errors import ApiError

_RETRIED = {408, 429, 500, 502, 503}
_NEXT_STEP = {
    401: "Check the key in MODEL_API_KEY.",
    402: "Check the account's billing.",
    403: "Check that the key may use this model.",
    404: "Check --model and --base-url.",
    413: "Use a smaller --size.",
    429: "Wait, or run fewer agents at once.",
    504: "Keep streaming on: a gateway cuts off long requests that are not streamed.",
}
_LASTING_CODES = ("invalid", "image", "unsupported", "empty", "insufficient_quota", "context_length")
_LONGEST_MESSAGE = 500


class _Envelope(Wire):
    error: ErrorBody


def from_status(reply: httpx.Response, *, streamed: bool) -> ApiError:
    status = reply.status_code
    try:
        body = _Envelope.model_validate_json(reply.content).error
    except ValueError:
        body = ErrorBody(message=reply.reason_phrase)
    retryable = (status in _RETRIED or (status == 504 and streamed)) and body.code != "insufficient_quota"
    advice = _NEXT_STEP.get(status, "Try again later." if retryable else "Check --model and --base-url.")
    return ApiError(
        f"The API answered {status}: {_sentence(body.message)} {advice}",
        status=status,
        code=body.code,
        param=body.param,
        retry_after=_seconds(reply.headers.get("retry-after", "")),
        retryable=retryable,
    )


def from_body(body: ErrorBody | None) -> ApiError:
    """A failure that came with HTTP 200: an `error` event, or a response whose status is `failed`."""
    body = body or ErrorBody(message="no reason given")
    lasting = (body.code or body.type or "").startswith(_LASTING_CODES)
    message = f"The response failed: {_sentence(body.message)}"
    return ApiError(message, code=body.code, param=body.param, retryable=not lasting)


def from_transport(error: Exception, url: httpx.URL) -> ApiError:
    server = url.netloc.decode()
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        message = f"Cannot connect to the API at {server}: {_sentence(str(error) or 'timed out')}"
        return ApiError(f"{message} Check --base-url and the network.", code="unreachable", retryable=True)
    if isinstance(error, TimeoutError):
        message = f"The API at {server} did not answer in time. Try again, or raise --request-timeout."
        return ApiError(message, code="timeout", retryable=True)
    if isinstance(error, ValueError):
        message = f"The answer from {server} is not a Responses API answer. Check --base-url."
        return ApiError(message, code="malformed", retryable=True)
    return ApiError(f"The connection to {server} broke before the answer was whole. Try again.", retryable=True)


def _sentence(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_MESSAGE].rstrip(".") + "."


def _seconds(retry_after: str) -> float | None:
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else None
