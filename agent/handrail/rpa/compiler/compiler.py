"""`compile_run`: a completed run in, a script out."""

import contextlib
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from handrail.options import StoreOptions, names_of
from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.page_script import page_script
from handrail.rpa.compiler.page_steps import PageSteps
from handrail.rpa.compiler.recording import Recording
from handrail.rpa.compiler.tidying import tidy_drafts
from handrail.rpa.job import Job
from handrail.rpa.rows.inputs import read_rows
from handrail.rpa.script import steps
from handrail.rpa.script.file import save_script, script_text
from handrail.rpa.script.model import FORMAT, Script, variables_in
from handrail.runs.store import find_run
from handrail_sandbox.errors import UsageError

# How the recording was watched, and where its files went, is no part of the job.
_NOT_KEPT = ("downloads", "headed", "chromium", "attach", "live_view")


def compile_run(
    run: str | Path,
    output: str | Path,
    *,
    variables: Mapping[str, str] | None = None,
    expect: str | None = None,
    check_command: str | None = None,
    force: bool = False,
    **options: Any,
) -> Script:
    """Write the script for a run, given by id or folder.

    `variables` name further values that the run entered. `expect` and `check_command` replace its outcome check.
    """
    recording = Recording.read(find_run(run, StoreOptions.read(**options).runs_dir))
    started, path = recording.started, Path(output)
    if not recording.deeds:
        raise UsageError(f"Run {started.run_id} did nothing on the screen, so there is nothing to repeat.")
    secrets, totp = (tuple(started.options.get(option, ())) for option in ("secret", "totp"))
    binder = Binder({**started.variables, **(variables or {})}, started.template, names_of((*secrets, *totp)))
    binder.check_distinct()
    screen = {name: value for name, value in started.driver_options.items() if name not in _NOT_KEPT}
    body = (page_script if recording.in_browser else _desktop_script)(recording, binder, screen)
    binder.check_traced()
    body["steps"] = _with_users_checks(body["steps"], recording, binder, expect, check_command)
    script = Script(
        format=FORMAT,
        id=hashlib.sha256(started.run_id.encode()).hexdigest()[:12],
        variables={name: binder.kinds[name] for name in binder.variables},
        secrets=secrets,
        totp=totp,
        **body,
    )
    for _, problem in script.problems():
        raise UsageError(f"The run cannot be compiled: {problem}.")
    with contextlib.suppress(UsageError):  # values that a replay would refuse cannot come again as they are
        _, (row,) = read_rows(Job.read(script, {}), None, binder.variables)
        script = script.model_copy(update={"recorded": row.key if script.variables else ""})
    if path.is_file() and path.read_bytes() not in (b"", script_text(script).encode()) and not force:
        raise UsageError(f"{path} exists, and may hold edits. Choose another name, or give --force.")
    save_script(script, path)
    return script


def repair_steps(
    run_dir: Path, script: Script, values: Mapping[str, str], rest: Sequence[steps.Step]
) -> tuple[list[steps.Acting], dict[str, str]]:
    """The steps and images for what a healing run did. `rest` is the script from the broken step on."""
    recording = Recording.read(run_dir)
    # In any one row two values may be equal. Those of the broken step are the ones meant.
    wanted = sorted(variables_in(rest) & values.keys(), key=lambda name: name in variables_in(rest[:1]))
    by_value = {values[name].casefold(): name for name in wanted if values[name]}
    binder = Binder({name: values[name] for name in by_value.values()}, secrets=script.secret_names)
    if script.screen == "browser":
        url = recording.started.driver_options.get("url", "")
        return PageSteps(binder, tidy_drafts(recording.deeds, binder), url).make(), {}
    from handrail.rpa.compiler.desktop_steps import DesktopSteps

    maker = DesktopSteps(recording, binder, prefix=f"healed{len(script.images)}-")
    return maker.of_deeds(), maker.images


def _desktop_script(recording: Recording, binder: Binder, screen: dict[str, Any]) -> dict[str, Any]:
    from handrail.rpa.compiler.desktop_steps import DesktopSteps

    maker = DesktopSteps(recording, binder)
    made, expected = maker.of_deeds(), maker.expectation()
    ending = [steps.Expect(expect=expected)] if expected else []
    return {"desktop": screen, "restart": maker.leaves_its_values(), "steps": [*made, *ending], "images": maker.images}


def _with_users_checks(
    made: list[steps.Step], recording: Recording, binder: Binder, expect: str | None, command: str | None
) -> list[steps.Step]:
    """A check given now replaces the drawn one. Those that the run itself had are added to it."""
    had, probe = recording.started.options, Binder(binder.variables)
    in_browser = recording.in_browser
    if expect or (command and not in_browser):
        made = [step for step in made if not isinstance(step, steps.Expect)]
    texts = [expect] if expect else [probe.within(text) for text in had.get("expect", ())]
    checks = [steps.Expectation(text=text) for text in texts]
    if command := command or probe.within(had.get("check_command") or ""):
        checks.append(steps.Expectation(command=command))
    made = [*made, *(steps.Expect(expect=check) for check in checks)]
    if not any(isinstance(step, steps.Expect) for step in made):
        flag = "--expect TEXT" if in_browser else "--check-command COMMAND"
        raise UsageError(f"The run shows nothing by which a row could be known to be done. Compile it with {flag}.")
    return made
