"""Carries out an action: routes it to the page, the browser's shortcuts or an overlay."""
