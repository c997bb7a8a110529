"""What recording and replay need from a page: its controls, its text and its requests."""
