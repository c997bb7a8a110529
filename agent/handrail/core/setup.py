"""What an agent's runs share, and the checks that it passes before any of them starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from handrail.core.drivers import require_driver
from handrail.core.tools import Tool
from handrail.events import Started
from handrail.models.protocol import Model
from handrail.options import AgentOptions, Endpoint
from handrail.safety.answers import Approver
from handrail.safety.final_check import FinalCheck
from handrail.safety.secrets import Secrets
from handrail_drivers.protocol import Driver, GuardsSecrets, RestrictsHosts
from handrail_sandbox.environment import withhold_folder
from handrail_sandbox.errors import UsageError


@dataclass(frozen=True)
class AgentSetup:
    driver: Driver
    options: AgentOptions
    model: Model | Endpoint
    """The user's own model, or where the Responses API is."""
    secrets: Secrets
    approver: Approver | None
    tools: Mapping[str, Tool[..., Any]]
    output: TypeAdapter[Any] | None
    final_check: FinalCheck
    python_only: tuple[str, ...]

    def check_guards(self, earlier: Started) -> None:
        """Raise `UsageError` if a run that is being resumed had a guard that this agent lacks."""
        if earlier.driver_options.get("allow") and not _restricts_hosts(self.driver):
            raise UsageError("The run was started with the option allow. Give it again, or give `public`.")
        for name in set(earlier.python_only) - set(self.python_only):
            raise UsageError(f"The run was started with {name}=. Give it to this agent too.")
        for name in ("confirm", "secret", "totp", "expect", "check_command"):
            if earlier.options.get(name) and name not in self.options.model_fields_set:
                raise UsageError(
                    f"The run was started with the option {name}. Give it again, or give it empty to drop it."
                )


def check_driver(driver: Driver, options: AgentOptions, secrets: Secrets) -> None:
    """Raise `UsageError` for an option that the driver cannot honour, and hide the runs from a later desktop."""
    require_driver(driver)
    withhold_folder(options.runs_dir)
    if options.web_search and _restricts_hosts(driver):
        raise UsageError("--web-search cannot go with --allow: a search would carry data past the allowed hosts.")
    if secrets.all and not isinstance(driver, GuardsSecrets):
        if any(secret.origins for secret in secrets.all.values()):
            raise UsageError("Only a browser can limit a secret to an origin. Give the name alone.")
        if not options.unmasked_secrets:
            raise UsageError(
                "This driver cannot mask a secret or check where it is typed, so the model and the saved frames "
                "may see it. Add --unmasked-secrets to accept that."
            )


def _restricts_hosts(driver: Driver) -> bool:
    return isinstance(driver, RestrictsHosts) and bool(driver.allowed_hosts)
