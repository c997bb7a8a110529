"""Reading and showing URLs."""

import re
from urllib.parse import urlsplit

from handrail_sandbox.hosts import WEB_PORTS, endpoint_of, fixed_addresses


def without_userinfo(url: str) -> str:
    return re.sub(r"^([a-z][a-z0-9+.-]*://)[^/?#\\]*@", r"\1", url, flags=re.IGNORECASE)


def origin_of(url: str) -> str:
    """The origin as `location.origin` gives it, or "" if this is not a web address."""
    try:
        endpoint = endpoint_of(url)
    except ValueError:
        return ""
    scheme = urlsplit(url.strip()).scheme
    return f"{scheme}://{endpoint}".removesuffix(f":{WEB_PORTS[scheme]}") if endpoint else ""


def route_of(url: str) -> str:
    """The part of a URL that names a screen. Pages rewrite the query and the anchor while the user types or scrolls."""
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0] if parts.fragment.startswith(("/", "!")) else ""
    return f"{parts.netloc}{parts.path}#{route}"


def typed_address(text: str) -> str | None:
    """The web address that a text in the address bar means, if any."""
    text = text.strip()
    if re.match(r"https?://", text, re.IGNORECASE):
        return text if origin_of(text) else None
    if not re.match(r"(\[[^\]]+\]|[^\s:/?#]+)(:\d+)?([/?#]|$)", text) or not origin_of(f"http://{text}"):
        return None
    endpoint = endpoint_of(f"http://{text}")
    assert endpoint
    is_local = endpoint.port not in (80, 443) or fixed_addresses(endpoint.host) or "." not in endpoint.host
    return f"{'http' if is_local else 'https'}://{text}"
