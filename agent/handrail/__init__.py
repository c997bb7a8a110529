"""A runtime for computer-use agents. Import everything from here, or from `handrail.sync` to work without `await`.

Names load on first use, so that the command line starts quickly. `make docs` writes their types to `__init__.pyi`.
"""

import sys
from importlib import import_module

if sys.platform == "win32":
    raise SystemExit("Handrail does not run on Windows itself. Install and run it inside WSL: https://aka.ms/wsl")

_EXPORTS = {
    "handrail.core.agent": "Agent",
    "handrail.core.tools": "tool",
    "handrail.models.protocol": "Model ModelRequest ScreenCall TokenUsage ToolCall ToolResult ToolSpec Turn",
    "handrail.rpa.batch.batch": "BatchResult replay resolve",
    "handrail.rpa.compiler.compiler": "compile_run",
    "handrail.runs.result": "Result RunError",
    "handrail.safety.answers": "Answer Question",
    "handrail.safety.remote": "approve decline next_question",
    "handrail_drivers.browser.driver": "Browser",
    "handrail_drivers.browser.session.launch": "Chromium",
    "handrail_drivers.desktop.driver": "Desktop",
    "handrail_drivers.host.driver": "Host",
    "handrail_drivers.notes": "Note",
    "handrail_drivers.protocol": "Driver Effects Frame Observation",
    "handrail_drivers.targets": "Target",
    "handrail_drivers.values": "Box Size",
    "handrail_sandbox.errors": "ActionError ApiError DriverError HandrailError StorageError UsageError",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}
_SUBMODULES = ("actions", "events", "sync", "testing")

__all__ = sorted([*_MODULE_OF, "actions", "events"])


def __getattr__(name: str) -> object:
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name]), name)
    if name in _SUBMODULES:
        return import_module(f"handrail.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("handrail")
    raise AttributeError(f"module 'handrail' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_MODULE_OF, *_SUBMODULES, "__version__"]
