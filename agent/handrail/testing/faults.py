"""The faults that the emulator can inject, and the refusals that it answers with."""

from typing import Literal, get_args

from handrail.api.items import Json

Fault = Literal[
    "bad_request",
    "wrong_key",
    "billing",
    "forbidden",
    "unknown_model",
    "too_large",
    "rate_limit",
    "server_error",
    "unavailable",
    "persistence_error",
    "gateway_timeout",
    "expired_check",
    "expired_receipt",
    "lost_response",
    "too_large_to_store",
    # These spoil a response that was accepted. The script does not move on.
    "hang",
    "endless_keepalive",
    "disconnect",
    "stream_error",
    "response_failed",
    "incomplete",
]
FAULTS: tuple[Fault, ...] = get_args(Fault)


class Refusal(Exception):
    """An error response of the emulator."""

    def __init__(self, message: str, status: int = 400, param: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.param = param

    @property
    def body(self) -> Json:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": None}}


REFUSALS: dict[Fault, tuple[str, int]] = {
    "bad_request": ("The request contains invalid parameters", 400),
    "wrong_key": ("Invalid API key", 401),
    "billing": ("The account has no credit", 402),
    "forbidden": ("The key has no access to this model", 403),
    "unknown_model": ("The model was not found", 404),
    "too_large": ("The request is too large", 413),
    "rate_limit": ("Rate limit exceeded", 429),
    "server_error": ("Internal server error", 500),
    "unavailable": ("The service is unavailable", 503),
    "persistence_error": ("persistence service error", 503),
    "gateway_timeout": ("Gateway timeout", 504),
    "expired_check": ("computer safety acknowledgement has expired", 400),
    "expired_receipt": ("computer safety replay receipt has expired", 400),
    "lost_response": ("referenced response not found or expired", 400),
    "too_large_to_store": ("The response is too large to store", 400),
}


def refusal(fault: Fault) -> Refusal:
    return Refusal(*REFUSALS[fault])
