"""A script together with the options that it runs under, checked before any row runs."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from handrail.core import drivers
from handrail.core.lifecycle import record_start, stored_options
from handrail.core.setup import check_driver
from handrail.models.protocol import Model
from handrail.options import AgentOptions
from handrail.rpa.options import ReplayOptions
from handrail.rpa.script.model import Script
from handrail.runs.journal import Journal
from handrail.safety.approval import Approver
from handrail.safety.secrets import Secrets
from handrail_drivers.browser.session.addresses import origin_of
from handrail_drivers.options import ScreenOptions
from handrail_sandbox.errors import UsageError

_NOT_FOR_REPLAY = ("expect", "check_command")


@dataclass(frozen=True)
class Job:
    script: Script
    source: drivers.DriverSource
    replay: ReplayOptions
    agent_options: dict[str, Any]
    """As they were given, for a healing agent."""
    agent: AgentOptions
    approver: Approver | None
    model: Model | None
    """The user's own, for healing."""

    @classmethod
    def read(cls, script: Script, given: Mapping[str, Any], driver: drivers.DriverArgument | None = None) -> Self:
        own = ReplayOptions.model_fields
        replay = ReplayOptions.read(**{name: value for name, value in given.items() if name in own})
        agent = {name: value for name, value in given.items() if name not in own and not drivers.is_driver_option(name)}
        for name in agent.keys() & _NOT_FOR_REPLAY:
            raise UsageError(f"{drivers.flag(name)} does not apply to a replay. Put an expect step in the script.")
        approver = agent.pop("approve") if callable(agent.get("approve")) else None
        model = None if isinstance(agent.get("model", ""), str) else agent.pop("model")
        for name, listed in (("secret", script.secrets), ("totp", script.totp)):
            more = agent.get(name, ())
            agent[name] = (*listed, *([more] if isinstance(more, str) else more))
        stored = script.browser or script.desktop or {}
        source = drivers.DriverSource.choose(driver, given, drivers.kind_named(script.screen), stored)
        if source.finds_controls != (script.screen == drivers.BROWSER.name):
            raise UsageError(f"The script is for a {script.screen}, and cannot run on a {source.kind.name} driver.")
        job = cls(script, source, replay, agent, AgentOptions.read(**agent), approver, model)
        if driver is not None and replay.temporal:
            raise UsageError("Temporal's workers build their own drivers. Leave out driver or temporal.")
        job._check_combination()
        return job

    @property
    def screen_options(self) -> ScreenOptions:
        return self.source.settings

    @property
    def start_url(self) -> str:
        return getattr(self.screen_options, "url", None) or (self.script.browser or {}).get("url") or ""

    @property
    def files(self) -> tuple[Path, ...]:
        return getattr(self.screen_options, "upload", ())

    @property
    def scope(self) -> str:
        """With the script's id and its values, this makes a row the same row again."""
        return f"{origin_of(self.start_url)} {self.replay.batch}"

    @property
    def owns_screen(self) -> bool:
        """Whether opening the screen again gives a fresh one."""
        return not self.source.is_shared

    def secrets(self) -> Secrets:
        """Reads them, so it is called where the rows run."""
        secrets = Secrets(self.agent)
        check_driver(self.source.sample(), self.agent, secrets)
        return secrets

    def record_start(self, journal: Journal, task: str, secrets: Secrets | None) -> None:
        """A submitter to Temporal has no `secrets`."""
        driver, redact = self.source.sample(), secrets.redact_data if secrets else copy
        record_start(journal, driver, self.replay, redact, command="replay", task=task)

    def for_workers(self) -> dict[str, Any]:
        """The options that travel with a job to other machines."""
        listed = (*self.script.secrets, *self.script.totp)
        more = {
            name: [given for given in getattr(self.agent, name) if given not in listed] for name in ("secret", "totp")
        }
        own = {"timeout": self.replay.timeout, "unmasked_secrets": self.agent.unmasked_secrets}
        return stored_options(self.screen_options) | more | own

    def _check_combination(self) -> None:
        if self.source.finds_controls and not self.start_url:
            raise UsageError("The script has no start URL. Give --url, or add `browser: {url: ...}` to it.")
        if self.replay.workers > 1 and not self.owns_screen:
            raise UsageError("Workers each need a screen of their own, and this one is shared. Leave out --workers.")
        if self.replay.dry_run and (self.replay.temporal or self.replay.heal):
            raise UsageError("A dry run is played here, with no model. Leave out --temporal and --heal.")
        asks = self.replay.heal or self.replay.ask_before_commit or self.agent.confirm
        if self.replay.temporal and (asks or self.source.kind is drivers.HOST):
            raise UsageError(
                "Temporal's workers can ask nobody. Leave out --heal, --ask-before-commit, --confirm and --host."
            )
