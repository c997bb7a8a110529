"""Opens the page to drive: in a fresh context, in a profile, or in a browser that is already running."""

import functools
import os
from contextlib import AsyncExitStack
from typing import Any
from urllib.parse import unquote, urlsplit

import playwright.async_api as pw

from handrail_drivers.browser.options import BrowserOptions
from handrail_drivers.browser.session.addresses import origin_of
from handrail_drivers.browser.session.launch import Chromium, cause_of, close_quietly, launch, start_playwright
from handrail_drivers.browser.session.login import read_login, write_login
from handrail_sandbox.environment import withhold
from handrail_sandbox.errors import DriverError, UsageError


def context_settings(options: BrowserOptions) -> dict[str, Any]:
    """Playwright's settings for a context. Raises `UsageError`, so it is called before anything starts."""
    settings: dict[str, Any] = {
        "viewport": (options.viewport or options.size)._asdict(),
        "device_scale_factor": options.device_scale,
        "permissions": ["clipboard-write"],  # as a person's browser gives to a Copy button; reading stays closed
        "locale": options.locale,
        "timezone_id": options.timezone,
        "http_credentials": _credentials(options),
    }
    if options.login and options.login.exists():
        settings["storage_state"] = read_login(options.login)
    return settings


def _credentials(options: BrowserOptions) -> dict[str, str] | None:
    url = urlsplit(options.url or "")
    user, password = unquote(url.username or ""), unquote(url.password or "")
    if options.http_auth:
        user, colon, password = os.environ.get(options.http_auth, "").partition(":")
        if not (colon and url.hostname):
            raise UsageError("Option http_auth needs a start URL and the name of a variable set to USER:PASSWORD.")
        withhold(options.http_auth)
    return {"username": user, "password": password, "origin": origin_of(options.url or "")} if user else None


async def own_page(
    stack: AsyncExitStack, options: BrowserOptions, settings: dict[str, Any], process: Chromium | None
) -> pw.Page:
    """A blank page in a context that nothing else uses."""
    if options.profile:
        _make_private(options)
        playwright = await stack.enter_async_context(start_playwright())
        launcher = functools.partial(playwright.chromium.launch_persistent_context, options.profile, **settings)
        context = await launch(playwright, options, launcher)
    else:
        process = process or await stack.enter_async_context(
            Chromium(**{name: getattr(options, name) for name in Chromium.OPTIONS})
        )
        context = await process.browser.new_context(**settings)
    stack.push_async_callback(close_quietly, context.close)
    if options.login:
        stack.push_async_callback(close_quietly, functools.partial(write_login, context, options.login))
    try:
        return context.pages[0] if context.pages else await context.new_page()
    except pw.Error as error:
        if "timezone" in error.message.lower() or "locale" in error.message.lower():
            raise UsageError(f"{cause_of(error)}. Use names such as Europe/Berlin and de-DE.") from None
        raise


def _make_private(options: BrowserOptions) -> None:
    assert options.profile
    try:
        options.profile.mkdir(parents=True, exist_ok=True)
        options.profile.chmod(0o700)
    except OSError as error:
        raise UsageError(f"{options.profile} cannot hold a profile: {error.strerror}. Name another folder.") from None


async def attached_page(stack: AsyncExitStack, options: BrowserOptions) -> pw.Page:
    """A new tab of a running browser or, with no start URL, its latest one. Leaving only disconnects."""
    assert options.attach
    playwright = await stack.enter_async_context(start_playwright())
    try:
        browser = await playwright.chromium.connect_over_cdp(options.attach, timeout=15_000)
    except pw.Error:
        address = origin_of(options.attach) or "that address"  # The rest of it may hold a token.
        raise DriverError(f"No browser answered at {address}. Start one with --remote-debugging-port.") from None
    context = browser.contexts[0]
    return context.pages[-1] if context.pages and not options.url else await context.new_page()
