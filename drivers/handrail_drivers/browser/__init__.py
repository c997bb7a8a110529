"""The Chromium driver."""
