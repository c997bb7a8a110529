"""A response and its usage."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from handrail.api.error_bodies import ErrorBody
from handrail.api.items import Item, Json, NullIsEmpty, Wire, read_item

NullIsDefault = BeforeValidator(lambda value: value or {})
Count = Annotated[int, BeforeValidator(lambda value: value or 0), Field(ge=0)]
Cost = Annotated[float | None, BeforeValidator(lambda cost: cost if isinstance(cost, int | float) else None)]


class InputDetails(Wire):
    cached_tokens: Count = 0
    """Part of `input_tokens`, not in addition to it."""


class OutputDetails(Wire):
    reasoning_tokens: Count = 0


class Usage(Wire):
    input_tokens: Count = 0
    output_tokens: Count = 0
    total_tokens: Count = 0
    input_tokens_details: Annotated[InputDetails, NullIsDefault] = Field(default_factory=InputDetails)
    output_tokens_details: Annotated[OutputDetails, NullIsDefault] = Field(default_factory=OutputDetails)
    cost: Cost = None
    """In USD, from a host that reports it."""
    web_searches: int = 0
    """Counted from the response's items."""


class IncompleteDetails(Wire):
    reason: str | None = None


class Response(Wire):
    id: str
    status: str = "completed"
    model: str = ""
    output: Annotated[tuple[Json, ...], NullIsEmpty] = ()
    """The items as the JSON that arrived. `items` is the typed view."""
    usage: Annotated[Usage, NullIsDefault] = Field(default_factory=Usage)
    error: ErrorBody | None = None
    incomplete_details: IncompleteDetails | None = None

    @cached_property
    def items(self) -> tuple[Item, ...]:
        return tuple(map(read_item, self.output))

    @model_validator(mode="before")
    @classmethod
    def _fail_on_error(cls, data: Any) -> Any:
        """Some hosts answer 200 with a body that holds only an error."""
        if isinstance(data, dict) and (data.get("error") or (data.get("detail") and "id" not in data)):
            error = {name: data.get(name) for name in ("error", "detail", "error_type")}
            return {"id": "", **data, "status": "failed", "error": error}
        return data

    @model_validator(mode="after")
    def _read_items_now(self) -> Self:
        """A malformed item fails here, where the request can still be sent again."""
        _: Any = self.items
        return self
