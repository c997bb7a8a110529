"""The user's own functions, offered to the model beside the screen."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints, overload

from pydantic import ConfigDict, PydanticUserError, ValidationError, create_model
from pydantic_core import to_json

from handrail.models.protocol import SCREEN_TOOL, ToolSpec
from handrail.safety.callbacks import call_back
from handrail_sandbox.errors import UsageError

P = ParamSpec("P")
R = TypeVar("R")


class Tool(Generic[P, R]):
    """A typed function, sync or async. Its name, docstring and signature are what the model sees."""

    def __init__(self, function: Callable[P, R], *, read_only: bool = False) -> None:
        self.name: str = getattr(function, "__name__", "")
        self.read_only = read_only
        self._function = function
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", self.name) or self.name == SCREEN_TOOL:
            raise UsageError(f"{function!r} cannot be a tool. Use a function with a plain name, other than `computer`.")
        try:
            self._arguments = create_model(self.name, __config__=ConfigDict(extra="forbid"), **self._fields())
            schema = self._arguments.model_json_schema()
        except (PydanticUserError, NameError) as error:
            reason = str(error).partition("\n")[0]
            raise UsageError(f"Tool {self.name} has a parameter that cannot be sent as JSON: {reason}") from None
        self.spec = ToolSpec(self.name, inspect.getdoc(function) or "", schema)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._function(*args, **kwargs)

    async def call(self, arguments: str) -> str:
        """Call it with JSON arguments and return text for the model. A failure is text too, so it can retry."""
        try:
            values = dict(self._arguments.model_validate_json(arguments or "{}"))
        except ValidationError as error:
            return f"Error: the arguments are wrong: {error.json(include_url=False, include_input=False)}"
        try:
            result = await call_back(self._function, **values)
        except Exception as error:
            return f"Error: {type(error).__name__}: {error}"
        try:
            return result if isinstance(result, str) else to_json(result, fallback=str, bytes_mode="base64").decode()
        except ValueError:  # not an error for the model, which would then call it again
            return repr(result)

    def _fields(self) -> dict[str, Any]:
        hints = get_type_hints(self._function, include_extras=True)
        fields = {}
        for name, parameter in inspect.signature(self._function).parameters.items():
            if name not in hints or parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise UsageError(f"Parameter {name} of tool {self.name} must be a named one with a type annotation.")
            fields[name] = (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        return fields


@overload
def tool(function: Callable[P, R], /) -> Tool[P, R]: ...
@overload
def tool(*, read_only: bool) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool(function: Callable[..., Any] | None = None, /, *, read_only: bool = False) -> Any:
    """Mark a typed function, sync or async, as a tool for `Agent(tools=...)`.

    Args:
        read_only: Let the model call it without approval.

    Raises:
        UsageError: Its name is not a plain one, or a parameter has no type that JSON can carry.
    """
    return Tool(function) if function else lambda function: Tool(function, read_only=read_only)


def by_name(functions: Iterable[Callable[..., Any]]) -> dict[str, Tool[..., Any]]:
    tools: dict[str, Tool[..., Any]] = {}
    for function in functions:
        made = function if isinstance(function, Tool) else Tool(function)
        if tools.setdefault(made.name, made) is not made:
            raise UsageError(f"Two tools are named {made.name}. Rename one.")
    return tools
