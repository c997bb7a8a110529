"""Makes command-line flags from options models, so that each option is declared once."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo
from pydantic.json_schema import SkipJsonSchema

from handrail.core.drivers import flag
from handrail_drivers.options import Options

Given = dict[str, Any]
"""The flags that were on the command line. The others are left to the environment and to the defaults."""

Command = Callable[..., None]

_METAVARS: dict[Any, str] = {bool: " ", str: "TEXT", int: "N", float: "N", Path: "PATH"}
_METAVARS |= {list[str]: "TEXT...", list[float]: "N...", list[Path]: "PATH..."}


def with_flags(**panels: type[Options] | tuple[type[Options], ...]) -> Callable[[Command], Command]:
    """Give a command a flag for each field, under a heading for each keyword. They arrive in its `given`."""

    def decorate(command: Command) -> Command:
        flags: dict[str, inspect.Parameter] = {}
        for title, models in panels.items():
            for name, field in _fields(models if isinstance(models, tuple) else (models,)):
                flags.setdefault(name, _parameter(name, field, title))

        @wraps(command)
        def with_given(**values: Any) -> None:
            given = {name: value for name in flags if (value := values.pop(name)) not in (None, [])}
            command(given=given, **values)

        own = [value for name, value in inspect.signature(command).parameters.items() if name != "given"]
        parameters = [value.replace(kind=value.KEYWORD_ONLY) for value in (*own, *flags.values())]
        with_given.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_given.__annotations__ = {value.name: value.annotation for value in parameters}
        return with_given

    return decorate


def part(given: Given, model: type[Options]) -> Given:
    return {name: value for name, value in given.items() if name in model.model_fields}


def _fields(models: tuple[type[Options], ...]) -> Iterator[tuple[str, FieldInfo]]:
    for model in models:
        for name, field in model.model_fields.items():
            if not any(type(note) is SkipJsonSchema for note in field.metadata):
                yield name, field


def _parameter(name: str, field: FieldInfo, panel: str) -> inspect.Parameter:
    kind = _flag_type(field.annotation)
    default = None if field.default_factory else field.default
    shown = ", ".join(map(str, default)) if type(default) is tuple else default
    choices = f" One of {', '.join(get_args(kind))}." if get_origin(kind) is Literal else ""
    option = typer.Option(
        f"{flag(name)}/{flag(f'no_{name}')}" if kind is bool and default else flag(name),
        help=f"{field.description}{choices}" + (f" Default: {shown}." if shown and kind is not bool else ""),
        metavar=_METAVARS.get(kind, "CHOICE"),
        rich_help_panel=panel,
    )
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _flag_type(annotation: Any) -> Any:
    """Return the type that Typer parses for a field. Any other is passed as text for the option model to parse."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        return _flag_type(next(argument for argument in arguments if argument is not NoneType))
    if origin is tuple:
        return list[_flag_type(arguments[0])]  # type: ignore[misc]
    return annotation if origin is Literal or annotation in (bool, int, float, Path) else str
