"""The options of an agent. Each field is a keyword of `Agent`, a flag of `handrail run` and a `HANDRAIL_` variable."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_settings import NoDecode

from handrail.api.endpoint import Endpoint as Endpoint
from handrail.api.endpoint import checked_url, find_endpoint
from handrail.api.prices import DEFAULT_MODEL, PRICES, WEB_SEARCH_USD, Price, bare_name
from handrail.api.providers import PROVIDERS, Provider, ProviderName, find_provider
from handrail_drivers.options import Options
from handrail_sandbox.environment import default_runs_dir

Approve = Literal["ask", "routine", "all"]
Texts = Annotated[tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)]

_TIMEOUT_FACTORS = {"minimal": 1, "low": 1, "medium": 2, "high": 5, "xhigh": 10, "max": 15}
_OWN_SERVER_TIMEOUT = 300
"""Seconds for a compatible server, which may first load its model, and may run it on a processor."""


def _patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return patterns


def _not_blank(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not all(text.strip() for text in texts):
        raise ValueError("the text is empty, so it would check nothing")
    return texts


def _price(value: Any) -> Any:
    parts = value.split(",") if isinstance(value, str) else value
    if parts is not None and (len(parts) != 3 or not all(float(part) >= 0 for part in parts)):
        raise ValueError("give three numbers: INPUT,CACHED,OUTPUT")
    return parts


class StoreOptions(Options):
    runs_dir: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] = Field(
        default_factory=default_runs_dir, description="The folder of runs. By default, in your state folder."
    )


class ModelOptions(Options):
    api_key: SkipJsonSchema[SecretStr | None] = Field(None, exclude=True)
    base_url: Annotated[str, AfterValidator(checked_url)] | None = Field(
        None, description="The Responses API to call. By default, the provider's own."
    )
    model: str = Field(DEFAULT_MODEL, min_length=1, description="The model's name.")
    provider: ProviderName | None = Field(
        None, description="Whose address, key variable and rules to use, if the URL or the model's name does not tell."
    )
    dialect: Literal["auto", "native", "function"] = Field(
        "auto", description="Offer the screen as the native computer tool, or as a function tool."
    )
    state: Literal["stateless", "server"] = Field("stateless", description="Who keeps the conversation.")
    effort: Literal["minimal", "low", "medium", "high", "xhigh", "max"] = Field("low", description="Reasoning effort.")
    instructions: str = Field("", description="Text to add to the system prompt.")
    web_search: bool = Field(False, description="Let the model search the web. Not with --allow.")
    stream: bool = Field(True, description="Stream responses.")
    request_timeout: float = Field(
        60, gt=0, description="Seconds with no output before a request is sent again. A higher --effort multiplies it."
    )
    retry_waits: tuple[Annotated[float, Field(ge=0)], ...] = Field(
        (1, 3, 8, 18), description="Seconds before each further try of a failed request."
    )
    price: Annotated[Price | None, NoDecode, BeforeValidator(_price)] = Field(
        None, description="USD per million tokens as INPUT,CACHED,OUTPUT, for a model of unknown price."
    )

    @model_validator(mode="before")
    @classmethod
    def _default_model(cls, given: dict[str, Any]) -> dict[str, Any]:
        is_at_openai = given.get("provider") == "openai" and not given.get("base_url")
        return {"model": "gpt-5.5", **given} if is_at_openai else given

    @property
    def profile(self) -> Provider:
        return PROVIDERS[self.provider] if self.provider else find_provider(self.base_url, self.model)

    @property
    def known_price(self) -> Price | None:
        return self.price or PRICES.get(bare_name(self.model))

    @property
    def silence_seconds(self) -> float:
        """How long a request may go with no output. A model sends none while it thinks."""
        is_own_server = self.profile is PROVIDERS["compatible"] and "request_timeout" not in self.model_fields_set
        return max(self.request_timeout * _TIMEOUT_FACTORS[self.effort], _OWN_SERVER_TIMEOUT if is_own_server else 0)

    def cost_of(self, input_tokens: int, cached_tokens: int, output_tokens: int, web_searches: int) -> float | None:
        """Return the cost in USD, or None if the model's price is unknown."""
        price = self.known_price
        return price.of(input_tokens, cached_tokens, output_tokens) + web_searches * WEB_SEARCH_USD if price else None

    def endpoint(self) -> Endpoint:
        """Return the address and the key. Raises `UsageError` if either is missing or unsafe."""
        key = self.api_key.get_secret_value() if self.api_key else None
        return find_endpoint(self.model, os.environ, provider=self.provider, base_url=self.base_url, api_key=key)


def names_of(secrets: Iterable[str]) -> set[str]:
    """Return the names of secrets that are given as NAME or NAME@ORIGIN."""
    return {given.partition("@")[0] for given in secrets}


class SecretOptions(Options):
    secret: Texts = Field(
        (), description="An environment variable that is typed for {{NAME}}. NAME@ORIGIN allows a further origin."
    )
    totp: Texts = Field((), description="Like --secret, but the variable holds a TOTP seed and the code is typed.")
    unmasked_secrets: bool = Field(False, description="Allow secrets on a desktop, where frames may show them.")


class ConfirmOptions(Options):
    approve: Approve = Field("ask", description="Which safety checks pass without a person: none, routine or all.")
    confirm: Annotated[Texts, AfterValidator(_patterns)] = Field(
        (), description="Always ask before activating a control whose name matches this regular expression."
    )


class ApprovalOptions(ConfirmOptions):
    wait_approval: float = Field(0, ge=0, description="Seconds to wait for `handrail approve` or `handrail decline`.")


class LimitOptions(Options):
    max_steps: int = Field(100, ge=1, description="The most model turns.")
    max_cost: float = Field(25, gt=0, allow_inf_nan=False, description="The most to spend, in USD.")
    max_unpriced_tokens: int = Field(
        5_000_000, ge=1, description="The most tokens, input and output, to use where their price is unknown."
    )
    max_seconds: float = Field(3600, gt=0, allow_inf_nan=False, description="The longest to work.")


class CheckOptions(Options):
    expect: Annotated[Texts, AfterValidator(_not_blank)] = Field(
        (), description="Text that the page must show at the end, or the run has failed."
    )
    check_command: str | None = Field(None, description="A command that must exit with 0 at the end.")


class AgentOptions(CheckOptions, LimitOptions, SecretOptions, ApprovalOptions, ModelOptions, StoreOptions):
    @model_validator(mode="after")
    def _agree(self) -> Self:
        if "max_cost" in self.model_fields_set and not (self.known_price or self.profile.reports_cost):
            raise ValueError(
                f"--max-cost needs the price of {self.model}. "
                "Give --price INPUT,CACHED,OUTPUT, or use --max-unpriced-tokens"
            )
        if self.state == "server" and not self.profile.stores:
            raise ValueError("This provider stores no responses. Leave out --state server")
        return self
