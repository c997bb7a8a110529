"""The demo's job, filing a travel expense, in a web application and in a desktop program."""

import contextlib
import json
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import jinja2

from handrail.testing.loopback import HttpExchange, Loopback
from handrail.testing.script import Act, Say, ScriptedTurn
from handrail_drivers.actions import Click, Type
from handrail_sandbox.environment import child_environment
from handrail_sandbox.errors import DriverError

TASK = "File an expense: Café Tromsø, 42.50, for “Lunch with <Nordlys> & Søn”, billable to the client."
EXPENSE = {"merchant": "Café Tromsø", "amount": "42.50", "purpose": "Lunch with <Nordlys> & Søn", "billable": "yes"}
SYSTEM_PYTHON = "/usr/bin/python3"

# Both applications put their controls at the same places, so one script serves them.
SCRIPT: list[ScriptedTurn] = [
    Act(Click(x=130, y=135), say="The list of expenses is open. Starting a new one."),
    Act(
        Click(x=300, y=220),
        Type(text=f"{EXPENSE['merchant']}\t{EXPENSE['amount']}\t{EXPENSE['purpose']}"),
        Click(x=72, y=420),
        say="Filling in the merchant, the amount and the purpose, and marking it billable.",
    ),
    Act(Click(x=130, y=480), say="The form matches the task. Filing it."),
    Say("Filed the expense: Café Tromsø, 42.50, billable."),
]


@dataclass(frozen=True)
class DemoApp:
    driver_options: dict[str, Any]
    filed: Callable[[], list[dict[str, str]]]
    """What the application itself has stored."""


@contextlib.contextmanager
def web_job() -> Iterator[DemoApp]:
    page = jinja2.Template(files(__package__).joinpath("expenses.html").read_text("utf-8"), autoescape=True)
    filed: list[dict[str, str]] = []

    def answer(http: HttpExchange) -> None:
        if http.command == "POST":
            filed.append(dict(parse_qsl(http.body.decode())))
            http.reply(303, b"", location="/")
        else:
            html = page.render(form=http.path == "/new", filed=filed)
            http.reply(200, html.encode(), content_type="text/html; charset=utf-8")

    with Loopback(answer) as server:
        yield DemoApp({"url": server.url}, lambda: filed)


@contextlib.contextmanager
def desktop_job() -> Iterator[DemoApp]:
    probe = [SYSTEM_PYTHON, "-c", "import tkinter"]
    if (
        not shutil.which(SYSTEM_PYTHON)
        or subprocess.run(probe, capture_output=True, env=child_environment()).returncode
    ):
        raise DriverError("The desktop demo is a Tk program. Install Tk: sudo apt-get install python3-tk")
    with tempfile.TemporaryDirectory(prefix="handrail-demo-") as name:
        program, store = Path(name, "expenses.py"), Path(name, "filed.json")
        program.write_bytes(files(__package__).joinpath("expenses_tk.py").read_bytes())
        store.write_text("[]")
        command = shlex.join([SYSTEM_PYTHON, str(program), str(store)])
        yield DemoApp({"app": command, "share": [name]}, lambda: json.loads(store.read_text()))
