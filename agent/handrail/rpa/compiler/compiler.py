"""`compile_run`: a run in, a script out."""

import contextlib
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from handrail.options import StoreOptions, names_of
from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.compiler.page_script import Body, page_script
from handrail.rpa.compiler.page_steps import PageSteps
from handrail.rpa.compiler.recording import Problem, Recording
from handrail.rpa.compiler.tidying import tidy_drafts
from handrail.rpa.job import Job
from handrail.rpa.rows.inputs import read_rows
from handrail.rpa.script import steps
from handrail.rpa.script.file import save_script, script_text
from handrail.rpa.script.matching import is_named_by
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
    """Write the script for a run, and return it.

    Args:
        run: The run's id or folder.
        output: The YAML file to write.
        variables: Further values that the run entered, by the names that they should have.
        expect: A text that shows that a row is done. It replaces the check that the run gives.
        check_command: A command that exits with 0 once a row is done.
        force: Replace a script that exists.

    Raises:
        UsageError: The script is a draft with open problems, which the message lists. It has been written all the same.
    """
    recording = Recording.read(find_run(run, StoreOptions.read(**options).runs_dir))
    started, path = recording.started, Path(output)
    secrets, totp = (tuple(started.options.get(option, ())) for option in ("secret", "totp"))
    binder = Binder({**started.variables, **(variables or {})}, started.template, names_of((*secrets, *totp)))
    binder.problems += recording.problems
    binder.check_distinct()
    screen = {name: value for name, value in started.driver_options.items() if name not in _NOT_KEPT}
    body = (page_script if recording.in_browser else _desktop_script)(recording, binder, screen)
    binder.check_traced()
    body.parts["steps"] = _with_users_checks(body.parts["steps"], recording, binder, expect, check_command)
    script = Script(
        format=FORMAT,
        id=hashlib.sha256(started.run_id.encode()).hexdigest()[:12],
        variables={name: binder.kinds.get(name, "text") for name in binder.variables},
        secrets=secrets,
        totp=totp,
        **body.parts,
    )
    with contextlib.suppress(UsageError):  # values that a replay would refuse cannot come again as they are
        _, (row,) = read_rows(Job.read(script, {}), None, binder.variables)
        script = script.model_copy(update={"recorded": row.key if script.variables else ""})
    problems = [_in_words(problem, body) for problem in binder.problems]
    script = script.model_copy(update={"problems": tuple(problems or [f"{text}." for _, text in script.mistakes()])})
    if path.is_file() and path.read_bytes() not in (b"", script_text(script).encode()) and not force:
        raise UsageError(f"{path} exists, and may hold edits. Choose another name, or give --force.")
    save_script(script, path)
    if script.problems:
        listed = "".join(f"\n- {problem}" for problem in script.problems)
        raise UsageError(f"Wrote {path} as a draft. It will not run until these are put right in it:{listed}")
    return script


def _in_words(problem: Problem, body: Body) -> str:
    if not problem.action:
        return problem.text
    return f"{body.origins.get(problem.action, 'No step')}, from {problem.action}: {problem.text}"


def repair_steps(
    run_dir: Path, script: Script, values: Mapping[str, str], rest: Sequence[steps.Step]
) -> tuple[list[steps.Acting], dict[str, str]]:
    """Return the steps and images for what a healing run did. `rest` is the script from the broken step on.

    A step that sent one of the script's saves, or that may have stored the row, is marked as a commit.
    """
    recording = Recording.read(run_dir)
    # In any one row two values may be equal. Those of the broken step are the ones meant.
    wanted = sorted(variables_in(rest) & values.keys(), key=lambda name: name in variables_in(rest[:1]))
    by_value = {values[name].casefold(): name for name in wanted if values[name]}
    binder = Binder({name: values[name] for name in by_value.values()}, secrets=script.secret_names)
    images: dict[str, str] = {}
    if script.screen == "browser":
        drafts = tidy_drafts(recording.actions, binder)
        PageSteps(binder, drafts, recording.started.driver_options.get("url", "")).make()
        made = [draft.step.as_commit() if _may_have_saved(draft, script) else draft.step for draft in drafts]
    else:
        from handrail.rpa.compiler.desktop_steps import DesktopSteps

        maker = DesktopSteps(recording, binder, prefix=f"healed{len(script.images)}-")
        made, images = maker.make(), maker.images
    for problem in binder.problems:
        raise UsageError(problem.text)
    return made, images


def _may_have_saved(draft: Draft, script: Script) -> bool:
    listed = (*script.requests.reads, *script.requests.ignored)
    saves = [save.request for step in script.steps if isinstance(step, steps.Acting) for save in step.save]
    for request in (sent.request for sent in draft.requests if sent.caused_at):
        is_listed = any(is_named_by(request, name) for name in listed)
        if any(is_named_by(request, name) for name in saves) and (draft.is_activation or not is_listed):
            return True
        if request.may_write and not is_listed and draft.is_activation:
            return True
    return False


def _desktop_script(recording: Recording, binder: Binder, screen: dict[str, Any]) -> Body:
    from handrail.rpa.compiler.desktop_steps import DesktopSteps

    maker = DesktopSteps(recording, binder)
    if not (made := maker.make()):
        binder.note("The run did nothing on the screen, so there is nothing to repeat.")
        return Body({"desktop": screen, "steps": [steps.Press(press="Tab")]})
    ending = [steps.Expect(expect=expected)] if (expected := maker.expectation()) else []
    parts = {"desktop": screen, "restart": maker.leaves_its_values(), "steps": [*made, *ending], "images": maker.images}
    return Body(parts, maker.origins)


def _with_users_checks(
    made: list[steps.Step], recording: Recording, binder: Binder, expect: str | None, command: str | None
) -> list[steps.Step]:
    """A check given now replaces the drawn one. Those that the run itself had are added to it."""
    had, probe = recording.started.options, Binder(binder.variables)
    in_browser = recording.in_browser
    if expect or (command and not in_browser):
        first = next((place for place, step in enumerate(made) if getattr(step, "commit", None)), 0)
        made = [step for place, step in enumerate(made) if place < first or not isinstance(step, steps.Expect)]
    texts = [expect] if expect else [probe.within(text) for text in had.get("expect", ())]
    checks = [steps.Expectation(text=text) for text in texts]
    if command := command or probe.within(had.get("check_command") or ""):
        checks.append(steps.Expectation(command=command))
    made = [*made, *(steps.Expect(expect=check) for check in checks)]
    if not any(isinstance(step, steps.Expect) or steps.judges_itself(step) for step in made):
        flag = "--expect TEXT" if in_browser else "--check-command COMMAND"
        binder.note(f"The run shows nothing by which a row could be known to be done. Compile it with {flag}.")
    return made
