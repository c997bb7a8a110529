"""The `Model` for the Responses API: its conversation, its history and its two ways to offer the screen."""
