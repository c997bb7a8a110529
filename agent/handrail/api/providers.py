"""How the hosts of the protocol differ, as data."""

import re
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

ProviderName = Literal["meta", "openai", "azure", "openrouter"]


@dataclass(frozen=True)
class Provider:
    hosts: str
    """A pattern for its host names."""
    key_header: tuple[str, str] = ("authorization", "Bearer ")
    largest_notch: int = 0
    """A scroll amount up to this size is wheel notches, and a larger one is pixels."""
    image_detail: str | None = None
    dropped_when_empty: tuple[str, ...] = ()
    """Fields of a computer call that it sends, yet refuses to take back empty or null."""
    takes_lone_action: bool = True
    stores: bool = True
    native_tool: bool = True


_OPENAI = Provider(
    hosts=r"api\.openai\.com",
    image_detail="original",
    dropped_when_empty=("pending_safety_checks", "action"),
    takes_lone_action=False,
)
PROVIDERS: dict[ProviderName, Provider] = {
    "meta": Provider(hosts=r"api\.meta\.ai", largest_notch=20),
    "openai": _OPENAI,
    "azure": replace(_OPENAI, hosts=r".+\.azure\.com", key_header=("api-key", "")),
    "openrouter": Provider(hosts=r"openrouter\.ai", largest_notch=20, stores=False, native_tool=False),
}


def find_provider(base_url: str, model: str = "") -> Provider:
    """Return the provider for an address's host or, behind a gateway, for the model's name."""
    host = urlsplit(base_url).hostname or ""
    by_model = PROVIDERS["openai" if re.match(r"gpt-|o\d|computer-use", model) else "meta"]
    return next((provider for provider in PROVIDERS.values() if re.fullmatch(provider.hosts, host)), by_model)
