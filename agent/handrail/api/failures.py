"""Turns each way a request can fail into an `ApiError` that gives the cause, the next step and whether to retry."""

import email.utils
import re
import time

import httpx
import orjson

from handrail.api.error_bodies import ErrorBody
from handrail_sandbox.errors import ApiError

_RETRIED = {408, 429, 500, 502, 503, 520, 521, 522, 523, 529}
_GATEWAY_TIMEOUTS = {504, 524}
_BILLING_ADVICE = "Check the account's billing."
_NEXT_STEP = {
    402: _BILLING_ADVICE,
    403: "Check that the key may use this model.",
    404: "Check --model and --base-url.",
    413: "Use a smaller --size.",
    429: "Wait, or run fewer agents at once.",
    **dict.fromkeys(_GATEWAY_TIMEOUTS, "Keep streaming on: a gateway cuts off long requests that are not streamed."),
}
# These three are looked for in an error's code and type.
_POLICY = re.compile(r"policy_?violation|_policy\b|content_filter|moderation|refusal", re.IGNORECASE)
_BILLING = re.compile(r"insufficient_(quota|credit|fund|balance)|billing|payment|credit_balance|(spend|usage)_limit")
_PASSING = re.compile(r"server|internal|api_error|rate_limit|too_many_req|slow_down|overload|capacity|unavail|timeout")
_FLAGGED = re.compile(r"flagged|(usage|content|content management) polic", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context.(length|size|window)|maximum model length|max_model_len|prompt is too long|(payload|entity).too.large",
    re.IGNORECASE,
)
_LONGEST_MESSAGE = 500


class PolicyError(ApiError):
    """The provider stopped the request under its policy. It must not be sent again, in any form."""


class TooLongError(ApiError):
    """The request is more than the model's context or the server's limit holds. A shorter one may succeed."""


def from_status(reply: httpx.Response, *, streamed: bool, key_advice: str) -> ApiError:
    """Return the error for an HTTP status that is not a success."""
    status = reply.status_code
    try:
        body = ErrorBody.model_validate(orjson.loads(reply.content))
    except ValueError:
        body = ErrorBody(message="" if reply.text.lstrip().startswith("<") else reply.text)
    retryable = status in _RETRIED or (status in _GATEWAY_TIMEOUTS and streamed)
    otherwise = "Try again later." if retryable else "Check --model and --base-url."
    error = _classified(
        f"The API answered {status}",
        body if body.message else body.model_copy(update={"message": reply.reason_phrase}),
        status=status,
        retryable=retryable,
        advice=key_advice if status == 401 else _NEXT_STEP.get(status, otherwise),
    )
    error.retry_after = _seconds(reply.headers.get("retry-after", ""))
    return error


def from_body(body: ErrorBody | None) -> ApiError:
    """Return the error for a failure that came with HTTP 200: an error event, an error body or a failed response.

    One with a code is retried only if the code is known to pass, since a new code may be a new kind of policy stop.
    """
    body = body or ErrorBody()
    status = int(body.code) if body.code and body.code.isdecimal() else None  # as OpenRouter and llama.cpp give it
    names = _names(body)
    retryable = status in _RETRIED | _GATEWAY_TIMEOUTS if status else not names or bool(_PASSING.search(names))
    advice = _NEXT_STEP.get(status or 0, "")
    return _classified("The response failed", body, status=status, retryable=retryable, advice=advice)


def from_transport(error: Exception, url: httpx.URL) -> ApiError:
    """Return the error for a request that got no whole answer."""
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


def _classified(opening: str, body: ErrorBody, *, status: int | None, retryable: bool, advice: str) -> ApiError:
    """The error's own code outranks its HTTP status."""
    names, kind = _names(body), ApiError
    if _POLICY.search(names) or (body.code in ("invalid_prompt", "403") and _FLAGGED.search(body.message)):
        kind, retryable, advice = PolicyError, False, ""
        opening = f"The provider stopped the request under its policy ({body.code or body.type})"
    elif _BILLING.search(names):
        retryable, advice = False, _BILLING_ADVICE
    elif status != 429 and _TOO_LONG.search(f"{names} {body.message}"):
        kind, retryable, advice = TooLongError, False, "Use a smaller --size, or a model with a longer context."
    message = f"{opening}: {_sentence(body.message or names or 'no reason given')} {advice}".strip()
    return kind(message, status=status, code=body.code, param=body.param, retryable=retryable)


def _names(body: ErrorBody) -> str:
    return " ".join(name for name in (body.code, body.type) if name).lower()


def _sentence(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_MESSAGE].rstrip(".") + "."


def _seconds(retry_after: str) -> float | None:
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else None
