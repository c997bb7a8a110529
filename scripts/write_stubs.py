"""Builds `handrail/__init__.pyi` and `handrail/sync.pyi`, in which every option is a typed keyword.

Signatures and docstrings are copied from the source. Each `**options` becomes the fields of the option models that
`OPTIONS` lists for it. `make docs` writes the files.
"""

import ast
import inspect
import re
import textwrap
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import SecretStr

import handrail
from handrail.api.prices import Price
from handrail.cli.agents import HostFlag
from handrail.core.drivers import BROWSER, DESKTOP, HOST
from handrail.options import AgentOptions, CheckOptions, StoreOptions
from handrail.rpa.options import ReplayOptions

PACKAGE = Path(__file__).parents[1] / "agent/handrail"
HEADER = "# `make docs` writes this file, through scripts/write_stubs.py. Do not edit it.\n# ruff: noqa\n# fmt: off"


def keywords(*models):
    """Return the type of each field, as a caller may write it."""
    return {name: input_type(field.annotation) for model in models for name, field in model.model_fields.items()}


def input_type(annotation):
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return input_type(arguments[0])
    if origin in (Union, UnionType):
        return " | ".join(map(input_type, arguments))
    if origin is Literal:
        return f"Literal{list(arguments)}"
    if origin is tuple:
        item = input_type(arguments[0])
        return f"{item} | Sequence[{item}]" if item.startswith("str") else f"Sequence[{item}]"
    spelled = {
        NoneType: "None",
        Path: "str | Path",
        SecretStr: "str | SecretStr",
        handrail.Size: "str | tuple[int, int]",
        Price: "str | Sequence[float]",
    }
    return spelled.get(annotation) or {kind: kind.__name__ for kind in (str, int, float, bool)}[annotation]


_REPLAY = keywords(ReplayOptions, AgentOptions, BROWSER.options, DESKTOP.options, HostFlag)
OPTIONS = {
    "Agent": keywords(AgentOptions),
    "Browser": keywords(BROWSER.options),
    "Chromium": {name: kind for name, kind in keywords(BROWSER.options).items() if name in handrail.Chromium.OPTIONS},
    "Desktop": keywords(DESKTOP.options),
    "Host": keywords(HOST.options),
    "compile_run": keywords(StoreOptions),
    "resolve": keywords(StoreOptions),
    "replay": {name: kind for name, kind in _REPLAY.items() if name not in CheckOptions.model_fields}
    | {"approve": f"{_REPLAY['approve']} | Approver", "app": "str | Path | Sequence[str] | None"},
}
SYNC_DRIVERS = "Browser | Desktop | Host"
SYNC_DRIVER_ARGUMENT = {"Agent": SYNC_DRIVERS, "replay": f"{SYNC_DRIVERS} | Callable[..., {SYNC_DRIVERS}]"}
COMMON_IMPORTS = {
    "from collections.abc import Callable, Iterator, Sequence",
    "from contextlib import AbstractContextManager",
    "from pathlib import Path",
    "from typing import Generic, Literal, Self, TypeVar",
    "from pydantic import SecretStr",
    "from handrail import actions as actions, events as events",
    "from handrail.safety.answers import Approver",
}


@cache
def tree_of(module):
    return ast.parse(inspect.getsource(module))


def definition(value):
    """Return the syntax tree of a function or a class."""
    return ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]


def import_of(name, module):
    """Return the statement that gives a name the meaning that it has in a module."""
    for node in ast.walk(tree_of(module)):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if (alias.asname or alias.name) == name:
                start = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
                return f"{start} {ast.unparse(alias)}"
    return f"from {module.__name__} import {name}" if hasattr(module, name) else ""


