"""Which hosts a browser may reach. Pure: nothing here looks up a name or opens a socket."""

import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from handrail_sandbox.errors import UsageError

Address = IPv4Address | IPv6Address

PUBLIC = "public"
WEB_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}

_AUTHORITY = re.compile(r"(?P<host>\[[^\]]*\]|[^:\[\]]*)(?::(?P<port>[0-9]{1,5}|\*))?")
_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# `is_global` passes these in some Python versions or in all. The first is Azure's metadata service.
_NOT_PUBLIC = tuple(map(ip_network, ["168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20"]))


class Endpoint(NamedTuple):
    """A host and a port."""

    host: str
    """As `canonical_host` gives it, so an IPv6 address has no brackets."""
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def canonical_host(text: str) -> str:
    """The normal form of a host, read as a browser reads it. Raises `ValueError` if it is not a host."""
    if ":" in text and "%" not in text:
        address = IPv6Address(text.removeprefix("[").removesuffix("]"))
        return str(address.ipv4_mapped or address)
    name = (text.lower() if text.isascii() else _to_ascii(text)).removesuffix(".")
    if len(name) > 253 or not _NAME.fullmatch(name):
        raise ValueError("the host is not a name or an IP address")
    if not _NUMBER.fullmatch(name.rpartition(".")[2]):
        return name
    try:  # 0x7f.1, 0177.0.0.1 and 2130706433 are all 127.0.0.1
        return socket.inet_ntoa(socket.inet_aton(name))
    except OSError:
        raise ValueError("the host is not an IPv4 address") from None


def _to_ascii(name: str) -> str:
    import idna  # Its tables are slow to load. The standard codec would turn straße.de into strasse.de, another host.

    labels = idna.uts46_remap(name, std3_rules=False).split(".")
    return ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels)


def endpoint_of(url: str) -> Endpoint | None:
    """Where a web URL leads; None for any other scheme. Raises `ValueError` if it is malformed."""
    parts = urlsplit(url.strip().replace("\\", "/"))  # A browser ends the host at a backslash too.
    if parts.scheme not in WEB_PORTS:
        return None
    port = WEB_PORTS[parts.scheme] if parts.port is None else parts.port
    return Endpoint(canonical_host(unquote(parts.hostname or "")), port)


def fixed_addresses(host: str) -> tuple[Address, ...]:
    """The addresses of a canonical host that needs no lookup: an IP address, `localhost` or `*.localhost`."""
    last_label = host.rpartition(".")[2]
    if last_label == "localhost":
        return IPv4Address("127.0.0.1"), IPv6Address("::1")
    return (ip_address(host),) if ":" in host or last_label.isdigit() else ()


def is_public(address: Address) -> bool:
    """Whether an address is on the public internet. An IPv6 form of an IPv4 address is judged as that address."""
    if isinstance(address, IPv6Address):
        inner = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if inner is not None:
            return is_public(inner)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in network for network in _NOT_PUBLIC)


@dataclass(frozen=True, slots=True)
class Pattern:
    """A set of hosts, on one port or on any."""

    hosts: str | IPv4Network | IPv6Network
    """A canonical host, a suffix that starts with a dot, or a range of addresses."""
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        """Read a pattern such as `*.example.com:8443`. Raises `ValueError` with the cause if it is malformed."""
        if "://" in text:
            raise ValueError("leave out the scheme and the path")
        if re.fullmatch(r"[0-9a-fA-F:.]+/[0-9]+", text):
            return cls(ip_network(text))
        match = _AUTHORITY.fullmatch(f"[{text}]" if text.count(":") > 1 and "[" not in text else text)
        port = int(match["port"]) if match and match["port"] not in (None, "*") else None
        if not match or port == 0 or (port or 0) > 65535:
            raise ValueError("the port is not a number from 1 to 65535")
        return cls(_parse_hosts(match["host"]), port)

    def matches(self, endpoint: Endpoint) -> bool:
        """Whether the pattern covers a host and port. A range covers addresses, not names that resolve to them."""
        host = endpoint.host
        if self.port not in (None, endpoint.port):
            return False
        if not isinstance(self.hosts, str):
            return any(str(address) == host and address in self.hosts for address in fixed_addresses(host))
        return host.endswith(self.hosts) if self.hosts.startswith(".") else host == self.hosts


def _parse_hosts(text: str) -> str | IPv4Network | IPv6Network:
    if re.fullmatch(r"([0-9]+\.){1,3}\*(\.\*){0,2}", text):
        fixed = text.rstrip(".*").split(".")
        return ip_network(f"{'.'.join([*fixed, '0', '0', '0'][:4])}/{8 * len(fixed)}")
    bare = text.removeprefix("*.")
    if "*" in bare:
        raise ValueError("a * stands only for the subdomains of a name or the last parts of an IPv4 address")
    host = canonical_host(bare)
    if ":" in host or host.rpartition(".")[2].isdigit():
        # A lone 8080 is a forgotten host, not 0.0.31.144, and people disagree on what 010.0.0.1 means.
        if bare != text or (":" not in text and host != text.removesuffix(".")):
            raise ValueError("an IP address is written in full, with no leading zeros")
        return host
    return host if bare == text else f".{host}"


class Rules:
    """The hosts that a browser may reach.

    Args:
        start_url: Its origin is always allowed.
        allow: Patterns for the other allowed hosts. With none, or with the word `public`, all public hosts are allowed.

    Raises:
        UsageError: The URL or a pattern is malformed.
    """

    def __init__(self, start_url: str | None, allow: Sequence[str] = ()) -> None:
        self.allow = tuple(allow)
        named = [text for text in self.allow if text.strip().lower() != PUBLIC]
        self.opens_public = not self.allow or len(named) < len(self.allow)
        self._patterns = (*_start_patterns(start_url or ""), *map(_allow_pattern, named))

    def is_named(self, endpoint: Endpoint) -> bool:
        """Whether the user named this host and port, in the start URL or in a pattern."""
        return any(pattern.matches(endpoint) for pattern in self._patterns)

    def may_open(self, endpoint: Endpoint) -> bool:
        """Whether the name may be looked up. The lookup of a blocked name could itself carry data out."""
        return self.opens_public or self.is_named(endpoint)

    def open_addresses(
        self, endpoint: Endpoint, addresses: Sequence[Address], *, was_public: bool = False
    ) -> tuple[Address, ...]:
        """Those of a host's addresses that may be connected to.

        `was_public` says that the name had only public addresses earlier in the run. If it turns private, that is
        DNS rebinding, and having been named does not help it.
        """
        if self.is_named(endpoint) and not was_public:
            return tuple(addresses)
        return tuple(filter(is_public, addresses)) if self.may_open(endpoint) else ()


def _start_patterns(url: str) -> list[Pattern]:
    try:
        start = endpoint_of(url)
    except ValueError as error:
        raise UsageError(f"The start URL is malformed: {error}. Give one such as https://example.com.") from None
    if start is None:
        return []
    # A site on port 80 usually redirects to its https address.
    return [Pattern(start.host, port) for port in ((80, 443) if start.port == 80 else (start.port,))]


def _allow_pattern(text: str) -> Pattern:
    try:
        return Pattern.parse(text.strip())
    except ValueError as error:
        raise UsageError(
            f"Option allow: {text[:100]!r} is malformed: {error}. "
            "Write HOST or HOST:PORT, such as example.com, *.example.com or 10.0.0.5:8080, or the word public."
        ) from None
