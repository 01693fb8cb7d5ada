"""The HTTP API: its routes, the shapes of its answers, and the OpenAPI document that describes both."""
