"""The emulator's HTTP side: routes, the key, and delivering a response whole or spoiled."""

from typing import Any, Literal, Self
from urllib.parse import urlsplit

import orjson

from handrail.api.items import Json
from handrail.testing.faults import Fault, Refusal, refusal
from handrail.testing.loopback import HttpExchange, Loopback
from handrail.testing.output import stream_events
from handrail.testing.rules import Behaviour
from handrail.testing.script import EmulatorScript
from handrail.testing.service import Service

_FAILURE = {"code": "server_error", "message": "The model produced malformed output"}
_SPOILED: dict[Fault | None, Json] = {
    "incomplete": {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
    "response_failed": {"status": "failed", "error": _FAILURE},
}


class Emulator(Service):
    """A Responses server on loopback. It enforces the API's rules and answers from a script; it is not a model.

    Leaving the `with` block raises what a script's function raised, such as a failed assertion.

    Args:
        script: A list of turns, or a function from each `Request` to a turn.
        retry_after: The seconds that a 429 or a 503 asks the client to wait.
        provider: Whose form of the protocol to speak. Azure's is `openai`.
        accept_window: Whether a stateless client may drop old turns. Meta does not document that it may.
        check_lifetime: Seconds before a safety check expires.
        storage_lag: Seconds before a stored response can be continued.
    """

    key = "emulator-key"

    def __init__(
        self,
        script: EmulatorScript,
        *,
        retry_after: float = 0.05,
        provider: Literal["meta", "openai"] = "meta",
        accept_window: bool = True,
        check_lifetime: float = 600,
        storage_lag: float = 0,
    ) -> None:
        super().__init__(script, Behaviour(provider, accept_window, check_lifetime, storage_lag))
        self._retry_after = retry_after

    def __enter__(self) -> Self:
        self._server = Loopback(self._answer)
        self.base_url = f"{self._server.url}/v1"
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        self._server.__exit__()
        if self.script_error and not kind:
            raise self.script_error

    @property
    def options(self) -> dict[str, Any]:
        """Keywords that point an `Agent` here."""
        return {"base_url": self.base_url, "api_key": self.key}

    def _answer(self, http: HttpExchange) -> None:
        try:
            self._route(http)
        except Refusal as error:
            retry_after = {"retry_after": self._retry_after} if error.status in (429, 503) else {}
            _send(http, error.body, error.status, **retry_after)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            self.refusals.append(f"The request is malformed: {error!r}")
            _send(http, Refusal(self.refusals[-1]).body, 400)

    def _route(self, http: HttpExchange) -> None:
        headers = {name.lower(): value for name, value in http.headers.items()}
        if self.key not in (headers.get("authorization", "").removeprefix("Bearer "), headers.get("api-key")):
            raise refusal("wrong_key")
        match http.command, urlsplit(http.path).path.strip("/").split("/"):
            case "POST", ["v1", "responses"]:
                body = orjson.loads(http.body)
                self._deliver(http, *self.create(body, headers), streamed=bool(body.get("stream")))
            case "POST", ["v1", "responses", "input_tokens"]:
                _send(http, self.count_tokens(orjson.loads(http.body)))
            case "POST", ["v1", "responses", response_id, "cancel"]:
                _send(http, self.cancel(response_id))
            case "GET", ["v1", "responses", response_id]:
                _send(http, self.retrieve(response_id))
            case "DELETE", ["v1", "responses", response_id]:
                _send(http, self.delete(response_id))
            case _:
                http.reply(404, b"")

    def _deliver(self, http: HttpExchange, response: Json, fault: Fault | None, *, streamed: bool) -> None:
        """Send a response. A faulty one still holds its call, which exposes a client that acts too early."""
        response = {**response, **_SPOILED.get(fault, {})}
        http.close_connection = fault in ("hang", "endless_keepalive", "disconnect")
        if fault == "hang" or (fault == "endless_keepalive" and not streamed):
            self._server.closing.wait()
        elif streamed:
            self._stream(http, response, fault)
        elif fault == "stream_error":
            raise refusal("server_error")
        elif fault == "disconnect":
            http.reply(200, None, content_type="application/json")
            http.chunk(orjson.dumps(response)[:-20])
        else:
            _send(http, response)

    def _stream(self, http: HttpExchange, response: Json, fault: Fault | None) -> None:
        *events, final = stream_events(response)
        last = {"sequence_number": final["sequence_number"]}
        http.reply(200, None, content_type="text/event-stream")
        http.chunk(b"".join(map(_frame, events)))
        while fault == "endless_keepalive" and not self._server.closing.wait(0.1):
            http.chunk(_frame({"type": "keepalive", **last}))
        if fault not in ("disconnect", "endless_keepalive"):
            http.chunk(
                _frame({"type": "error", "param": None, **_FAILURE, **last} if fault == "stream_error" else final)
            )
            http.chunk(b"")


def _send(http: HttpExchange, body: Json, status: int = 200, **headers: object) -> None:
    http.reply(status, orjson.dumps(body), content_type="application/json", **headers)


def _frame(event: Json) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (event["type"].encode(), orjson.dumps(event))
