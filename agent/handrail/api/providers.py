"""How the hosts of the protocol differ, as data."""

import re
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from handrail.api.prices import bare_name

ProviderName = Literal["meta", "openai", "azure", "openrouter", "compatible"]
_JSON_WEB_TOKEN = re.compile(r"eyJ[\w-]*\.[\w-]+\.[\w-]*")


@dataclass(frozen=True)
class Provider:
    """One host's address, its key and its form of the protocol."""

    hosts: str = ""
    """A pattern for its host names."""
    models: str = ""
    """A pattern for the names of its own models."""
    base_url: str = ""
    """Its address, if all accounts share one."""
    base_url_variable: str = ""
    """The environment variable with which its own clients are pointed elsewhere, along with their key."""
    key_variables: tuple[str, ...] = ()
    key_form: str = ".+"
    """A pattern for its keys."""
    key_header: str = ""
    """The header for a key, if it is not sent as a bearer token."""
    largest_notch: int = 0
    """A scroll amount up to this size is wheel notches, and a larger one is pixels."""
    image_detail: str | None = None
    """The `detail` with which the native tool's screenshots keep their size."""
    dropped_when_empty: tuple[str, ...] = ()
    """Fields of a computer call that it sends, yet refuses to take back empty or null."""
    takes_lone_action: bool = True
    takes_image_output: bool = True
    """Whether a function's output may hold an image."""
    stores: bool = True
    native_tool: bool = True
    reports_cost: bool = False

    def authorization(self, key: str) -> dict[str, str]:
        """Return the header that carries a key. Azure takes an Entra token only as a bearer token."""
        if self.key_header and not _JSON_WEB_TOKEN.fullmatch(key):
            return {self.key_header: key}
        return {"authorization": f"Bearer {key}"}


_OPENAI_RULES = Provider(
    image_detail="original", dropped_when_empty=("pending_safety_checks", "action"), takes_lone_action=False
)
PROVIDERS: dict[ProviderName, Provider] = {
    "meta": Provider(
        hosts=r"api\.meta\.ai",
        models=r"muse-(spark|wonder|ember).*",
        base_url="https://api.meta.ai/v1",
        key_variables=("MODEL_API_KEY",),
        largest_notch=20,
    ),
    "openai": replace(
        _OPENAI_RULES,
        hosts=r"(\w+\.)?api\.openai\.com",
        models=r"(gpt-(?!oss)|o\d|computer-use).*",
        base_url="https://api.openai.com/v1",
        base_url_variable="OPENAI_BASE_URL",
        key_variables=("OPENAI_API_KEY",),
        key_form=r"sk-(?!or-).+",
    ),
    "azure": replace(
        _OPENAI_RULES,
        hosts=r".+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)",
        key_variables=("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        key_header="api-key",
    ),
    "openrouter": Provider(
        hosts=r"(\w+\.)?openrouter\.ai",
        base_url="https://openrouter.ai/api/v1",
        key_variables=("OPENROUTER_API_KEY",),
        key_form=r"sk-or-.+",
        largest_notch=20,
        stores=False,
        native_tool=False,
        reports_cost=True,
    ),
    "compatible": Provider(largest_notch=20, takes_image_output=False, native_tool=False),
}


def provider_at(base_url: str) -> Provider | None:
    """Return the provider that owns an address's host."""
    host = urlsplit(base_url).hostname or ""
    return next((provider for provider in PROVIDERS.values() if host and re.fullmatch(provider.hosts, host)), None)


def find_provider(base_url: str | None, model: str = "") -> Provider:
    """Return the provider for an address's host or, behind a gateway or with no address, for the model's name."""
    name = bare_name(model)
    by_model = next((provider for provider in PROVIDERS.values() if name and re.fullmatch(provider.models, name)), None)
    return provider_at(base_url or "") or by_model or PROVIDERS["compatible" if base_url else "meta"]
