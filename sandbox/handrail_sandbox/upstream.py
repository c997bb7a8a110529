"""The corporate proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY name. Nothing here opens a socket."""

import contextlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes, urlsplit

from handrail_sandbox.errors import UsageError
from handrail_sandbox.hosts import Address, Endpoint, Pattern, endpoint_of


@dataclass(frozen=True, slots=True)
class Upstream:
    """One corporate proxy."""

    endpoint: Endpoint
    tls: bool = False
    headers: tuple[tuple[bytes, bytes], ...] = field(default=(), repr=False)
    """Its credentials, if it has any."""


class Upstreams:
    """The corporate proxies, and the hosts that bypass them."""

    def __init__(self, proxies: Mapping[str, str]) -> None:
        """Read the settings.

        Args:
            proxies: What `urllib.request.getproxies_environment` gives: `http`, `https`, `all` and `no`.

        Raises:
            UsageError: A proxy's URL is malformed.
        """
        self._http = _read(proxies, "http") or _read(proxies, "all")
        self._https = _read(proxies, "https") or _read(proxies, "all")
        exceptions = proxies.get("no", "").replace(",", " ").split()
        self._never = "*" in exceptions
        self._direct: list[Pattern] = []
        for entry in exceptions:
            # An entry covers a host and its subdomains. Other programs read NO_PROXY too, so an odd one is no error.
            for text in (entry.lstrip("*."), "*." + entry.lstrip("*.")):
                with contextlib.suppress(ValueError):
                    self._direct.append(Pattern.parse(text))

    def choose(self, endpoint: Endpoint, addresses: Sequence[Address], *, tunnel: bool) -> Upstream | None:
        """The proxy to go through, or None to connect directly."""
        # A tunnel to port 80 is a plain WebSocket.
        upstream = self._https if tunnel and endpoint.port != 80 else self._http
        if upstream is None or self._never:
            return None
        if any(address.is_loopback or address.is_unspecified for address in addresses):
            return None
        aliases = [endpoint, *(Endpoint(str(address), endpoint.port) for address in addresses)]
        return None if any(pattern.matches(each) for pattern in self._direct for each in aliases) else upstream


def _read(proxies: Mapping[str, str], scheme: str) -> Upstream | None:
    if not (url := proxies.get(scheme, "").strip()):
        return None
    url = url if "://" in url else f"http://{url}"
    try:
        parts, endpoint = urlsplit(url), endpoint_of(url)
    except ValueError:
        endpoint = None
    if endpoint is None:  # The value stays out of the message: it may hold a password.
        raise UsageError(
            f"{scheme.upper()}_PROXY is not the URL of an HTTP proxy. "
            "Set it to http://HOST:PORT or http://USER:PASSWORD@HOST:PORT with the password percent-encoded, "
            "or unset it."
        )
    login = b"Basic " + b64encode(unquote_to_bytes(f"{parts.username}:{parts.password or ''}"))
    return Upstream(endpoint, parts.scheme == "https", ((b"Proxy-Authorization", login),) if parts.username else ())
