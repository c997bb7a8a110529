"""Chooses the address that requests go to, and the key that may go with them."""

import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from handrail.api.providers import PROVIDERS, Provider, ProviderName, find_provider, provider_at
from handrail_sandbox.errors import UsageError

GENERAL_KEY = "MODEL_API_KEY"
"""The variable with the key for Meta, and for an address that the user gives."""


@dataclass(frozen=True)
class Endpoint:
    """Where requests go, and with which key."""

    base_url: str
    provider: Provider
    key: str = field(repr=False)
    """Empty if none is sent."""
    key_advice: str
    """What to do if the server answers 401."""


def find_endpoint(
    model: str,
    environment: Mapping[str, str],
    *,
    provider: ProviderName | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
) -> Endpoint:
    """Return the endpoint for the options of those names.

    Raises:
        UsageError: The address is not known, or the key is missing, is malformed or would travel unencrypted.
    """
    rules = PROVIDERS[provider] if provider else find_provider(base_url, model)
    url = base_url or _own_address(rules, model, environment, provider)
    owner = provider_at(url)
    if not base_url:
        variables = rules.key_variables
    elif owner:
        is_its_key = re.fullmatch(owner.key_form, environment.get(GENERAL_KEY, "").strip())
        variables = (*owner.key_variables, GENERAL_KEY) if is_its_key else owner.key_variables
    else:  # a model's name alone does not entrust its maker's key to a gateway
        variables = (*rules.key_variables, GENERAL_KEY) if provider else (GENERAL_KEY,)
    source = next((name for name in variables if environment.get(name, "").strip()), variables[0])
    key = environment.get(source, "").strip() if api_key is None else api_key.strip()
    if not key:
        if owner:
            raise UsageError(f"No API key. Set {source}, or try `handrail demo`, which needs none.")
        return Endpoint(url, rules, "", f"No key was sent. Set {source}.")
    if not (owner or api_key or is_private_channel(url)):
        return Endpoint(url, rules, "", f"The key in {source} is not sent over plain HTTP. Use an https:// address.")
    require_private_channel(url)
    source = "api_key or HANDRAIL_API_KEY" if api_key else source
    if not re.fullmatch(r"[!-~]+", key):
        raise UsageError(f"The API key holds a space or a character that no key has. Copy it to {source} again.")
    return Endpoint(url, rules, key, f"Check the key in {source}.")


def checked_url(url: str) -> str:
    """Return an API's address. Raises `ValueError` if it is none."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or re.search(r"\s", url):
        raise ValueError("give a URL such as https://api.meta.ai/v1")
    if parts.username:
        raise ValueError(f"put the key in {GENERAL_KEY}, not in the URL")
    return url


def is_local(url: str) -> bool:
    """Whether an address is on this machine. Servers print `0.0.0.0` as theirs, and that is too."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def is_private_channel(url: str) -> bool:
    """Whether the network cannot read what is sent to an address."""
    return urlsplit(url).scheme == "https" or is_local(url)


def require_private_channel(url: str) -> None:
    """Raise `UsageError` if a key that is sent to an address would cross the network unencrypted."""
    if not is_private_channel(url):
        raise UsageError(
            f"The API key would go to {urlsplit(url).hostname} over plain HTTP. "
            "Use an https:// address or a tunnel to localhost, or give no key."
        )


def _own_address(rules: Provider, model: str, environment: Mapping[str, str], named: ProviderName | None) -> str:
    if not rules.base_url:
        raise UsageError(f"The provider {named} has no address of its own. Give --base-url.")
    if "/" in model and not named:
        raise UsageError(f"{model} is a gateway's name for a model. Give --base-url, or --provider openrouter.")
    try:
        return checked_url(environment.get(rules.base_url_variable) or rules.base_url)
    except ValueError as error:
        raise UsageError(f"{rules.base_url_variable} is wrong: {error}.") from None
