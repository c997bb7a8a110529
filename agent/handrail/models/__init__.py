"""The `Model` protocol, and the model that speaks the Responses API."""
