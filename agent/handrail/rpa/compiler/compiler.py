"""`compile_run`: a completed run in, a script out."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from handrail.options import StoreOptions
from handrail.rpa import steps
from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.drafts import Draft, draft_steps
from handrail.rpa.compiler.outcome import expectation, extraction
from handrail.rpa.compiler.page_steps import PageSteps, dismisses_banner
from handrail.rpa.compiler.recording import Recording
from handrail.rpa.script import FORMAT, Script, variables_in
from handrail.rpa.script_file import save_script, script_text
from handrail.runs.store import find_run
from handrail_drivers.browser.addresses import origin_of
from handrail_sandbox.errors import UsageError

# How the recording was watched, and where its files went, is no part of the job.
_NOT_KEPT = ("downloads", "headed", "chromium", "attach", "live_view")
_NO_OUTCOME = "The run shows nothing by which a row could be known to be done. Compile it with {}."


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
    secrets = {
        name: tuple(started.options.get(option, ())) for name, option in (("secrets", "secret"), ("totp", "totp"))
    }
    binder = Binder(
        {**started.variables, **(variables or {})},
        started.template,
        [given.partition("@")[0] for some in secrets.values() for given in some],
    )
    binder.check_distinct()
    screen = {name: value for name, value in started.driver_options.items() if name not in _NOT_KEPT}
    body = (
        _page_script(recording, binder, screen)
        if started.driver == "browser"
        else _desktop_script(recording, binder, screen)
    )
    binder.check_traced()
    body["steps"] = _with_users_checks(body["steps"], recording, binder, expect, check_command)
    script = Script(
        format=FORMAT,
        id=hashlib.sha256(started.run_id.encode()).hexdigest()[:12],
        variables={name: binder.kinds[name] for name in binder.variables},
        **secrets,
        **body,
    )
    for _, problem in script.problems():
        raise UsageError(f"The run cannot be compiled: {problem}.")
    if path.exists() and path.read_bytes() not in (b"", script_text(script).encode()) and not force:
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
        return PageSteps(binder, url).of(draft_steps(recording.deeds)), {}
    from handrail.rpa.compiler.desktop_steps import DesktopSteps

    maker = DesktopSteps(recording, binder, prefix=f"healed{len(script.images)}-")
    return maker.of_deeds(), maker.images


def _desktop_script(recording: Recording, binder: Binder, screen: dict[str, Any]) -> dict[str, Any]:
    from handrail.rpa.compiler.desktop_steps import DesktopSteps

    maker = DesktopSteps(recording, binder)
    made, expected = maker.of_deeds(), maker.expectation()
    ending = [steps.Expect(expect=expected)] if expected else []
    return {"desktop": screen, "steps": [*made, *ending], "images": maker.images}


def _page_script(recording: Recording, binder: Binder, screen: dict[str, Any]) -> dict[str, Any]:
    url = screen.get("url") or recording.deeds[0].location
    maker, drafts = PageSteps(binder, url), draft_steps(recording.deeds)
    if not drafts:
        raise UsageError(f"Run {recording.started.run_id} changed nothing on the page, so there is nothing to repeat.")
    made, login = maker.of(drafts), _login_length(drafts)
    for place, step in enumerate(made[:-1]):
        if dismisses_banner(step) and not any(
            draft.verb == "edit" for draft in drafts[login if place >= login else 0 : place]
        ):
            made[place] = step.model_copy(update={"optional": True, "commit": False})
    setup = [step.model_copy(update={"commit": None}) for step in made[:login]]
    start, first = drafts[login - 1].location_after if login else url, login
    while first < len(drafts) - 1 and _is_plain_link(drafts[first], made[first]):
        start, first = drafts[first].location_after, first + 1
    opening = [steps.Open(open=maker.address(start))] if start != url or binder.mentions(_after_origin(url)) else []
    rows = _with_outcome(drafts[first:], made[first:], binder, recording.answer)
    if binder.mentions(_after_origin(url)):  # the recording's own record must not be opened again
        screen["url"] = f"{origin_of(url)}/"
        opening = [steps.Open(open=PageSteps(binder, screen["url"]).address(start))]
    return {"browser": {"url": url, **screen}, "setup": setup, "steps": [*opening, *rows]}


def _after_origin(url: str) -> str:
    return url.removeprefix(origin_of(url))


def _login_length(drafts: list[Draft]) -> int:
    """How many drafts make up a login: a first form with a password in it, and any code that it asks for next."""
    length = 0
    for place, draft in enumerate(drafts[:-1]):
        since = [other for other in drafts[length:place] if other.verb == "edit" and other.before]
        secret = [d for d in since if d.before and (d.before.input == "password" or "{{" in d.text)]
        if draft.verb in ("click", "press") and (draft.wrote or draft.navigated):
            if secret and len([d for d in since if d.before and d.before.kind == "text"]) <= (1 if length else 3):
                length = place + 1
            elif len(since) > (0 if length else 1):
                break
    return length if any(draft.verb in ("click", "press") for draft in drafts[length:]) else 0


def _is_plain_link(draft: Draft, step: steps.Step) -> bool:
    """Its address can be opened directly, which saves a page for each row. One with a number may be for one use."""
    href = draft.before.href if draft.before and draft.verb == "click" else ""
    is_steady = not re.search(r"\d", urlsplit(href).path + urlsplit(href).query) and not variables_in([step])
    return bool(href) and href == draft.location_after and draft.navigated and is_steady and not draft.wrote


def _with_outcome(drafts: list[Draft], made: list[steps.Acting], binder: Binder, answer: str) -> list[steps.Step]:
    """A check after the last write and, if the run went on from there, another at the end."""
    last = max((place for place, step in enumerate(made) if steps.activates(step)), default=len(made) - 1)
    write = max((place for place, draft in enumerate(drafts) if draft.wrote), default=last)
    made[last] = made[last].model_copy(update={"commit": True})
    end = next((place for place in range(write + 1, len(drafts)) if drafts[place].verb != "dialog"), len(drafts))
    result: list[steps.Step] = [*made[:end]]
    expected = expectation(drafts[write:end], binder)
    if not expected and (drafts[write].wrote or end > write + 1):
        expected = steps.Expectation(accepted=True) if drafts[write].wrote else None
    result += [steps.Expect(expect=expected)] if expected else []
    result += filter(None, [extraction(drafts[write:end], binder, answer)])
    if end < len(drafts):
        final = expectation(drafts[max(last, end) :], binder) or steps.Expectation(url="*")
        result += [*made[end:], steps.Expect(expect=final)]
    return result


def _with_users_checks(
    made: list[steps.Step], recording: Recording, binder: Binder, expect: str | None, command: str | None
) -> list[steps.Step]:
    """A check given now replaces the drawn one. Those that the run itself had are added to it."""
    had, probe = recording.started.options, Binder(binder.variables)
    texts = [expect] if expect else [probe.within(text) for text in had.get("expect", ())]
    command = command or (had.get("check_command") and probe.within(had["check_command"]))
    given = [
        *(steps.Expectation(text=text) for text in texts),
        *([steps.Expectation(command=command)] if command else []),
    ]
    if expect or (command and command != had.get("check_command") and recording.started.driver != "browser"):
        made = [step for step in made if not isinstance(step, steps.Expect)]
    made = [*made, *(steps.Expect(expect=check) for check in given)]
    if not any(isinstance(step, steps.Expect) for step in made):
        raise UsageError(
            _NO_OUTCOME.format("--expect TEXT" if recording.started.driver == "browser" else "--check-command COMMAND")
        )
    return made
