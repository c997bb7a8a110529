"""The purchasing application."""
