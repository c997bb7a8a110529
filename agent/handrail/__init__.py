"""A runtime for computer-use agents. Names load on first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from handrail.core.agent import Agent as Agent
    from handrail.core.tools import tool as tool
    from handrail.rpa.batch.batch import BatchResult as BatchResult
    from handrail.rpa.batch.batch import replay as replay
    from handrail.rpa.batch.batch import resolve as resolve
    from handrail.rpa.compiler.compiler import compile_run as compile_run
    from handrail.runs.result import Result as Result
    from handrail.safety.answers import Answer as Answer
    from handrail.safety.answers import Question as Question
    from handrail.safety.remote import approve as approve
    from handrail.safety.remote import decline as decline
    from handrail.safety.remote import next_question as next_question
    from handrail_drivers.browser.driver import Browser as Browser
    from handrail_drivers.browser.session.launch import Chromium as Chromium
    from handrail_drivers.desktop.driver import Desktop as Desktop
    from handrail_drivers.host.driver import Host as Host
    from handrail_sandbox.errors import ActionError as ActionError
    from handrail_sandbox.errors import ApiError as ApiError
    from handrail_sandbox.errors import DriverError as DriverError
    from handrail_sandbox.errors import HandrailError as HandrailError
    from handrail_sandbox.errors import StorageError as StorageError
    from handrail_sandbox.errors import UsageError as UsageError

_MODULES = {
    "handrail.core.agent": "Agent",
    "handrail.safety.remote": "approve decline next_question",
    "handrail.runs.result": "Result",
    "handrail.rpa.batch.batch": "BatchResult replay resolve",
    "handrail.rpa.compiler.compiler": "compile_run",
    "handrail.safety.answers": "Answer Question",
    "handrail.core.tools": "tool",
    "handrail_drivers.browser.driver": "Browser",
    "handrail_drivers.browser.session.launch": "Chromium",
    "handrail_drivers.desktop.driver": "Desktop",
    "handrail_drivers.host.driver": "Host",
    "handrail_sandbox.errors": "ActionError ApiError DriverError HandrailError StorageError UsageError",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'handrail' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
