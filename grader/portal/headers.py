"""The headers that every answer carries."""

import secrets

from flask import Response, g, request

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'{nonce}; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def style_nonce() -> str:
    """For the one style element that the editor makes."""
    return str(g.setdefault("style_nonce", secrets.token_urlsafe(16)))


def add_headers(response: Response) -> Response:
    nonce = f" 'nonce-{g.style_nonce}'" if "style_nonce" in g else ""
    response.headers["Content-Security-Policy"] = _POLICY.format(nonce=nonce)
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    if request.endpoint != "static":
        # Lab computers are shared: Back must not show a student's work after they sign out.
        response.cache_control.no_store = True
    return response