class Stub:
    """One stub file."""

    def __init__(self, *, sync):
        self.sync = sync
        self.imports = set(COMMON_IMPORTS)
        self.parts = []

    def annotation(self, node, module):
        """Return an annotation with no quotes, and note the imports that it needs."""
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node = ast.parse(node.value, mode="eval").body
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)} if node else set()
        self.imports |= {import_of(name, module) for name in names - {*handrail.__all__}}
        return node

    def function(self, value, export=""):
        """Return the stub of a function or a method. With `export`, its `**options` become keywords."""
        node, module = definition(value), inspect.getmodule(value)
        arguments, docstring = node.args, ast.get_docstring(node)
        if export in OPTIONS:
            arguments.kwarg = None
        named = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
        for argument in filter(None, [*named, arguments.vararg, arguments.kwarg]):
            argument.annotation = self.annotation(argument.annotation, module)
            if self.sync and argument.arg == "driver":
                argument.annotation = ast.Name(f"{SYNC_DRIVER_ARGUMENT[export]} | {ast.unparse(argument.annotation)}")
        for name, kind in OPTIONS.get(export, {}).items():
            if name not in (argument.arg for argument in named):
                arguments.kwonlyargs.append(ast.arg(name, ast.Name(kind)))
                arguments.kw_defaults.append(ast.Constant(...))
        arguments.defaults = [ast.Constant(...) for _ in arguments.defaults]
        arguments.kw_defaults = [default and ast.Constant(...) for default in arguments.kw_defaults]
        returns = ast.unparse(self.annotation(node.returns, module))
        if self.sync:
            returns = re.sub(r"AsyncGenerator\[(.*), None\]", r"Iterator[\1]", returns).replace("pw.Page", "Any")
        start = "async def" if isinstance(node, ast.AsyncFunctionDef) and not self.sync else "def"
        body = "\n" + indent(quoted(docstring)) if docstring else " ..."
        listed = ast.unparse(arguments)
        if len(listed) > 80:
            listed = "\n    " + re.sub(r", (?=\*|\w+:)", ",\n    ", listed) + ",\n"
        return f"{start} {node.name}({listed}) -> {returns}:{body}"

    def members(self, cls):
        """Yield the stubs of a class's public methods, properties and attributes."""
        for name, member in inspect.getmembers(cls):
            if isinstance(member, property) and not name.startswith("_"):
                yield "@property\n" + self.function(member.fget)
            elif inspect.isfunction(member) and not name.startswith("_"):
                yield self.function(member)
        for name, kind in attributes(cls).items():
            yield f"{name}: {ast.unparse(self.annotation(kind, inspect.getmodule(cls)))}"
        if hasattr(cls, "__aenter__"):
            yield "def __enter__(self) -> Self: ...\ndef __exit__(self, *error: object) -> None: ..."

    def add_class(self, name, cls):
        """In the async stub, a subclass that changes only the constructor's signature stands for the real class."""
        parameters = ", ".join(variable.__name__ for variable in getattr(cls, "__parameters__", ()))
        body = [quoted(inspect.getdoc(cls)), self.function(cls.__init__, name)]
        if self.sync:
            base = parameters and f"Generic[{parameters}]"
            body += self.members(cls)
        else:
            base = f"_{name}" + (parameters and f"[{parameters}]")
            self.imports.add(f"from {cls.__module__} import {name} as _{name}")
        self.parts.append(f"class {name}({base}):\n" + indent("\n".join(body)))

    def add(self, name):
        value = getattr(handrail, name)
        if inspect.isclass(value) and name in OPTIONS:
            self.add_class(name, value)
        elif name in OPTIONS or (self.sync and inspect.iscoroutinefunction(value)):
            self.parts.append(self.function(value, name))
        elif not inspect.ismodule(value):
            self.imports.add(f"from {value.__module__} import {name} as {name}")

    def text(self):
        for name in handrail.__all__:
            self.add(name)
        if self.sync:
            self.parts += ['_D = TypeVar("_D", bound=Driver)', OPENED]
        else:
            self.imports |= {f"from handrail import {name} as {name}" for name in ("sync", "testing")}
        names = "".join(f'    "{name}",\n' for name in (handrail.sync if self.sync else handrail).__all__)
        imports = "\n".join(sorted(filter(None, self.imports)))
        return "\n\n".join([HEADER, imports, f"__all__: list[str] = [\n{names}]\n__version__: str", *self.parts]) + "\n"


OPENED = f'def opened(driver: _D) -> AbstractContextManager[_D]:\n    """{handrail.sync.opened.__doc__}"""'


def attributes(cls):
    """Return the types of the public attributes that a constructor annotates, or reads from an option model."""
    found = {}
    for node in ast.walk(definition(cls.__init__)):
        match node:
            case ast.AnnAssign(target=ast.Attribute(attr=name), annotation=kind):
                found[name] = kind
            case ast.Assign(
                targets=[ast.Attribute(attr=name)], value=ast.Call(func=ast.Attribute(value=kind, attr="read"))
            ):
                found[name] = kind
    return {name: kind for name, kind in found.items() if not name.startswith("_")}


def quoted(docstring):
    return '"""' + docstring + "\n" * ("\n" in docstring) + '"""'


def indent(text):
    return textwrap.indent(text, "    ")


def stubs():
    paths = {PACKAGE / "__init__.pyi": False, PACKAGE / "sync.pyi": True}
    return {path: Stub(sync=sync).text() for path, sync in paths.items()}
