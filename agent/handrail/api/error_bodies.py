"""Reads the many shapes in which servers describe an error."""

from typing import Any

from pydantic import model_validator

from handrail.api.items import Json, Wire


class ErrorBody(Wire):
    """An error. It is built from a text, from an error object, or from any JSON that wraps one."""

    message: str = ""
    type: str | None = None
    param: str | None = None
    code: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_any_shape(cls, data: Any) -> Any:
        return data if isinstance(data, cls) else _fields(data)


def _fields(data: Any) -> Json:
    if isinstance(data, list):  # FastAPI lists the problems of a request, and Google wraps one error so
        found = [_fields(part) for part in data] or [{}]
        return {**found[0], "message": "; ".join(part.get("message", "") for part in found)}
    if not isinstance(data, dict):
        return {"message": str(data or "")}
    names = {name: str(data[name]) for name in ("type", "param", "code") if data.get(name)}
    if names.get("type") in ("error", "response.error"):  # the type of a stream's event, not of its error
        del names["type"]
    metadata = data["metadata"] if isinstance(data.get("metadata"), dict) else {}  # OpenRouter's
    if kind := "moderation" if metadata.get("reasons") else metadata.get("error_type") or data.get("error_type"):
        names["type"] = str(kind)
    inner = _fields(wrapped) if (wrapped := data.get("error") or data.get("detail")) else {}
    place = ".".join(map(str, data["loc"])) if isinstance(data.get("loc"), list) else ""
    misalignment = data["misalignment"] if isinstance(data.get("misalignment"), dict) else {}
    words = (
        place,
        inner.get("message"),
        data.get("message") or data.get("msg"),
        metadata.get("raw"),
        misalignment.get("detailed_explanation"),
    )
    message = ": ".join(dict.fromkeys(str(part).rstrip(".") for part in words if part))
    return {**inner, **names, "message": message}
