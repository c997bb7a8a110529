"""A response, its usage and its error."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from handrail.api.items import Item, Json, NullIsEmpty, Wire, read_item

NullIsDefault = BeforeValidator(lambda value: value or {})
Count = Annotated[int, BeforeValidator(lambda value: value or 0), Field(ge=0)]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]
Code = Annotated[str | None, BeforeValidator(lambda code: code if code is None else str(code))]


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


class ErrorBody(Wire):
    message: Text = ""
    type: str | None = None
    param: str | None = None
    code: Code = None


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

    @model_validator(mode="after")
    def _read_items_now(self) -> Self:
        """A malformed item fails here, where the request can still be sent again."""
        _: Any = self.items
        return self
